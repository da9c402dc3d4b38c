use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A token's index in its [`Vocabulary`].
pub type Token = u32;

/// What a slot is in a recogniser's lattices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SlotKind {
    /// A CTC frame. A token that repeats in the next slot is still one token, and it marks a
    /// moment somewhere inside its sound.
    Frame {
        /// The token that says that nothing new was spoken.
        blank: Token,
    },
    /// A decoding step, as in Whisper. It holds one whole token, and lasts as long as its sound.
    Step,
}

/// All that is needed to read a model's lattices without the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vocabulary {
    /// The model's name, such as `nvidia/parakeet-ctc-0.6b`.
    pub model: String,
    /// What the model's slots are.
    pub slot_kind: SlotKind,
    /// The UTF-8 of each token, which may be part of a character. A space starts a word. Blanks
    /// and control tokens are empty.
    pub tokens: Vec<Vec<u8>>,
}

impl Vocabulary {
    /// Its stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a vocabulary is plain data")
    }

    /// The name by which lattice files refer to it: a hash of its stored form.
    pub fn id(&self) -> u64 {
        id_of(&self.to_bytes())
    }

    /// The vocabulary stored as `bytes`, if it is the one named `id`.
    pub fn from_bytes(bytes: &[u8], id: u64) -> Option<Self> {
        (id_of(bytes) == id).then(|| postcard::from_bytes(bytes).ok())?
    }

    /// The bytes that `token` adds to the text when the slot before held `previous`.
    pub fn emitted(&self, token: Token, previous: Option<Token>) -> &[u8] {
        if self.merges_repeats() && previous == Some(token) { &[] } else { &self.tokens[token as usize] }
    }

    /// Whether one token in consecutive slots is spoken once.
    pub fn merges_repeats(&self) -> bool {
        matches!(self.slot_kind, SlotKind::Frame { .. })
    }
}

fn id_of(bytes: &[u8]) -> u64 {
    u64::from_be_bytes(*Sha256::digest(bytes).first_chunk().expect("a digest has 32 bytes"))
}
