//! The ways of reading that earmark has, and the one place that chooses among them.

use std::ops::Range;

use earmark_lattice::is_unspaced;
use serde::{Deserialize, Serialize};

use crate::distance::Costs;
use crate::morpheme::{self, Morpheme};
use crate::pronounced::{Marks, Pronounced};
use crate::{english, japanese, korean};

/// A language as earmark reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tongue {
    /// By spelling and sound, with plurals and possessives.
    English,
    /// By spelling and reading, at the boundaries that a dictionary finds.
    Japanese,
    /// By spelling and sound, before any particle and with any spacing.
    Korean,
    /// By spelling alone.
    Other,
}

impl Tongue {
    pub(crate) const ALL: [Self; 4] = [Self::English, Self::Japanese, Self::Korean, Self::Other];

    /// How the language whose code is `language` is read.
    pub fn of(language: &str) -> Self {
        match language {
            "en" => Self::English,
            "ja" => Self::Japanese,
            "ko" => Self::Korean,
            _ => Self::Other,
        }
    }

    /// The words of `text`, which is not English, each with whether it is a noun or a name.
    pub fn words(self, text: &str) -> Vec<(&str, bool)> {
        let words = text.split_whitespace().flat_map(|phrase| {
            self.divide(phrase)
                .into_iter()
                .map(|word| (&phrase[word.bytes], !word.marks.intersects(Marks::GRAMMAR | Marks::NOT_NOUN)))
        });
        words.collect()
    }

    pub(crate) fn letter_costs(self) -> &'static Costs {
        match self {
            Self::English | Self::Other => &english::LETTER_COSTS,
            Self::Japanese | Self::Korean => self.phone_costs(),
        }
    }

    pub(crate) fn phone_costs(self) -> &'static Costs {
        match self {
            Self::English => &english::PHONE_COSTS,
            Self::Japanese => &japanese::COSTS,
            Self::Korean => &korean::COSTS,
            Self::Other => &english::LETTER_COSTS,
        }
    }

    pub(crate) fn is_consonant(self, phone: u8) -> bool {
        match self {
            Self::English => !english::is_vowel(phone) && !b"hyw".contains(&phone),
            _ => !b"aeiou^_yw".contains(&phone),
        }
    }

    /// The symbols by which folded `text` is compared. Those of words can be joined.
    pub(crate) fn spelling(self, text: &str) -> Vec<u8> {
        match self {
            Self::English => text.as_bytes().chunk_by(|a, b| a == b).map(|run| run[0]).collect(),
            Self::Japanese => japanese::phones(text),
            Self::Korean => korean::letters(text),
            Self::Other if text.is_ascii() => text.into(),
            Self::Other => text
                .chars()
                .flat_map(|letter| stand_in(letter).into_iter().take(1 + usize::from(is_unspaced(letter))))
                .collect(),
        }
    }

    /// How words sound when they run together, if not as they do apart. `sound` is theirs, joined.
    pub(crate) fn run_together(self, letters: &str, sound: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Japanese => Some(japanese::settled(sound)),
            Self::Korean => Some(korean::phones(letters)),
            Self::English | Self::Other => None,
        }
    }

    /// The words of `phrase`, which has no spaces. They cover it, unless it has no letters or digits.
    /// English is not read this way.
    pub(crate) fn divide(self, phrase: &str) -> Vec<Morpheme> {
        let mut morphemes = match self {
            Self::Japanese => japanese::divide(phrase),
            Self::Korean => korean::divide(phrase),
            Self::English | Self::Other => morpheme::by_script(phrase),
        };
        morpheme::settle(phrase, &mut morphemes);
        morphemes
    }

    /// A word that [`Self::divide`] found. `text` is as it was written.
    pub(crate) fn pronounce(self, text: &str, reading: &str, marks: Marks, zipf: f32) -> Pronounced {
        let (text, sound) = match self {
            Self::Japanese => japanese::pronounce(text, reading, marks),
            Self::Korean => korean::pronounce(text, marks),
            Self::English | Self::Other => {
                let letters = morpheme::letters_of(text);
                (letters.clone(), self.spelling(&letters))
            }
        };
        Pronounced { tongue: self, text, sounds: vec![sound], zipf, marks, is_initials: false }
    }

    /// The ways in which a typed `term` is said, as words. English is not read this way.
    pub(crate) fn readings(self, term: &str) -> Vec<Vec<Pronounced>> {
        let term = crate::fold::fold(term);
        let texts = match self {
            Self::Korean => korean::NUMERALS
                .with_money_named(&term)
                .iter()
                .flat_map(|way| korean::other_writings(way))
                .collect(),
            // Spaces are not written in Japanese, and would mislead the dictionary.
            Self::Japanese => {
                let unspaced =
                    |way: String| if way.is_ascii() { way } else { way.split_whitespace().collect() };
                japanese::NUMERALS.with_money_named(&term).into_iter().map(unspaced).collect()
            }
            _ => vec![term],
        };
        let read = |phrase: &str| -> Vec<_> {
            let pronounce = |Morpheme { bytes, reading, marks, zipf }| {
                let mut word =
                    self.pronounce(&phrase[Range::clone(&bytes)], &reading, marks, f32::from(zipf) / 10.0);
                if self == Self::Japanese {
                    japanese::add_other_readings(&phrase[bytes], &mut word.sounds);
                }
                word
            };
            self.divide(phrase).into_iter().map(pronounce).collect()
        };
        let ways = texts.iter().map(|text| text.split_whitespace().flat_map(read).collect::<Vec<_>>());
        ways.filter(|words| !words.is_empty()).collect()
    }
}

/// Symbols for a character that no alphabet here has. They are equal only by chance unless it is the same.
pub(crate) fn stand_in(character: char) -> [u8; 3] {
    let [_, a, b, c] = u32::from(character).wrapping_mul(0x9e37_79b1).to_le_bytes();
    [c, b, a].map(|byte| b'@' + byte % 63)
}
