//! Follows one path through the lattice, and finds the runs of its words that are near a form.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use earmark_audio::Length;

use crate::Tongue;
use crate::form::{Form, Keys};
use crate::gate;
use crate::heard::{Heard, spoken};
use crate::keyword::MOST_WORDS;
use crate::likeness::least;
use crate::sieve::Progress;
use crate::spoken::Spoken;
use crate::terms::Compiled;

/// A phrase does not span a longer pause.
const LONGEST_PAUSE_IN_PHRASE: Length = Length::from_millis(1500);

/// A form and the heard words that are near it.
pub(crate) struct Match {
    pub form: usize,
    pub words: Vec<Arc<Heard>>,
    /// Errors for each symbol, in spelling and sound together. It picks among overlapping matches.
    pub remoteness: f32,
}

impl Match {
    pub fn overlaps(&self, other: &Match) -> bool {
        self.extent().start < other.extent().end && other.extent().start < self.extent().end
    }

    pub fn extent(&self) -> Range<usize> {
        self.words[0].word.extent.start..self.words[self.words.len() - 1].word.extent.end
    }
}

pub(crate) struct Matcher {
    by_spelling: Progress,
    by_sound: Progress,
    /// Words since the last break.
    run: usize,
    /// Whether only the runs that pass the sieves and the gate are considered.
    is_sieved: bool,
}

impl Matcher {
    pub fn new(terms: &Compiled, is_sieved: bool) -> Self {
        Self { by_spelling: terms.by_spelling.start(), by_sound: terms.by_sound.start(), run: 0, is_sieved }
    }

    /// Each form's closest run that ends with the last of `recent`, which is new. Runs of fewer
    /// than `fewest_words` are not considered.
    pub fn push(&mut self, terms: &Compiled, recent: &[Arc<Heard>], fewest_words: usize) -> Vec<Match> {
        let follows_on =
            matches!(recent, [.., before, new] if before.pause_before(new) <= LONGEST_PAUSE_IN_PHRASE);
        if !follows_on && self.run > 0 {
            *self = Self::new(terms, self.is_sieved);
        }
        self.run += 1;
        let recent = &recent[recent.len() - self.run.min(MOST_WORDS).min(recent.len())..];
        let new = recent.last().expect("there is a new word");

        let mut passed: Vec<usize> =
            if self.is_sieved { Vec::new() } else { (0..terms.forms.len()).collect() };
        let (keys, is_sure) = (&new.spoken.keys, new.is_sure());
        terms.by_spelling.push(&mut self.by_spelling, &keys.spelling, is_sure, |form| passed.push(form));
        terms.by_sound.push(&mut self.by_sound, &keys.sounds[0], is_sure, |form| passed.push(form));
        if passed.is_empty() || fewest_words > recent.len() {
            return Vec::new();
        }
        passed.sort_unstable();
        passed.dedup();

        let words = spoken(recent);
        let mut runs = Runs { recent: &words, keys: Vec::new() };
        let closest = |id: usize| {
            let form = &terms.forms[id];
            let is_eligible = |run: &[&Spoken], keys: &Keys| match self.is_sieved {
                _ if run.len() < fewest_words => false,
                true => gate::admits(form, terms.siblings(form), run, keys),
                false => {
                    (run.len() == recent.len() || gate::is_long_enough(form, keys.size()))
                        && gate::may_be(form, run, keys)
                }
            };
            let (count, remoteness) = runs.closest(form, is_eligible)?;
            Some(Match { form: id, words: recent[recent.len() - count..].to_vec(), remoteness })
        };
        passed.into_iter().filter_map(closest).collect()
    }
}

/// The runs that end with the last of `recent`.
struct Runs<'a> {
    recent: &'a [&'a Spoken],
    /// For the last one, two, … words, made when first needed.
    keys: Vec<Cow<'a, Keys>>,
}

impl Runs<'_> {
    /// The number of words in the run that is closest to `form`, and how remote it is.
    fn closest(
        &mut self,
        form: &Form,
        is_eligible: impl Fn(&[&Spoken], &Keys) -> bool,
    ) -> Option<(usize, f32)> {
        let mut best: Option<(usize, f32)> = None;
        for count in 1..=self.recent.len() {
            let heard = &self.recent[self.recent.len() - count..];
            if self.keys.len() < count {
                self.keys.push(Keys::of_run(heard));
            }
            let keys = &self.keys[count - 1];
            let remoteness = is_eligible(heard, keys)
                .then(|| remoteness(form, keys, form.words.len().saturating_sub(count)));
            best = remoteness
                .map(|new| (count, new))
                .filter(|new| best.is_none_or(|best| new.1 < best.1))
                .or(best);
            if keys.letters.len() >= form.keys.letters.len() && keys.size() >= form.keys.size() {
                break;
            }
        }
        best
    }
}

fn remoteness(Form { tongue, keys: form, .. }: &Form, heard: &Keys, missing_words: usize) -> f32 {
    let by_sound = |heard: &[u8]| {
        least(form.sounds.iter().map(|sound| tongue.phone_costs().distance(sound, heard)), f32::MAX)
    };
    let by_spelling = || tongue.letter_costs().distance(&form.spelling, &heard.spelling);
    let errors = match (tongue, form.letters == heard.letters) {
        // Below any inexact match, but still preferring the form that sounds right.
        (Tongue::English, true) => return by_sound(&heard.sounds[0]) / 100.0 - 1.0,
        (_, true) => return -1.0,
        (Tongue::English, false) => by_sound(&heard.sounds[0]) + by_spelling() + missing_words as f32,
        // Other kanji say little, so spelling only settles ties.
        (_, false) => {
            least(heard.sounds.iter().map(|sound| by_sound(sound)), f32::MAX) + by_spelling() / 10.0
        }
    };
    errors / form.size() as f32
}
