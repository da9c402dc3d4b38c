//! Pronunciations and frequencies of words.

use super::letter_rules::sound_of_letters;
use super::listed;
use crate::pronounced::{Marks, Pronounced};
use crate::{Tongue, table};

/// Sorted lines of word, ten times its Zipf frequency, and pronunciations. See `data/README.md`.
const TABLE: &str = include_str!("../../data/en-lexicon.tsv");

const PRONOUNS: &str = "he her him his i it its me my our she us we who you";
const PARTICLES: &str = "a am an and are as at be but by do for if in is no not of oh on or so the to up was";
const FUNCTION_WORD_ZIPF: f32 = 6.0;

/// Whether `word` is one of the short grammatical words. Nobody shouts these, so in capitals they are initials.
pub(crate) fn is_function_word(word: &str) -> bool {
    word.len() <= 3 && (is_pronoun(word) || listed(PARTICLES, word))
}

pub(crate) fn is_pronoun(word: &str) -> bool {
    listed(PRONOUNS, word)
}

/// The frequency and pronunciations of `word`.
pub(super) fn entry(word: &str) -> Option<(f32, &'static str)> {
    let (zipf, sounds) = table::find(TABLE, word)?.split_once('\t')?;
    Some((zipf.parse::<f32>().ok()? / 10.0, sounds))
}

/// Every word of the English lexicon, with its Zipf frequency (log₁₀ of its uses in a billion
/// words) and a text that is equal for words whose first pronunciation is, or empty.
pub fn dictionary_words() -> impl Iterator<Item = (&'static str, f32, &'static str)> {
    TABLE.lines().filter_map(|line| line.split('\t').next()).filter_map(|word| {
        entry(word).map(|(zipf, sounds)| (word, zipf, sounds.split(' ').next().unwrap_or_default()))
    })
}

/// The Zipf frequency of `word`, if it is a word or a name that the lexicon has.
pub(crate) fn zipf(word: &str) -> Option<f32> {
    entry(word).map(|(zipf, _)| zipf)
}

impl Pronounced {
    pub fn word(word: &str) -> Self {
        if let Some(owner) = word.strip_suffix("'s") {
            return Self::word(owner).with_s();
        }
        let found = entry(word);
        if found.is_none()
            && let Some(singular) =
                word.strip_suffix('s').filter(|singular| singular.len() > 3 && zipf(singular).is_some())
        {
            return Self::word(singular).with_s();
        }
        let (mut zipf, sounds) = found.unwrap_or_default();
        // The counts have no contractions, and miss some of the commonest words.
        if word.contains('\'') || is_function_word(word) {
            zipf = zipf.max(FUNCTION_WORD_ZIPF);
        }
        let mut sounds: Vec<_> = sounds.split_whitespace().map(|sound| sound.as_bytes().to_vec()).collect();
        sounds.push(sound_of_letters(word));
        sounds.dedup();
        let marks = if found.is_some() { Marks::empty() } else { Marks::UNKNOWN };
        Self { tongue: Tongue::English, text: word.to_owned(), sounds, zipf, marks, is_initials: false }
    }

    /// The initials `letters`, said one by one.
    pub fn letters(letters: &str) -> Self {
        let name = |letter: char| match letter {
            'a' => b"e".to_vec(),
            _ => Self::word(letter.encode_utf8(&mut [0; 4])).sounds.swap_remove(0),
        };
        let sounds = vec![letters.chars().flat_map(name).collect()];
        Self {
            tongue: Tongue::English,
            text: letters.to_owned(),
            sounds,
            zipf: 0.0,
            marks: Marks::empty(),
            is_initials: true,
        }
    }

    /// This word with the ending of a possessive or regular plural.
    pub fn with_s(mut self) -> Self {
        self.text.push('s');
        for sound in &mut self.sounds {
            sound.extend_from_slice(match sound.last() {
                Some(b's' | b'z' | b'S' | b'Z' | b'C' | b'J') => b"Iz",
                Some(b'p' | b't' | b'k' | b'f' | b'T') => b"s",
                _ => b"z",
            });
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_in_the_table_can_be_found() {
        assert!(TABLE.is_ascii());
        for line in TABLE.lines().step_by(7).chain(TABLE.lines().next_back()) {
            let word = line.split('\t').next().unwrap();
            assert!(entry(word).is_some(), "{word}");
        }
        assert!(["", "zzzzzzz", "qxqx", "대통령"].iter().all(|word| entry(word).is_none()));
    }

    #[test]
    fn words_are_pronounced() {
        let first = |word: Pronounced| String::from_utf8(word.sounds[0].clone()).unwrap();
        assert_eq!(first(Pronounced::word("colonel")), "k^rn^l");
        assert_eq!(first(Pronounced::word("bush's")), "bUSIz");
        assert_eq!(first(Pronounced::letters("cia")), "siYe");
        assert!(Pronounced::word("rain").zipf > Pronounced::word("drizzle").zipf);
    }
}
