//! What is said for a word that the recogniser wrote.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Tongue;
use crate::english::{Said, first_reading, is_function_word};
use crate::form::Keys;
use crate::pronounced::{Marks, Pronounced};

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
    /// With its text, all that it is made from: what a dictionary found for it in its phrase.
    pub reading: Box<str>,
    pub marks: Marks,
    pub zipf_tenths: u8,
    /// One word, or several for the likes of "COVID-19".
    pub said: Vec<Pronounced>,
    pub keys: Keys,
    pub is_possessive: bool,
    /// Whether it is one word that a recogniser would also write for initials, such as "us".
    pub may_be_spelt_out: bool,
}

impl Spoken {
    /// A word of any language. English ones come from memory where they can: looking one up takes far longer.
    pub fn new(tongue: Tongue, text: &str, reading: &str, marks: Marks, zipf_tenths: u8) -> Arc<Self> {
        if tongue == Tongue::English {
            return Self::remembered(text, marks.contains(Marks::SPELT_OUT));
        }
        let said = vec![tongue.pronounce(text, reading, marks, f32::from(zipf_tenths) / 10.0)];
        let (text, reading, keys) = (text.into(), reading.into(), Keys::of(said.iter()));
        Arc::new(Self {
            text,
            reading,
            marks,
            zipf_tenths,
            said,
            keys,
            is_possessive: false,
            may_be_spelt_out: false,
        })
    }

    pub fn remembered(text: &str, is_spelt_out: bool) -> Arc<Self> {
        REMEMBERED.with_borrow_mut(|remembered| {
            let remembered = &mut remembered[usize::from(is_spelt_out)];
            if let Some(spoken) = remembered.get(text) {
                return spoken.clone();
            }
            if remembered.len() == MOST_REMEMBERED {
                remembered.clear();
            }
            let spoken = Arc::new(Self::in_english(text, is_spelt_out));
            remembered.insert(text.into(), spoken.clone());
            spoken
        })
    }

    fn in_english(text: &str, is_spelt_out: bool) -> Self {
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
            if is_function_word(word) || (has_no_vowel(word) && said[0].is(Marks::UNKNOWN)));
        let keys = Keys::of(said.iter());
        let marks = if is_spelt_out { Marks::SPELT_OUT } else { Marks::empty() };
        Self {
            text: text.into(),
            reading: "".into(),
            marks,
            zipf_tenths: 0,
            said,
            keys,
            is_possessive,
            may_be_spelt_out,
        }
    }

    /// The frequency of the rarest thing said for it.
    fn zipf(&self) -> f32 {
        self.said.iter().map(|said| said.zipf).fold(f32::MAX, f32::min)
    }

    /// Whether it is rare, unknown, or letters: what the recogniser writes for a name that it lacks.
    /// In Japanese and Korean, which spell a name with common syllables, any word but a particle is.
    pub fn is_unusual(&self) -> bool {
        match self.said[0].tongue {
            Tongue::English => self.zipf() < COMMON_ZIPF || self.is_letters(),
            _ => !self.marks.contains(Marks::GRAMMAR),
        }
    }

    /// Whether it is initials, or a lone letter that is not a word.
    pub fn is_letters(&self) -> bool {
        self.said[0].is_initials || matches!(self.keys.letters[..], [letter] if !b"ai".contains(&letter))
    }

    pub fn is_same(&self, other: &Spoken) -> bool {
        self.text == other.text && self.marks == other.marks && self.reading == other.reading
    }
}

/// What is said for a run of words, word by word.
pub(crate) fn said<'a>(run: &'a [&Spoken]) -> impl Iterator<Item = &'a Pronounced> + Clone {
    run.iter().flat_map(|word| &word.said)
}
