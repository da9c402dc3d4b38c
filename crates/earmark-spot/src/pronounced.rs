//! A word of any language, with what is known of it.

use bitflags::bitflags;

use crate::Tongue;

bitflags! {
    /// What a word is, and how it stands among its neighbours.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        /// No dictionary has it.
        const UNKNOWN = 1;
        const NAME = 1 << 1;
        const NUMBER = 1 << 2;
        /// A particle, a suffix or an ending.
        const GRAMMAR = 1 << 3;
        /// It is not the first of its phrase: of what lies between spaces, or else pauses and punctuation.
        const INSIDE = 1 << 4;
        /// It is not the last…
        const FOLLOWED = 1 << 5;
        /// …and what follows is not only grammar.
        const RUNS_ON = 1 << 6;
        /// A verb, an adverb or the like.
        const NOT_NOUN = 1 << 7;
        /// An English word that was taken for initials.
        const SPELT_OUT = 1 << 8;
    }
}

/// A folded word, with what is known of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pronounced {
    pub tongue: Tongue,
    /// Its letters, without the apostrophe of a possessive.
    pub text: String,
    /// Its phones, a byte each, in every way that it is said. The likeliest is first.
    pub sounds: Vec<Vec<u8>>,
    /// log₁₀ of its uses in a billion words; 0 if too rare to have a count. Outside English, a rough guess.
    pub zipf: f32,
    pub marks: Marks,
    /// Whether it is English, and said letter by letter.
    pub is_initials: bool,
}

impl Pronounced {
    pub fn is(&self, marks: Marks) -> bool {
        self.marks.intersects(marks)
    }

    /// The symbols by which its spelling is compared.
    pub fn spelling(&self) -> Vec<u8> {
        self.tongue.spelling(&self.text)
    }
}
