//! Written text as words, for those who count nouns and ask how they sound.

use crate::fold::fold;
use crate::morpheme::by_script;
use crate::pronounced::{Marks, Pronounced};
use crate::{Tongue, english, table};

/// Sorted lines of a word and its singular, or nothing if it is not a noun. See `data/README.md`.
const ENGLISH_NOUNS: &str = include_str!("../data/en-nouns.tsv");

/// A word of a text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lexeme {
    /// In lower case and without punctuation. An English noun is in the singular.
    pub text: String,
    /// Whether it is a noun or a name. English goes by a word's commonest use, and in a language
    /// that earmark has no dictionary for, any word counts.
    pub is_noun: bool,
    /// Whether it is written straight after the word before.
    pub is_joined: bool,
    /// log₁₀ of its uses in a billion words; 0 if too rare to have a count. Outside English, a rough guess.
    pub zipf: f32,
}

impl Tongue {
    /// The words of `text`.
    pub fn lexemes(self, text: &str) -> Vec<Lexeme> {
        let mut lexemes = Vec::new();
        for phrase in fold(text).to_lowercase().split_whitespace() {
            if self == Self::English {
                let words = phrase.split(|character: char| !character.is_alphanumeric() && character != '\'');
                lexemes.extend(words.filter_map(english_lexeme));
                continue;
            }
            for word in self.divide(phrase) {
                let (whole, first) = (&phrase[word.bytes.clone()], word.bytes.start);
                let letters = by_script(whole);
                let Some((start, end)) = letters.first().zip(letters.last()) else { continue };
                let text = &whole[start.bytes.start..end.bytes.end];
                lexemes.push(Lexeme {
                    text: text.to_owned(),
                    is_noun: !word.marks.intersects(Marks::GRAMMAR | Marks::NOT_NOUN | Marks::NUMBER)
                        && text.starts_with(char::is_alphabetic),
                    is_joined: phrase[..first].ends_with(char::is_alphanumeric),
                    zipf: f32::from(word.zipf) / 10.0,
                });
            }
        }
        lexemes
    }

    /// The phonemes of a [`Lexeme`]'s text, a byte each. Where earmark knows no sounds, its letters.
    pub fn phonemes(self, word: &str) -> Vec<u8> {
        let words = match self {
            Self::English if word.is_ascii() => vec![Pronounced::word(word)],
            Self::English => Vec::new(),
            _ => self.readings(word).into_iter().next().unwrap_or_default(),
        };
        words.into_iter().flat_map(|mut word| word.sounds.swap_remove(0)).collect()
    }

    /// The edits between two runs of [phonemes](Self::phonemes). An easy slip counts as part of one.
    pub fn phoneme_errors(self, a: &[u8], b: &[u8]) -> f32 {
        self.phone_costs().distance(a, b)
    }
}

fn english_lexeme(word: &str) -> Option<Lexeme> {
    let word = word.trim_matches('\'');
    let word = word.strip_suffix("'s").unwrap_or(word);
    let listed = table::find(ENGLISH_NOUNS, word);
    let text = listed.filter(|singular| !singular.is_empty()).unwrap_or(word);
    let is_spelt = word.bytes().all(|byte| byte.is_ascii_lowercase());
    (!word.is_empty()).then(|| Lexeme {
        text: text.to_owned(),
        is_noun: listed != Some("") && is_spelt && word.len() > 1 && !english::is_number_word(word),
        is_joined: false,
        zipf: english::zipf(text).unwrap_or(0.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_are_found() {
        let cases = [
            (
                Tongue::English,
                "The companies’ women quickly said that Kyiv's two hospitals won't close.",
                "company woman kyiv hospital",
            ),
            (Tongue::Japanese, "「政府」は3日、予算を決めた。", "政府 日 予算"),
            (Tongue::Korean, "정부가 \"예산을\" 늘렸다.", "정부 예산"),
        ];
        for (tongue, text, nouns) in cases {
            let found: Vec<_> =
                tongue.lexemes(text).into_iter().filter(|it| it.is_noun).map(|it| it.text).collect();
            assert_eq!(found.join(" "), nouns);
        }
    }

    #[test]
    fn phonemes_are_counted() {
        let cases =
            [(Tongue::English, "though", 2), (Tongue::Japanese, "桜", 6), (Tongue::Korean, "한국", 6)];
        for (tongue, word, count) in cases {
            assert_eq!(tongue.phonemes(word).len(), count, "{word}");
        }
    }
}
