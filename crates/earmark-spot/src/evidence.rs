//! The evidence for one candidate, and the features that a calibration weighs.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use crate::Tongue;
use crate::fit::{self, Step};
use crate::form::{Form, Keys};
use crate::heard::{Heard, spoken};
use crate::likeness::{Likeness, NO_WORD, least, replace};
use crate::spoken::said;

/// Below this log probability, the lattice does not hold a spelling at all.
const ABSENT: f32 = -14.0;

/// Named inputs of a [`Scorer`](crate::Scorer), each within a few units of zero.
pub type Features = [(&'static str, f32); ALL_FEATURES.end];
/// Every one of the [`Features`].
pub const ALL_FEATURES: Range<usize> = 0..31;
/// Those that say nothing of sound.
pub const LATTICE_FEATURES: Range<usize> = 0..18;
/// Those that come from the heard words alone, without the lattice.
pub const WORD_FEATURES: Range<usize> = 5..26;

/// How well a term fits one place. In a phrase, lengths, frequencies and confidence are those of
/// the words that differ, so that the words that agree cannot hide them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The natural log of the probability that the lattice gives to the term's exact spelling.
    pub lattice: f32,
    /// The same for the best path in that place.
    pub best_path: f32,
    /// Spelling errors between the term and the heard words. An easy slip counts as part of one.
    pub letter_errors: f32,
    /// The same for their pronunciations.
    pub sound_errors: f32,
    /// The probability of the least likely token in the heard words.
    pub confidence: f32,
    /// How common the term is, as a Zipf frequency: 3 is once in a million words.
    pub term_zipf: f32,
    /// How common the heard words are. A common rival was probably what was said.
    pub rival_zipf: f32,
    /// Whether the heard words have exactly the term's letters, or are what a term in kana spells.
    pub same_letters: bool,
    /// Whether the term is rare, and a word that may be another spelling of it was heard: "Rebecca"
    /// for "Rebekah", but not "row" for "Rowe".
    pub same_name: bool,
    /// Whether a number was heard in place of another. Numbers sound alike, so sound is no evidence.
    pub other_number: bool,
    /// Whether the recogniser chose, in running speech, a common Japanese word that has other kanji: 講演 for 公園.
    pub other_word: bool,
    /// Whether the transcript itself has the term's letters, so that the lattice has nothing to add.
    pub is_in_transcript: bool,
    #[serde(skip)]
    features: Features,
}

impl Evidence {
    /// `heard` are the words that matched, and `best` those of the best path in the same place.
    /// `letters` is what a path through `steps` must spell.
    pub(crate) fn gather<'a>(
        form: &Form,
        likeness: &Likeness,
        heard: &[Arc<Heard>],
        best: &[Arc<Heard>],
        is_off_best: bool,
        (letters, steps): (&[u8], impl Iterator<Item = &'a Step> + Clone),
    ) -> Self {
        let (term, best_words) = (&form.keys, spoken(best));
        let best_keys = Keys::of_run(&best_words);
        let mut fit = fit::fit(letters, steps.clone());
        if likeness.same_letters && term.letters == best_keys.letters {
            // The lattice may have written in digits what the term has in words.
            (fit.exact, fit.strict, fit.lenient) =
                (fit.exact.max(fit.best_path), fit.strict.max(fit.best_path), fit.lenient.max(fit.best_path));
        }
        let best_sound_errors = form
            .tongue
            .phone_costs()
            .distance(&term.sounds[0], best_keys.sounds.first().map_or(&[], |sound| sound));
        let best_rivals =
            said(&best_words).filter(|said| form.words.iter().all(|word| word.text != said.text));
        let pauses = heard.windows(2).map(|pair| pair[0].pause_before(&pair[1]).seconds() as f32);
        let differing = heard.iter().zip(&likeness.differs).filter(|&(_, &differs)| differs);

        let mut of_spelling = [
            ("exact fit", fit.exact.max(ABSENT) / 4.0),
            ("best path for each letter", (fit.best_path / letters.len() as f32).max(-2.0)),
            ("longest pause", pauses.fold(0.0, f32::max).min(1.0)),
            ("best path's commonness", least(best_rivals.map(|word| word.zipf), NO_WORD) / 5.0),
            ("best path's confidence", least(best.iter().map(|heard| heard.word.confidence), 1.0)),
        ];
        if form.tongue != Tongue::English {
            let [rivals, best] = fit::parting(letters, steps);
            replace(
                &mut of_spelling,
                "best path's commonness",
                ("rivals that keep to it", rivals.ln().max(-9.0) / 4.0),
            );
            replace(&mut of_spelling, "best path's confidence", ("token that leaves it", best));
        }
        let doubt = likeness.doubt(heard.iter().map(|heard| heard.doubt()));
        let of_words = likeness.features(doubt, is_off_best);
        let of_sound = [
            ("lenient fit", fit.lenient.max(-30.0) / 4.0),
            ("lenient fit for each letter", likeness.for_each_letter(fit.lenient)),
            ("strict fit for each letter", likeness.for_each_letter(fit.strict)),
            (
                "best path's share of letters",
                (best_keys.letters.len() as f32 / term.letters.len() as f32).min(1.5),
            ),
            ("best path's sound errors", likeness.for_each_letter(best_sound_errors)),
        ];
        let Likeness { letter_errors, sound_errors, term_zipf, rival_zipf, .. } = *likeness;
        let Likeness { same_letters, same_name, other_number, .. } = *likeness;
        Self {
            lattice: fit.exact.max(ABSENT),
            best_path: fit.best_path,
            letter_errors,
            sound_errors,
            confidence: least(differing.map(|(heard, _)| heard.word.confidence), 1.0),
            term_zipf,
            rival_zipf,
            same_letters,
            same_name,
            other_number,
            other_word: likeness.other_word,
            is_in_transcript: same_letters && !is_off_best,
            features: [&of_spelling[..], &of_words, &of_sound]
                .concat()
                .try_into()
                .expect("the features are counted"),
        }
    }

    /// Whether some path through the lattice spells the term exactly.
    pub fn is_in_lattice(&self) -> bool {
        self.same_letters || self.lattice > ABSENT
    }

    /// What a calibration weighs.
    pub fn features(&self) -> &Features {
        &self.features
    }
}
