//! A word of the best path, prepared for comparing with terms.

use std::sync::Arc;

use earmark_audio::Length;
use earmark_lattice::Word;

use crate::english::{Pronounced, Said, fold, is_function_word, is_pronoun, readings};
use crate::form::Keys;
use crate::path::{self, Step};

/// The recogniser writes both "U.S." and "us" as `us`, but only for the first does it consider
/// `u s`, or a bare `u`. Each of those shows initials from this log probability up.
const ALL_LETTERS: f32 = -6.5;
const FIRST_LETTER: f32 = -3.5;
/// A word at least this common, heard with at least this confidence, is seldom far wrong.
const SURE_ZIPF: f32 = 3.5;
const SURE_CONFIDENCE: f32 = 0.9;

pub(crate) struct Heard {
    pub word: Word,
    /// What is said for it: one word, or several for the likes of "COVID-19".
    pub said: Vec<Pronounced>,
    pub keys: Keys,
    pub is_possessive: bool,
}

impl Heard {
    /// `steps` is the lattice from the word before to the word after.
    pub fn new<'a>(
        word: Word,
        previous: Option<&Heard>,
        steps: impl Iterator<Item = &'a Step> + Clone,
    ) -> Self {
        let reading = match readings(&word.text) {
            Ok(mut ways) if !ways.is_empty() => ways.swap_remove(0),
            _ => vec![Said::Word(fold(&word.text).to_lowercase())],
        };
        let is_possessive = matches!(reading.last(), Some(Said::Word(last)) if last.ends_with("'s"));
        let is_initials = match &reading[..] {
            [Said::Letters(_), ..] => true,
            [Said::Word(text)] => {
                let follows_article = previous.is_some_and(|previous| previous.keys.letters == b"the");
                (follows_article && is_pronoun(text)) || is_spelt_out(text, steps)
            }
            _ => false,
        };
        let pronounce = |said: &Said| match said {
            Said::Word(word) if !is_initials || word.contains('\'') => Pronounced::word(word),
            Said::Word(letters) | Said::Letters(letters) => Pronounced::letters(letters),
        };
        let said: Vec<_> = reading.iter().map(pronounce).collect();
        Self { word, keys: Keys::of(said.iter()), said, is_possessive }
    }

    /// The frequency of the rarest thing said for it.
    pub fn zipf(&self) -> f32 {
        self.said.iter().map(|said| said.zipf).fold(f32::MAX, f32::min)
    }

    pub fn pause_before(&self, next: &Heard) -> Length {
        next.word.span.start.since(self.word.span.end)
    }

    pub fn is_sure(&self) -> bool {
        self.zipf() >= SURE_ZIPF && self.word.confidence >= SURE_CONFIDENCE && !self.is_letters()
    }

    /// Whether it is initials, or a lone letter that is not a word.
    pub fn is_letters(&self) -> bool {
        self.said[0].is_initials || matches!(self.keys.letters[..], [letter] if !b"ai".contains(&letter))
    }
}

fn is_spelt_out<'a>(word: &str, steps: impl Iterator<Item = &'a Step> + Clone) -> bool {
    let is_small = is_function_word(word);
    let is_unsayable = || {
        word.bytes().all(|letter| letter.is_ascii_lowercase() && !b"aeiouy".contains(&letter))
            && !Pronounced::word(word).is_known
    };
    if word.len() < 2 || !(is_small || is_unsayable()) {
        return false;
    }
    let spaced: Vec<u8> = word.bytes().flat_map(|letter| [b' ', letter]).collect();
    let fit = |key| path::fit(key, steps.clone()).exact;
    fit(&spaced) >= ALL_LETTERS
        || (is_small && !is_function_word(&word[..1]) && fit(&spaced[..2]) >= FIRST_LETTER)
}

/// What is said for `heard`, word by word.
pub(crate) fn said(heard: &[Arc<Heard>]) -> impl Iterator<Item = &Pronounced> + Clone {
    heard.iter().flat_map(|word| &word.said)
}
