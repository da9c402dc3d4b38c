//! What is said for a word that the recogniser wrote.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::english::{Pronounced, Said, first_reading, is_function_word};
use crate::form::Keys;

/// From this Zipf frequency up a word is common: the recogniser knows it well.
const COMMON_ZIPF: f32 = 3.5;
/// Each thread remembers this many words, which is most of those in ten hours of speech.
const MOST_REMEMBERED: usize = 16_384;

thread_local! {
    /// The words read as words, and those read as initials.
    static REMEMBERED: RefCell<[FxHashMap<Box<str>, Arc<Spoken>>; 2]> = RefCell::default();
}

pub(crate) struct Spoken {
    pub text: Box<str>,
    /// Whether it was taken for initials, though it is written as a word.
    pub is_spelt_out: bool,
    /// One word, or several for the likes of "COVID-19".
    pub said: Vec<Pronounced>,
    pub keys: Keys,
    pub is_possessive: bool,
    /// Whether it is one word that a recogniser would also write for initials, such as "us".
    pub may_be_spelt_out: bool,
}

impl Spoken {
    /// As [`Spoken::new`], from memory where it can be: looking a word up takes far longer.
    pub fn remembered(text: &str, is_spelt_out: bool) -> Arc<Self> {
        REMEMBERED.with_borrow_mut(|remembered| {
            let remembered = &mut remembered[usize::from(is_spelt_out)];
            if let Some(spoken) = remembered.get(text) {
                return spoken.clone();
            }
            if remembered.len() == MOST_REMEMBERED {
                remembered.clear();
            }
            let spoken = Arc::new(Self::new(text, is_spelt_out));
            remembered.insert(text.into(), spoken.clone());
            spoken
        })
    }

    pub fn new(text: &str, is_spelt_out: bool) -> Self {
        let reading = first_reading(text);
        let is_possessive = matches!(reading.last(), Some(Said::Word(last)) if last.ends_with("'s"));
        let is_initials = is_spelt_out || matches!(reading[0], Said::Letters(_));
        let pronounce = |said: &Said| match said {
            Said::Word(word) if !is_initials || word.contains('\'') => Pronounced::word(word),
            Said::Word(letters) | Said::Letters(letters) => Pronounced::letters(letters),
        };
        let said: Vec<_> = reading.iter().map(pronounce).collect();
        let has_no_vowel = |word: &str| {
            word.bytes().all(|letter| letter.is_ascii_lowercase() && !b"aeiouy".contains(&letter))
        };
        let may_be_spelt_out = matches!(&reading[..], [Said::Word(word)]
            if is_function_word(word) || (has_no_vowel(word) && !said[0].is_known));
        let keys = Keys::of(said.iter());
        Self { text: text.into(), is_spelt_out, said, keys, is_possessive, may_be_spelt_out }
    }

    /// The frequency of the rarest thing said for it.
    fn zipf(&self) -> f32 {
        self.said.iter().map(|said| said.zipf).fold(f32::MAX, f32::min)
    }

    /// Whether it is rare, unknown, or letters: what the recogniser writes for a name that it lacks.
    pub fn is_unusual(&self) -> bool {
        self.zipf() < COMMON_ZIPF || self.is_letters()
    }

    /// Whether it is initials, or a lone letter that is not a word.
    pub fn is_letters(&self) -> bool {
        self.said[0].is_initials || matches!(self.keys.letters[..], [letter] if !b"ai".contains(&letter))
    }

    pub fn is_same(&self, other: &Spoken) -> bool {
        self.text == other.text && self.is_spelt_out == other.is_spelt_out
    }
}

/// What is said for a run of words, word by word.
pub(crate) fn said<'a>(run: &'a [&Spoken]) -> impl Iterator<Item = &'a Pronounced> + Clone {
    run.iter().flat_map(|word| &word.said)
}
