//! A word on a path through the lattice, prepared for comparing with terms.

use std::sync::Arc;

use earmark_audio::Length;
use earmark_lattice::Word;
use smallvec::SmallVec;

use crate::Tongue;
use crate::english::{is_function_word, is_pronoun};
use crate::fit::{self, Step};
use crate::japanese::as_made_up;
use crate::morpheme::Morpheme;
use crate::spoken::Spoken;

/// The recogniser writes both "U.S." and "us" as `us`, but only for the first does it consider
/// `u s`, or a bare `u`. Each of those shows initials from this log probability up.
const ALL_LETTERS: f32 = -6.5;
const FIRST_LETTER: f32 = -3.5;

/// How unsure the recogniser was of a word, in the few steps that an index has room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Doubt(pub u8);

impl Doubt {
    /// The least confidence of each step, and the confidence that stands for it.
    const STEPS: [(f32, f32); 8] = [
        (0.97, 1.0),
        (0.9, 0.94),
        (0.75, 0.83),
        (0.6, 0.68),
        (0.45, 0.52),
        (0.3, 0.37),
        (0.15, 0.22),
        (0.0, 0.09),
    ];
    /// A common word with no more doubt than this is seldom far wrong.
    const SLIGHT: Self = Self(1);

    fn of(confidence: f32) -> Self {
        Self(Self::STEPS.iter().take_while(|(least, _)| confidence < *least).count() as u8)
    }

    pub fn confidence(self) -> f32 {
        Self::STEPS[usize::from(self.0)].1
    }
}

pub(crate) struct Heard {
    pub word: Word,
    pub spoken: Arc<Spoken>,
}

impl Heard {
    /// `steps` is the lattice from the word before to the word after.
    pub fn new<'a>(
        word: Word,
        previous: Option<&Heard>,
        steps: impl Iterator<Item = &'a Step> + Clone,
    ) -> Self {
        let mut spoken = Spoken::remembered(&word.text, false);
        if spoken.may_be_spelt_out {
            let text = &spoken.said[0].text;
            let follows_article = previous.is_some_and(|previous| previous.spoken.keys.letters == b"the");
            if (follows_article && is_pronoun(text)) || is_spelt_out(text, steps) {
                spoken = Spoken::remembered(&word.text, true);
            }
        }
        Self { word, spoken }
    }

    /// The words inside `phrase`, which is not English. Each is given as the dictionary reads it,
    /// and then as it is read if the recogniser made it up.
    pub fn all_in(phrase: &Word, tongue: Tongue) -> Vec<[Arc<Self>; 2]> {
        let both = |part: Morpheme| {
            let word = phrase.part(part.bytes.clone());
            let read = |reading: &str| {
                Arc::new(Self {
                    spoken: Spoken::new(tongue, &word.text, reading, part.marks, part.zipf),
                    word: word.clone(),
                })
            };
            let (first, other) =
                (read(&part.reading), (tongue == Tongue::Japanese).then(|| as_made_up(&phrase.text, &part)));
            [first.clone(), other.flatten().map_or(first, |reading| read(&reading))]
        };
        tongue.divide(&phrase.text).into_iter().map(both).collect()
    }

    pub fn doubt(&self) -> Doubt {
        Doubt::of(self.word.confidence)
    }

    pub fn pause_before(&self, next: &Heard) -> Length {
        next.word.span.start.since(self.word.span.end)
    }

    pub fn is_sure(&self) -> bool {
        self.doubt() <= Doubt::SLIGHT && !self.spoken.is_unusual()
    }

    /// Whether it is `other`, as another path has it.
    pub fn agrees_with(&self, other: &Heard) -> bool {
        let (ours, theirs) = (&self.word.extent, &other.word.extent);
        ours.start < theirs.end && theirs.start < ours.end && self.spoken.is_same(&other.spoken)
    }
}

fn is_spelt_out<'a>(word: &str, steps: impl Iterator<Item = &'a Step> + Clone) -> bool {
    let spaced: SmallVec<u8, 16> = word.bytes().flat_map(|letter| [b' ', letter]).collect();
    if word.len() < 2 || !steps.clone().any(|step| step.may_begin(&spaced)) {
        return false;
    }
    let fit = |key| fit::fit(key, steps.clone()).exact;
    fit(&spaced) >= ALL_LETTERS
        || (is_function_word(word) && !is_function_word(&word[..1]) && fit(&spaced[..2]) >= FIRST_LETTER)
}

/// The words of `run`, without their places.
pub(crate) fn spoken(run: &[Arc<Heard>]) -> SmallVec<&Spoken, 8> {
    run.iter().map(|heard| &*heard.spoken).collect()
}
