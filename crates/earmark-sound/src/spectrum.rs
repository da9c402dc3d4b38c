//! Power spectra, mel bands and cepstra.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use earmark_audio::SAMPLE_RATE;
use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::numbers::dot;

/// The ETSI standards' Hann window, which is zero at neither end.
pub(crate) fn hann(length: usize) -> Vec<f32> {
    (0..length).map(|n| 0.5 - 0.5 * (TAU * (n as f32 + 0.5) / length as f32).cos()).collect()
}

/// Makes the power spectra of frames of one length.
pub(crate) struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    tapered: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Analyser {
    /// Frames are padded to a power of two.
    pub fn new(length: usize) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(length.next_power_of_two());
        let (tapered, bins, scratch) = (fft.make_input_vec(), fft.make_output_vec(), fft.make_scratch_vec());
        Self { fft, taper: hann(length), tapered, bins, scratch }
    }

    pub fn powers(&mut self, frame: &[f32]) -> Vec<f32> {
        self.tapered.fill(0.0);
        self.tapered
            .iter_mut()
            .zip(frame.iter().zip(&self.taper))
            .for_each(|(out, (sample, weight))| *out = sample * weight);
        self.fft
            .process_with_scratch(&mut self.tapered, &mut self.bins, &mut self.scratch)
            .expect("sizes are the plan's");
        self.bins.iter().map(Complex32::norm_sqr).collect()
    }
}

/// `count` frequencies from `low` to `high` hertz, evenly spaced in mels, as places among `bins` up to 8 kHz.
pub(crate) fn mel_places(count: usize, [low, high]: [f32; 2], bins: usize) -> Vec<f32> {
    let ratio = (700.0 + high) / (700.0 + low);
    let hertz = |step: usize| (700.0 + low) * ratio.powf(step as f32 / (count - 1) as f32) - 700.0;
    (0..count).map(|step| hertz(step) * 2.0 * (bins - 1) as f32 / SAMPLE_RATE as f32).collect()
}

/// A filter over consecutive bins.
pub(crate) struct Triangle {
    pub first: usize,
    pub weights: Vec<f32>,
}

impl Triangle {
    /// It is 1 at `centre`. A side may have no width.
    pub fn new(low: f32, centre: f32, high: f32) -> Self {
        let height = |bin: f32| match bin {
            _ if bin < centre => (bin - low) / (centre - low),
            _ if bin > centre => (high - bin) / (high - centre),
            _ => 1.0,
        };
        let first = low.ceil() as usize;
        Self { first, weights: (first..=high as usize).map(|bin| height(bin as f32)).collect() }
    }

    pub fn bank(count: usize, hertz: [f32; 2], bins: usize) -> Vec<Self> {
        mel_places(count + 2, hertz, bins)
            .windows(3)
            .map(|edges| Self::new(edges[0], edges[1], edges[2]))
            .collect()
    }

    pub fn apply(&self, bins: &[f32]) -> f32 {
        dot(&bins[self.first..], &self.weights)
    }
}

/// The first `count` rows of the orthonormal cosine transform of `bands` values.
pub(crate) fn cosines(count: usize, bands: usize) -> Vec<Vec<f32>> {
    let row = |order: usize| {
        let scale = (if order == 0 { 1.0 } else { 2.0 } / bands as f32).sqrt();
        (0..bands)
            .map(|band| scale * (PI * order as f32 * (band as f32 + 0.5) / bands as f32).cos())
            .collect()
    };
    (0..count).map(row).collect()
}
