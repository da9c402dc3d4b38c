//! Log-mel features, as each family of recognisers was trained on.

use std::f64::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::SAMPLE_RATE;

/// Samples from one feature frame to the next: 10 ms.
pub const HOP: usize = 160;
const WINDOW: usize = 400;

/// Computes normalised log-mel features for Parakeet.
pub struct ParakeetMel(Filterbank);

impl ParakeetMel {
    const FFT_SIZE: usize = 512;
    const PRE_EMPHASIS: f32 = 0.97;
    const LOG_GUARD: f32 = 1.0 / (1 << 24) as f32;

    /// A front end with `bands` Slaney mel bands from 0 to 8 kHz.
    pub fn new(bands: usize) -> Self {
        Self(Filterbank::new(Self::FFT_SIZE, WINDOW - 1, bands))
    }

    /// `[samples / HOP, bands]`, row-major. Each band has mean 0 and deviation 1 over the window.
    pub fn features(&self, samples: &[f32]) -> Vec<f32> {
        let mut padded = vec![0.0; samples.len() + Self::FFT_SIZE];
        let mut previous = 0.0;
        for (out, &sample) in padded[Self::FFT_SIZE / 2..].iter_mut().zip(samples) {
            *out = sample - Self::PRE_EMPHASIS * previous;
            previous = sample;
        }
        let mut features = self.0.powers(&padded, samples.len() / HOP);
        features.iter_mut().for_each(|power| *power = (*power + Self::LOG_GUARD).ln());
        standardise_columns(&mut features, self.0.bands.len());
        features
    }
}

/// Computes log-mel features for Whisper.
pub struct WhisperMel(Filterbank);

impl WhisperMel {
    /// Powers of ten below the loudest value at which all others stop.
    const RANGE: f32 = 8.0;

    /// A front end with `bands` Slaney mel bands from 0 to 8 kHz.
    pub fn new(bands: usize) -> Self {
        Self(Filterbank::new(WINDOW, WINDOW, bands))
    }

    /// `[frames, bands]`, row-major, of `samples` and the silence after them.
    pub fn features(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let reflection = (1..=WINDOW / 2).rev().map(|at| samples.get(at).copied().unwrap_or(0.0));
        let mut padded: Vec<f32> = reflection.chain(samples.iter().copied()).collect();
        padded.resize(frames * HOP + WINDOW, 0.0);
        let mut features = self.0.powers(&padded, frames);
        features.iter_mut().for_each(|power| *power = power.max(1e-10).log10());
        let floor = features.iter().copied().fold(f32::MIN, f32::max) - Self::RANGE;
        features.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        features
    }
}

struct Filterbank {
    fft: Arc<dyn RealToComplex<f32>>,
    /// A Hann window, centred in as many zeros as the FFT has points.
    taper: Vec<f32>,
    bands: Vec<Band>,
}

/// A triangular filter over consecutive FFT bins.
struct Band {
    first_bin: usize,
    weights: Vec<f32>,
}

impl Filterbank {
    /// The Hann window's `period` makes it symmetric or periodic.
    fn new(fft_size: usize, period: usize, bands: usize) -> Self {
        let mut taper = vec![0.0; fft_size];
        for (n, weight) in taper[(fft_size - WINDOW) / 2..].iter_mut().take(WINDOW).enumerate() {
            *weight = (0.5 - 0.5 * (TAU * n as f64 / period as f64).cos()) as f32;
        }
        let fft = RealFftPlanner::new().plan_fft_forward(fft_size);
        Self { fft, taper, bands: slaney_bands(bands, fft_size) }
    }

    /// The power in each band of the first `frames` frames, row-major.
    fn powers(&self, padded: &[f32], frames: usize) -> Vec<f32> {
        let (mut tapered, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        let mut powers = Vec::with_capacity(frames * self.bands.len());
        for frame in padded.windows(self.taper.len()).step_by(HOP).take(frames) {
            for ((out, sample), weight) in tapered.iter_mut().zip(frame).zip(&self.taper) {
                *out = sample * weight;
            }
            self.fft
                .process_with_scratch(&mut tapered, &mut spectrum, &mut scratch)
                .expect("sizes are the plan's");
            powers.extend(self.bands.iter().map(|band| {
                let bins = spectrum[band.first_bin..].iter().zip(&band.weights);
                bins.map(|(bin, weight)| bin.norm_sqr() * weight).sum::<f32>()
            }));
        }
        powers
    }
}

fn standardise_columns(matrix: &mut [f32], width: usize) {
    let rows = (matrix.len() / width) as f64;
    for column in 0..width {
        let values = || matrix.iter().skip(column).step_by(width).map(|&value| f64::from(value));
        let mean = values().sum::<f64>() / rows;
        let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / (rows - 1.0).max(1.0);
        let scale = 1.0 / (variance.sqrt() + 1e-5);
        for value in matrix.iter_mut().skip(column).step_by(width) {
            *value = ((f64::from(*value) - mean) * scale) as f32;
        }
    }
}

/// Triangles of equal area on Slaney's scale, which is linear to 1 kHz (15 mels) and logarithmic above.
fn slaney_bands(count: usize, fft_size: usize) -> Vec<Band> {
    let log_step = 6.4f64.ln() / 27.0;
    let hertz =
        |mel: f64| if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * log_step).exp() };
    let top_mel = 15.0 + (f64::from(SAMPLE_RATE) / 2000.0).ln() / log_step;
    let edges: Vec<f64> =
        (0..count + 2).map(|edge| hertz(top_mel * edge as f64 / (count + 1) as f64)).collect();
    let bin_width = f64::from(SAMPLE_RATE) / fft_size as f64;
    let band = |edges: &[f64]| {
        let (low, centre, high) = (edges[0], edges[1], edges[2]);
        let first_bin = (low / bin_width).ceil() as usize;
        let weights = (first_bin..=(high / bin_width) as usize).map(|bin| {
            let frequency = bin as f64 * bin_width;
            let height = ((frequency - low) / (centre - low)).min((high - frequency) / (high - centre));
            (height * 2.0 / (high - low)) as f32
        });
        Band { first_bin, weights: weights.collect() }
    };
    edges.windows(3).map(band).collect()
}
