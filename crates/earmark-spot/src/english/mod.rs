//! What is particular to English: how written text is said, and how words sound and inflect.

mod inflection;
mod letter_rules;
mod lexicon;
mod numbers;
mod reading;
mod sounds;
mod spelling;
mod tokens;

pub(crate) use inflection::{inflections, plurals};
pub use lexicon::dictionary_words;
pub(crate) use lexicon::{is_function_word, is_pronoun, zipf};
pub(crate) use numbers::{continues_number, is_number_word, trailing_number};
pub(crate) use reading::{Said, first_reading, number_edges, readings};
pub(crate) use sounds::{LETTER_COSTS, PHONE_COSTS, is_vowel};

/// Whether `word` is in `list`, whose words are separated by white space.
fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}
