use serde::{Deserialize, Serialize};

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
    /// The bytes that `token` adds to the text when the slot before held `previous`.
    pub fn emitted(&self, token: Token, previous: Option<Token>) -> &[u8] {
        if self.merges_repeats() && previous == Some(token) { &[] } else { &self.tokens[token as usize] }
    }

    /// Whether one token in consecutive slots is spoken once.
    pub fn merges_repeats(&self) -> bool {
        matches!(self.slot_kind, SlotKind::Frame { .. })
    }
}
