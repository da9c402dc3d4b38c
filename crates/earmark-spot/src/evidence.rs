//! The evidence for one candidate, and the features that a calibration weighs.

use std::sync::Arc;

use serde::Serialize;

use crate::english::{LETTER_COSTS, PHONE_COSTS, Pronounced, is_number_word, is_vowel};
use crate::form::{Ending, Form, Keys};
use crate::heard::{Heard, said};
use crate::path::{self, Step};

/// Below this log probability, the lattice does not hold a spelling at all.
const ABSENT: f32 = -14.0;
/// Stands for the frequency of no word at all, above that of any.
const NO_WORD: f32 = 7.0;

/// A name has other spellings if it has this many letters and is this rare. Those are at most this
/// common, and differ in sound by no more than an unstressed vowel.
const SHORTEST_NAME: usize = 5;
const RARE_NAME_ZIPF: f32 = 3.5;
const COMMON_NAME_ZIPF: f32 = 4.5;
const SAME_SOUND: f32 = 0.2;

/// Named inputs of a [`Scorer`](crate::Scorer), each within a few units of zero.
pub type Features = [(&'static str, f32); FEATURE_COUNT];
pub(crate) const FEATURE_COUNT: usize = 31;
/// This many of the [`Features`], from the first, say nothing of sound.
pub const LATTICE_FEATURES: usize = 18;

/// How well a term fits one place. In a phrase, lengths, frequencies and confidence are those of
/// the words that differ, so that the words that agree cannot hide them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The natural log of the probability that the lattice gives to the term's exact spelling.
    pub lattice: f32,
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
    /// Whether the heard words have exactly the term's letters.
    pub same_letters: bool,
    /// Whether the term is rare, and a word that may be another spelling of it was heard: "Rebecca"
    /// for "Rebekah", but not "row" for "Rowe".
    pub same_name: bool,
    /// Whether a number was heard in place of another. Numbers sound alike, so sound is no evidence.
    pub other_number: bool,
    #[serde(skip)]
    features: Features,
}

impl Evidence {
    /// `heard` are the words that matched, and `best` those of the best path in the same place.
    pub(crate) fn gather<'a>(
        form: &Form,
        heard: &[Arc<Heard>],
        best: &[Arc<Heard>],
        steps: impl Iterator<Item = &'a Step>,
    ) -> Self {
        let (term, keys, best_keys) = (&form.keys, Keys::of(said(heard)), Keys::of(said(best)));
        let heard_words: Vec<_> = said(heard).collect();
        let same_words =
            form.words.iter().map(|word| &word.text).eq(heard_words.iter().map(|word| &word.text));
        let (ours, theirs) = if same_words {
            (&form.words[..], &heard_words[..])
        } else {
            differing(&form.words, &heard_words)
        };
        let same_letters = term.letters == keys.letters;
        let is_on_best_path = keys.letters == best_keys.letters;

        let letters: Vec<u8> = term.letters.iter().copied().filter(|&letter| letter != b'\'').collect();
        let mut fit = path::fit(&letters, steps);
        if same_letters && is_on_best_path {
            // The lattice may have written in digits what the term has in words.
            (fit.exact, fit.strict, fit.lenient) =
                (fit.exact.max(fit.best_path), fit.strict.max(fit.best_path), fit.lenient.max(fit.best_path));
        }

        let closest = |distance: &dyn Fn(&[u8], &[u8]) -> f32| {
            least(term.sounds.iter().flat_map(|a| keys.sounds.iter().map(move |b| distance(a, b))), f32::MAX)
        };
        let sound_errors = closest(&|a, b| PHONE_COSTS.distance(a, b));
        let consonant_errors = closest(&|a, b| PHONE_COSTS.distance(&consonants(a), &consonants(b)));
        let first_errors = closest(&|a, b| PHONE_COSTS.distance(&a[..a.len().min(1)], &b[..b.len().min(1)]));
        let best_sound_errors =
            PHONE_COSTS.distance(&term.sounds[0], best_keys.sounds.first().map_or(&[], |sound| sound));
        let letter_errors = LETTER_COSTS.distance(&term.spelling, &keys.spelling);

        let differs = |word: &&Arc<Heard>| {
            word.said.iter().any(|said| theirs.iter().any(|other| other.text == said.text))
        };
        let confidence = least(heard.iter().filter(differs).map(|heard| heard.word.confidence), 1.0);
        let term_zipf = least(ours.iter().map(|word| word.zipf), NO_WORD);
        let rival_zipf = least(theirs.iter().map(|word| word.zipf), NO_WORD);
        let best_rivals = said(best).filter(|said| form.words.iter().all(|word| word.text != said.text));

        let agreeing = form.words.iter().filter(|word| !ours.contains(word));

        let same_name = matches!((ours, theirs), ([name], [_]) if name.text.len() >= SHORTEST_NAME)
            && !same_letters
            && sound_errors <= SAME_SOUND
            && term_zipf < RARE_NAME_ZIPF
            && rival_zipf <= COMMON_NAME_ZIPF;

        let length = ours.iter().map(|word| word.text.len()).sum::<usize>().max(3) as f32;
        let each_letter = |amount: f32| (amount / length).clamp(-5.0, 2.0);
        let (term_common, rival_common) = ((term_zipf / 5.0).min(1.1), (rival_zipf / 5.0).min(1.2));
        let extra_words = heard_words.len() as f32 - form.words.len() as f32;
        let is_end_of = |a: &[u8], b: &[u8]| a != b && (a.starts_with(b) || a.ends_with(b));
        let pauses = heard.windows(2).map(|pair| pair[0].pause_before(&pair[1]).seconds() as f32);
        let features = [
            ("same letters", same_letters.into()),
            ("same words", same_words.into()),
            ("exact fit", fit.exact.max(ABSENT) / 4.0),
            ("best path for each letter", (fit.best_path / letters.len() as f32).max(-2.0)),
            ("log length", length.min(24.0).ln()),
            ("confidence", confidence),
            ("term commonness", term_common),
            ("rival commonness", rival_common),
            ("both common", term_common * rival_common),
            ("extra words", extra_words.clamp(0.0, 2.0)),
            ("missing words", (-extra_words).clamp(0.0, 2.0)),
            ("inflected", (form.ending != Ending::AsTyped).into()),
            ("longest pause", pauses.fold(0.0, f32::max).min(1.0)),
            ("off the best path", (!is_on_best_path).into()),
            ("best path's commonness", least(best_rivals.map(|word| word.zipf), NO_WORD) / 5.0),
            ("best path's confidence", least(best.iter().map(|heard| heard.word.confidence), 1.0)),
            (
                "agreeing letters",
                (agreeing.clone().map(|word| word.text.len()).sum::<usize>() as f32).min(12.0) / 6.0,
            ),
            ("agreeing words' commonness", least(agreeing.map(|word| word.zipf), NO_WORD) / 5.0),
            ("lenient fit", fit.lenient.max(-30.0) / 4.0),
            ("lenient fit for each letter", each_letter(fit.lenient)),
            ("strict fit for each letter", each_letter(fit.strict)),
            ("letter errors", each_letter(letter_errors)),
            ("sound errors", each_letter(sound_errors)),
            ("root of sound errors", each_letter(sound_errors).sqrt()),
            ("consonant errors", each_letter(consonant_errors)),
            ("first sound errors", first_errors),
            ("same name", same_name.into()),
            ("same sound", (sound_errors == 0.0).into()),
            (
                "one ends the other",
                (is_end_of(&term.letters, &keys.letters) || is_end_of(&keys.letters, &term.letters)).into(),
            ),
            (
                "best path's share of letters",
                (best_keys.letters.len() as f32 / term.letters.len() as f32).min(1.5),
            ),
            ("best path's sound errors", each_letter(best_sound_errors)),
        ];
        let other_number = !same_letters
            && ours.iter().any(|word| is_number_word(&word.text))
            && theirs.iter().any(|word| is_number_word(&word.text));
        let lattice = fit.exact.max(ABSENT);
        Self {
            lattice,
            letter_errors,
            sound_errors,
            confidence,
            term_zipf,
            rival_zipf,
            same_letters,
            same_name,
            other_number,
            features,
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

/// The two runs of words without those that they share at either end.
fn differing<'a, 'b>(
    mut ours: &'a [Pronounced],
    mut theirs: &'b [&'b Pronounced],
) -> (&'a [Pronounced], &'b [&'b Pronounced]) {
    while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs)
        && a.text == b.text
    {
        (ours, theirs) = (our_rest, their_rest);
    }
    while let ([our_rest @ .., a], [their_rest @ .., b]) = (ours, theirs)
        && a.text == b.text
    {
        (ours, theirs) = (our_rest, their_rest);
    }
    (ours, theirs)
}

fn consonants(sound: &[u8]) -> Vec<u8> {
    sound.iter().copied().filter(|phone| !is_vowel(*phone) && !b"hyw".contains(phone)).collect()
}

fn least(values: impl Iterator<Item = f32>, ceiling: f32) -> f32 {
    values.fold(ceiling, f32::min)
}
