//! Each 10 ms frame's loudness against its neighbourhood: what is a pause, and who is quiet.

use std::ops::Range;

use crate::HOP;
use crate::voicing::is_voiced;

/// Frames on each side that make a neighbourhood. Longer lulls are not taken for pauses, since
/// they may be someone speaking softly.
const REACH: usize = 110;
/// Below the noise of 16-bit audio, in dB of full scale: nothing can be in it.
const DIGITAL_SILENCE: f32 = -115.0;
/// A pause is at least this many dB below the speech on both sides of it…
const PAUSE_DEPTH: f32 = 25.0;
/// …and within this share of the way from the noise floor up to that speech.
const PAUSE_SHARE: f32 = 0.4;
/// A lull is at least this many dB below the speech around it.
const LULL_DEPTH: f32 = 18.0;
/// Its first and last frames still belong to the words beside it.
const ECHO_FRAMES: usize = 20;
const ONSET_FRAMES: usize = 8;
/// About two syllables' worth.
const FEWEST_VOICED_FRAMES: usize = 16;
/// Speech within this many dB of a window's loudest is left as it is.
const LEVEL_TOLERANCE: f32 = 10.0;
/// Steady noise stays within this many dB of its own floor, and is not worth raising.
const STEADY_RANGE: f32 = 10.0;
/// Where a window's loudest speech is put, in dB of full scale after pre-emphasis.
const TARGET_LEVEL: f32 = -25.0;

/// One value for each frame, all in dB.
pub(crate) struct Loudness {
    pub energy: Vec<f32>,
    /// The level of the speech around the frame. It bridges pauses, but follows a change of speaker.
    speech: Vec<f32>,
    /// The level of the noise under it.
    floor: Vec<f32>,
}

impl Loudness {
    pub fn of(samples: &[f32]) -> Self {
        // Pre-emphasis keeps hum out, and faint consonants in.
        let power: Vec<f32> = samples
            .chunks(HOP)
            .map(|frame| frame.windows(2).map(|x| (x[1] - 0.97 * x[0]).powi(2)).sum::<f32>() / HOP as f32)
            .collect();
        let energy = sliding(&power, 1, |near| 10.0 * (near.iter().sum::<f32>() / 3.0 + 1e-14).log10());
        let highest =
            |values: &[f32]| sliding(values, REACH, |near| near.iter().fold(f32::MIN, |a, &b| a.max(b)));
        let lowest =
            |values: &[f32]| sliding(values, REACH, |near| near.iter().fold(f32::MAX, |a, &b| a.min(b)));
        let mut loudness = Self { speech: lowest(&highest(&energy)), floor: lowest(&energy), energy };
        loudness.find_quiet_replies(samples);
        loudness
    }

    /// Gives a lull its own level if a voice is in it: a caller's "yes" between the presenter's words.
    fn find_quiet_replies(&mut self, samples: &[f32]) {
        for lull in runs(self.energy.len(), |frame| self.energy[frame] < self.speech[frame] - LULL_DEPTH) {
            let inner = lull.start + ECHO_FRAMES..lull.end.saturating_sub(ONSET_FRAMES);
            let stands_out =
                |&frame: &usize| self.energy[frame] > self.floor[frame].max(DIGITAL_SILENCE) + STEADY_RANGE;
            let voiced: Vec<_> =
                inner.step_by(2).filter(stands_out).filter(|&frame| is_voiced(samples, frame)).collect();
            if 2 * voiced.len() >= FEWEST_VOICED_FRAMES {
                let level = voiced.iter().map(|&frame| self.energy[frame]).fold(f32::MIN, f32::max);
                let (first, last) =
                    (voiced[0].saturating_sub(ECHO_FRAMES), voiced[voiced.len() - 1] + ECHO_FRAMES);
                self.speech[first.max(lull.start + ONSET_FRAMES)..last.min(lull.end - ONSET_FRAMES)]
                    .fill(level);
            }
        }
    }

    pub fn is_silent(&self, frame: usize) -> bool {
        self.energy[frame] < DIGITAL_SILENCE
    }

    pub fn is_pause(&self, frame: usize) -> bool {
        let (speech, floor) = (self.speech[frame], self.floor[frame].max(DIGITAL_SILENCE));
        let ceiling = (speech - PAUSE_DEPTH).min(floor + PAUSE_SHARE * (speech - floor));
        self.is_silent(frame) || self.energy[frame] < ceiling
    }

    /// The factor for each of `frames` that brings them to one level. The recogniser normalises a
    /// window as a whole, so without this a quiet speaker would sink into a loud one's silence.
    pub fn gains(&self, frames: &[usize]) -> Vec<f32> {
        let loudest = frames.iter().map(|&frame| self.speech[frame]).fold(DIGITAL_SILENCE, f32::max);
        let gain = |&frame: &usize| {
            let shortfall = loudest - LEVEL_TOLERANCE - self.speech[frame];
            let liveliness = self.speech[frame] - self.floor[frame] - STEADY_RANGE;
            TARGET_LEVEL - loudest + shortfall.min(4.0 * liveliness).max(0.0)
        };
        let decibels: Vec<f32> = frames.iter().map(gain).collect();
        sliding(&decibels, 3, |near| 10f32.powf(near.iter().sum::<f32>() / near.len() as f32 / 20.0))
    }
}

/// The unbroken runs of frames, of `count`, for which `holds`.
pub(crate) fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let frames: Vec<usize> = (0..count).filter(|&frame| holds(frame)).collect();
    frames.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len()).collect()
}

/// `summary` of the values within `reach` of each one.
pub(crate) fn sliding(values: &[f32], reach: usize, summary: impl Fn(&[f32]) -> f32) -> Vec<f32> {
    (0..values.len())
        .map(|at| summary(&values[at.saturating_sub(reach)..values.len().min(at + reach + 1)]))
        .collect()
}
