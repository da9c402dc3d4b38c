//! Measures audio second by second.

use std::collections::VecDeque;

use earmark_audio::SAMPLE_RATE;

use super::features::{FRAME, Frame, FrameReader, STEP, summarise};
use crate::numbers::mean;
use crate::spectrum::Analyser;

const FRAMES_PER_SECOND: usize = SAMPLE_RATE as usize / STEP;
/// Frames on each side of a second that its features take in.
const CONTEXT: usize = FRAMES_PER_SECOND / 2;
/// In dB of full scale: below the noise of 16-bit audio.
const BLANK: f32 = -100.0;

pub(super) struct Measured {
    pub features: Vec<f32>,
    /// In dB of full scale.
    pub level: f32,
}

impl Measured {
    pub fn is_blank(&self) -> bool {
        self.level < BLANK
    }
}

pub(super) struct Measurer {
    analyser: Analyser,
    reader: FrameReader,
    /// From the start of the next frame.
    samples: Vec<f32>,
    frames: VecDeque<Frame>,
    /// How many of those come before the next second.
    earlier: usize,
}

impl Measurer {
    pub fn new() -> Self {
        let samples = vec![0.0; (FRAME - STEP) / 2];
        Self {
            analyser: Analyser::new(FRAME),
            reader: FrameReader::new(),
            samples,
            frames: VecDeque::new(),
            earlier: 0,
        }
    }

    /// The seconds that `samples` complete. `look` is shown each frame's power spectrum.
    pub fn push(&mut self, samples: &[f32], look: &mut dyn FnMut(&[f32])) -> Vec<Measured> {
        self.samples.extend_from_slice(samples);
        let mut used = 0;
        for frame in self.samples.windows(FRAME).step_by(STEP) {
            let powers = self.analyser.powers(frame);
            look(&powers);
            self.frames.push_back(self.reader.read(frame, &powers));
            used += STEP;
        }
        self.samples.drain(..used);
        self.seconds(FRAMES_PER_SECOND + CONTEXT)
    }

    /// The rest. The last may be a part of a second.
    pub fn end(&mut self, look: &mut dyn FnMut(&[f32])) -> Vec<Measured> {
        let mut seconds = self.push(&[0.0; (FRAME + STEP) / 2 - 1], look);
        seconds.extend(self.seconds(1));
        seconds
    }

    fn seconds(&mut self, frames_needed: usize) -> Vec<Measured> {
        let mut seconds = Vec::new();
        while self.frames.len() >= self.earlier + frames_needed {
            let frames: Vec<_> =
                self.frames.iter().take(self.earlier + FRAMES_PER_SECOND + CONTEXT).collect();
            let powers: Vec<_> =
                frames[self.earlier..].iter().take(FRAMES_PER_SECOND).map(|frame| frame.power).collect();
            seconds.push(Measured {
                features: summarise(&frames),
                level: 10.0 * (mean(&powers) + 1e-14).log10(),
            });
            self.frames.drain(..(self.earlier + FRAMES_PER_SECOND - CONTEXT).min(self.frames.len()));
            self.earlier = CONTEXT;
        }
        seconds
    }
}
