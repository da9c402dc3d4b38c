//! Asks a small Whisper which language is spoken.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{Length, Shape, Window};
use earmark_models::{Guess, Whisper};

use crate::Error;
use crate::models::ENGLISH;
use crate::workers::Workers;

/// Long enough to tell a language by, and short enough to hold only one.
const PIECE: Length = Length::from_millis(7000);
/// The detector gives most speech under 0.1, even over music, and most music over this.
const NO_SPEECH: f32 = 0.3;
/// The language that is expected is looked at again after this many windows.
const WINDOWS_BETWEEN_LOOKS: usize = 8;

/// A few seconds of a window.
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
}

/// What each piece of some `samples` of `window` seems to be.
pub(crate) fn survey(detector: &Whisper, window: &Window, samples: Range<usize>) -> Vec<Piece> {
    window.pieces(samples, PIECE).into_iter().map(|piece| Piece::of(detector, window, piece)).collect()
}

/// The language that a recording's next window is expected to be in. It only says what to try
/// first, and how to cut: each window is still checked by itself.
pub(crate) struct Expectation<'a> {
    workers: &'a Workers,
    language: Arc<str>,
    windows_until_look: usize,
    is_ready: bool,
}

impl<'a> Expectation<'a> {
    pub fn new(workers: &'a Workers) -> Self {
        let language = workers.models.fixed_language().cloned().unwrap_or(ENGLISH.into());
        Self { workers, language, windows_until_look: 0, is_ready: false }
    }

    pub fn shape(&self) -> Shape {
        if self.workers.models.is_whispered(&self.language) { Shape::FULL } else { Shape::BRISK }
    }

    /// The language to expect of `window`, which is the next that has samples.
    pub fn of(&mut self, window: &Window) -> Result<Arc<str>, Error> {
        let models = &self.workers.models;
        if models.fixed_language().is_none() && self.windows_until_look == 0 {
            let (detector, mut pieces) = (models.detector()?, window.pieces(0..window.samples.len(), PIECE));
            let piece =
                self.workers.install(|| Piece::of(&detector, window, pieces.swap_remove(pieces.len() / 2)));
            // Music decides nothing, and nor does a doubtful guess.
            if let Some(language) = piece.language(0.7) {
                (self.language, self.windows_until_look) = (language.clone(), WINDOWS_BETWEEN_LOOKS);
            }
        }
        self.windows_until_look = self.windows_until_look.saturating_sub(1);
        // Without its first model nothing of a recording can be heard. Without a later one, the rest can.
        if !std::mem::replace(&mut self.is_ready, true) {
            models.recogniser(&self.language)?;
        }
        Ok(self.language.clone())
    }
}
