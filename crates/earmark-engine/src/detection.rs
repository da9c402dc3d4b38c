//! Asks a small Whisper which language is spoken.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{Length, SAMPLE_RATE, Shape, Window};
use earmark_models::{Guess, Whisper};
use earmark_spot::Tongue;

use crate::models::ENGLISH;
use crate::workers::Workers;
use crate::{Error, Language};

/// Long enough to tell a language by, and short enough to hold only one.
const PIECE: Length = Length::from_millis(7000);
/// The detector gives most speech under 0.1, even over music, and most music over this.
const NO_SPEECH: f32 = 0.3;
const CLEAR_SPEECH: f32 = 0.15;
/// Probabilities of a language: enough to try it, and to divide a window or warn on its account.
const LIKELY: f32 = 0.7;
pub(crate) const PLAIN: f32 = 0.92;
/// With less than the first a piece is not English, and with more than the second it is.
const ENGLISH_SHARES: [f32; 2] = [0.1, 0.6];
/// In samples. A name can fill enough of a piece that is shorter than this to sway the detector.
const SWAYED_BY_A_NAME: usize = 5 * SAMPLE_RATE as usize;
/// The language that is expected is looked at again after this many windows.
const WINDOWS_BETWEEN_LOOKS: usize = 8;

/// A few seconds of a window.
#[derive(Clone)]
pub(crate) struct Piece {
    pub samples: Range<usize>,
    pub guess: Guess,
}

impl Piece {
    fn of(detector: &Whisper, window: &Window, samples: Range<usize>) -> Self {
        Self { guess: detector.guess(&window.samples[samples.clone()]), samples }
    }

    /// The language, if there is speech and the detector gives it more than `least`.
    pub fn language(&self, least: f32) -> Option<&Arc<str>> {
        let (language, probability) = self.guess.best();
        (self.guess.no_speech <= NO_SPEECH && probability > least).then_some(language)
    }

    pub fn verdict(&self) -> Verdict {
        let (best, english) = (self.guess.best().0, self.guess.of(ENGLISH));
        // Close relatives may share the probability, so it is enough that clear speech is not English.
        let is_other = self.language(LIKELY).is_some() || self.guess.no_speech <= CLEAR_SPEECH;
        match () {
            () if self.guess.no_speech <= NO_SPEECH && english > ENGLISH_SHARES[1] => Verdict::English,
            () if is_other && english < ENGLISH_SHARES[0] => Verdict::Other(best.clone()),
            () => Verdict::Unclear,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    English,
    Other(Arc<str>),
    Unclear,
}

/// Whether so many `samples` amid English, with that best guess, may only hold a foreign name, as "Oumuamua" is
/// taken for Maori. Whisper could lose the name, and in most languages would match it by spelling alone.
pub(crate) fn may_be_a_name(samples: usize, (language, probability): (&Arc<str>, f32)) -> bool {
    samples < SWAYED_BY_A_NAME && probability <= PLAIN && Tongue::of(language) == Tongue::Other
}

/// The runs of `verdicts` that are not English, each with its language. One that is all unclear is
/// in the `expected` language, unless that is English.
pub(crate) fn foreign_runs(verdicts: &[Verdict], expected: &Arc<str>) -> Vec<(Range<usize>, Arc<str>)> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in verdicts.split(|verdict| *verdict == Verdict::English) {
        let named = run
            .iter()
            .find_map(|verdict| if let Verdict::Other(language) = verdict { Some(language) } else { None });
        let language = Some(expected).filter(|expected| ***expected != *ENGLISH && !run.is_empty()).or(named);
        runs.extend(language.map(|language| (start..start + run.len(), language.clone())));
        start += run.len() + 1;
    }
    runs
}

/// What each piece of some `samples` of `window` seems to be.
pub(crate) fn survey(detector: &Whisper, window: &Window, samples: Range<usize>) -> Vec<Piece> {
    window.pieces(samples, PIECE).into_iter().map(|piece| Piece::of(detector, window, piece)).collect()
}

/// The language to try first for a window.
#[derive(Clone)]
pub(crate) struct Expected {
    pub language: Arc<str>,
    /// Whether it was asked for, so that no other is tried.
    pub is_fixed: bool,
}

/// The language that a recording's next window is expected to be in. It only says what to try
/// first, and how to cut: each window is still checked by itself.
pub(crate) struct Expectation<'a> {
    workers: &'a Workers,
    language: Arc<str>,
    is_fixed: bool,
    windows_until_look: usize,
    is_ready: bool,
}

impl<'a> Expectation<'a> {
    /// The language is `fixed`, or else the engine's, or else detected.
    pub fn new(workers: &'a Workers, fixed: Option<&Language>) -> Self {
        let fixed = fixed.map(|language| &language.0).or(workers.models.fixed_language());
        let (language, is_fixed) = (fixed.cloned().unwrap_or(ENGLISH.into()), fixed.is_some());
        Self { workers, language, is_fixed, windows_until_look: 0, is_ready: false }
    }

    pub fn is_whispered(&self) -> bool {
        self.workers.models.is_whispered(&self.language)
    }

    pub fn shape(&self) -> Shape {
        if self.is_whispered() { Shape::FULL } else { Shape::BRISK }
    }

    /// The language to expect of `window`, which is the next that has samples.
    pub fn of(&mut self, window: &Window) -> Result<Expected, Error> {
        let models = &self.workers.models;
        if !self.is_fixed && self.windows_until_look == 0 {
            let (detector, mut pieces) = (models.detector()?, window.pieces(0..window.samples.len(), PIECE));
            let piece =
                self.workers.install(|| Piece::of(&detector, window, pieces.swap_remove(pieces.len() / 2)));
            // Music decides nothing, and nor does a doubtful guess.
            if let Some(language) = piece.language(LIKELY) {
                (self.language, self.windows_until_look) = (language.clone(), WINDOWS_BETWEEN_LOOKS);
            }
        }
        self.windows_until_look = self.windows_until_look.saturating_sub(1);
        // Without the model that was asked for, or the usual one, there is no point in going on.
        let is_needed = self.is_fixed || *self.language == *ENGLISH;
        if !std::mem::replace(&mut self.is_ready, true) && is_needed {
            models.recogniser(&self.language)?;
        }
        Ok(Expected { language: self.language.clone(), is_fixed: self.is_fixed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_and_doubtful_turn_may_be_a_name() {
        let cases =
            [(3, "mi", 0.85, true), (3, "es", 0.98, false), (6, "es", 0.85, false), (3, "ko", 0.85, false)];
        for (seconds, language, probability, expected) in cases {
            let guess = (&language.into(), probability);
            assert_eq!(may_be_a_name(seconds * SAMPLE_RATE as usize, guess), expected, "{guess:?}");
        }
    }

    #[test]
    fn english_pieces_stay_english_and_unclear_ones_follow_their_neighbours() {
        let cases = [
            ("eek", "en", "2..3 ko"),
            ("?k?e?", "en", "0..3 ko"),
            ("??", "en", ""),
            ("?ee?", "ja", "0..1 ja,3..4 ja"),
        ];
        for (pieces, expected, runs) in cases {
            let verdict = |letter| match letter {
                'e' => Verdict::English,
                'k' => Verdict::Other("ko".into()),
                _ => Verdict::Unclear,
            };
            let found = foreign_runs(&pieces.chars().map(verdict).collect::<Vec<_>>(), &expected.into());
            assert_eq!(
                found
                    .iter()
                    .map(|(run, language)| format!("{run:?} {language}"))
                    .collect::<Vec<_>>()
                    .join(","),
                runs
            );
        }
    }
}
