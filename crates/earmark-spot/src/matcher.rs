//! Follows one path through the lattice, and finds the runs of its words that are near a form.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::Length;

use crate::english::{LETTER_COSTS, PHONE_COSTS, is_function_word};
use crate::form::{Ending, Form, Keys};
use crate::heard::{Heard, said};
use crate::keyword::MOST_WORDS;
use crate::sieve::Progress;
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
        self.slots().start < other.slots().end && other.slots().start < self.slots().end
    }

    pub fn slots(&self) -> Range<usize> {
        self.words[0].word.slots.start..self.words[self.words.len() - 1].word.slots.end
    }
}

pub(crate) struct Matcher {
    by_spelling: Progress,
    by_sound: Progress,
    /// Words since the last break.
    run: usize,
    /// Whether only the forms that pass the sieves are considered.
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
        terms
            .by_spelling
            .push(&mut self.by_spelling, &new.keys.spelling, new.is_sure(), |form| passed.push(form));
        terms.by_sound.push(&mut self.by_sound, &new.keys.sounds[0], new.is_sure(), |form| passed.push(form));
        passed.sort_unstable();
        passed.dedup();

        let mut runs = Runs { recent, keys: Vec::new() };
        let closest = |id: usize| {
            let (count, remoteness) = runs.closest(&terms.forms[id], fewest_words)?;
            Some(Match { form: id, words: recent[recent.len() - count..].to_vec(), remoteness })
        };
        passed.into_iter().filter_map(closest).collect()
    }
}

/// The runs that end with the last of `recent`.
struct Runs<'a> {
    recent: &'a [Arc<Heard>],
    /// For the last one, two, … words, made when first needed.
    keys: Vec<Keys>,
}

impl Runs<'_> {
    /// The number of words in the run that is closest to `form`, and how remote it is.
    fn closest(&mut self, form: &Form, fewest_words: usize) -> Option<(usize, f32)> {
        let mut best: Option<(usize, f32)> = None;
        for count in 1..=self.recent.len() {
            let heard = &self.recent[self.recent.len() - count..];
            if self.keys.len() < count {
                self.keys.push(Keys::of(said(heard)));
            }
            let keys = &self.keys[count - 1];
            let is_eligible = count >= fewest_words
                && (count == self.recent.len() || 2 * keys.size() >= form.keys.size())
                && may_be(form, heard, keys);
            let remoteness =
                is_eligible.then(|| remoteness(&form.keys, keys, form.words.len().saturating_sub(count)));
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

fn remoteness(form: &Keys, heard: &Keys, missing_words: usize) -> f32 {
    let by_sound = form
        .sounds
        .iter()
        .map(|sound| PHONE_COSTS.distance(sound, &heard.sounds[0]))
        .fold(f32::MAX, f32::min);
    if form.letters == heard.letters {
        // Below any inexact match, but still preferring the form that sounds right.
        return by_sound / 100.0 - 1.0;
    }
    (by_sound + LETTER_COSTS.distance(&form.spelling, &heard.spelling) + missing_words as f32)
        / form.size() as f32
}

/// Rules out words that have the form's letters, or nearly, and are plainly another word.
fn may_be(form: &Form, heard: &[Arc<Heard>], keys: &Keys) -> bool {
    if form.ending == Ending::Possessive && !heard[heard.len() - 1].is_possessive {
        return false;
    }
    // "US" is not "us", nor "as"; and "us" is not "U.S.".
    if form.has_small_initials
        && heard.len() <= form.words.len()
        && !heard.iter().any(|word| word.is_letters())
    {
        return false;
    }
    if matches!(&form.words[..], [only] if !only.is_initials && is_function_word(&only.text))
        && heard.iter().all(|word| word.is_letters())
    {
        return false;
    }
    // Initials said one by one are not a word that looks like them: "B.T.S." is not "Betts".
    if keys.letters.len() > 2
        && keys.letters != form.keys.letters
        && heard.iter().all(|word| word.is_letters())
        && !form.words.iter().any(|word| word.is_initials || word.text.len() == 1)
    {
        return false;
    }
    // "Were" is not "we're".
    let bare = keys.letters.iter().filter(|&&letter| letter != b'\'');
    keys.letters == form.keys.letters || !bare.eq(&form.keys.letters)
}
