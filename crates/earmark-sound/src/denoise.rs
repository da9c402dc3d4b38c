//! The two-stage mel-warped Wiener filter of ETSI ES 202 212, adapted to 16 kHz. The standard's filter
//! is for 8 kHz. Here frames last as long. The standard feeds a recogniser, and gains only 1 to 3 dB as a waveform, so
//! three things differ: the bands and taps resolve a voice's harmonics, a band's gain is that of its
//! strongest bins, and the gain that is applied is Wiener's for powers.

use std::f32::consts::TAU;

use crate::numbers::dot;
use crate::spectrum::{Analyser, Triangle, hann, mel_places};

/// In samples. A stage holds four shifts, analyses `WINDOW` of them from `WINDOW_START`, and filters the second.
const SHIFT: usize = 160;
const WINDOW: usize = 400;
const WINDOW_START: usize = 120;
const BINS: usize = 129;
const BANDS: usize = 64;
/// On each side of the middle one.
const TAPS: usize = 120;
/// Each stage is two shifts late.
const DELAY: usize = 4 * SHIFT;
/// The standard's thresholds are for 16-bit samples.
const SCALE: f32 = 32768.0;
const LEAST_NOISE: f32 = 4.54e-5;
/// −22 dB.
const LEAST_RATIO: f32 = 0.079_432_82;
/// In frames. Speech never goes so long without a lull, so the noise has risen. The standard would not follow it.
const LONGEST_RUN: u32 = 200;
const BETA: f32 = 0.98;

/// Reduces steady noise in a stream. It gives as many samples as it takes, each in its place.
pub struct Denoiser {
    analyser: Analyser,
    bands: Vec<Triangle>,
    /// What each band's gain adds to each tap from the middle out: the mel IDCT, under the taps' window.
    responses: Vec<Vec<f32>>,
    stages: [Stage; 2],
    detector: Detector,
    factor: Factor,
    /// Frames so far that were not digital silence, from which nothing is learnt.
    frames: u32,
    pending: Vec<f32>,
    /// The last input and output of the filter that takes off any offset.
    offset: (f32, f32),
    /// Samples still to be dropped from the front, and still to be given.
    lead: usize,
    owed: usize,
}

struct Stage {
    buffer: [f32; 4 * SHIFT],
    previous: [f32; BINS],
    /// Magnitudes: of the noise, and of the last frame without it.
    noise: [f32; BINS],
    clean: [f32; BINS],
}

/// Tells frames of speech by their energy.
#[derive(Default)]
struct Detector {
    mean: f32,
    run: u32,
    hangover: u32,
    /// The least energy in the run of speech in hand.
    least: f32,
}

/// How much of the second stage's filter is used: more in noise than in speech.
struct Factor {
    energies: [f32; 3],
    low: f32,
    alpha: f32,
}

/// Follows `value` at first as a running mean, and later only while it is less than `within` above.
fn track(tracked: &mut f32, value: f32, frame: u32, within: f32, falling: f32) {
    *tracked += (value - *tracked)
        * match value - *tracked {
            _ if frame < 10 => 1.0 / frame as f32,
            ..0.0 => falling,
            above if above < within => 0.01,
            _ => 0.0,
        };
}

impl Detector {
    fn is_speech(&mut self, samples: &[f32], frame: u32) -> bool {
        let energy = 0.5 + 16.0 * (1.0 + dot(samples, samples) / 128.0).log2();
        track(&mut self.mean, energy, frame, 20.0, 0.03);
        self.mean = self.mean.max(80.0);
        if frame >= 5 && energy - self.mean > 15.0 {
            (self.least, self.run) =
                (if self.run == 0 { energy } else { self.least.min(energy) }, self.run + 1);
            if self.run == LONGEST_RUN {
                (self.mean, self.run) = (self.least + 6.0, 0);
            }
            return true;
        }
        self.hangover = if std::mem::take(&mut self.run) > 4 { 15 } else { self.hangover.saturating_sub(1) };
        self.hangover > 0
    }
}

impl Factor {
    fn update(&mut self, clean: f32, noise: f32, frame: u32) -> f32 {
        self.energies = [self.energies[1], self.energies[2], clean];
        let ratio = 20.0 / 3.0
            * self.energies.iter().map(|energy| energy / noise).product::<f32>().clamp(1e-5, 1e30).log10();
        track(&mut self.low, ratio, frame, 10.0, 0.05);
        if clean > 100.0 {
            self.alpha = (self.alpha + if ratio < self.low + 3.5 { 0.15 } else { -0.3 }).clamp(0.1, 0.8);
        }
        self.alpha
    }
}

impl Stage {
    /// Takes a shift, and returns the frame's powers, and their means with the last frame's.
    fn take(&mut self, samples: &[f32], analyser: &mut Analyser) -> [[f32; BINS]; 2] {
        self.buffer.copy_within(SHIFT.., 0);
        self.buffer[3 * SHIFT..].copy_from_slice(samples);
        let fine = analyser.powers(&self.buffer[WINDOW_START..][..WINDOW]);
        let powers = std::array::from_fn(|bin| {
            (fine[2 * bin] + fine.get(2 * bin + 1).unwrap_or(&fine[2 * bin])) / 2.0
        });
        let previous = std::mem::replace(&mut self.previous, powers);
        [powers, std::array::from_fn(|bin| (powers[bin] + previous[bin]) / 2.0)]
    }

    fn gains(&mut self, [powers, means]: &[[f32; BINS]; 2]) -> [f32; BINS] {
        std::array::from_fn(|bin| {
            let (magnitude, noise) = (means[bin].sqrt(), self.noise[bin]);
            let prior = (BETA * self.clean[bin] + (1.0 - BETA) * (magnitude - noise).max(0.0)) / noise;
            let ratio = (prior / (1.0 + prior) * magnitude / noise).max(LEAST_RATIO);
            self.clean[bin] = ratio / (1.0 + ratio) * powers[bin].sqrt();
            (ratio * ratio / (0.5 + ratio * ratio)).max(LEAST_RATIO)
        })
    }
}

impl Default for Denoiser {
    fn default() -> Self {
        let mut centres: Vec<_> =
            mel_places(BANDS, [0.0, 8000.0], BINS).into_iter().map(f32::round).collect();
        centres.dedup();
        let around = |values: &[f32], band: usize| {
            [values[band.saturating_sub(1)], values[band], values[(band + 1).min(values.len() - 1)]]
        };
        let triangle = |band| {
            let [low, centre, high] = around(&centres, band);
            let mut triangle = Triangle::new(low, centre, high);
            let total: f32 = triangle.weights.iter().sum();
            triangle.weights.iter_mut().for_each(|weight| *weight /= total);
            triangle
        };
        let bands: Vec<_> = (0..centres.len()).map(triangle).collect();
        // The standard sums one cosine for each band. With this many taps that would alias, so each is summed over its band.
        let (taper, last) = (hann(2 * TAPS + 1), (BINS - 1) as f32);
        let response = |band: usize| {
            let [low, centre, high] = around(&centres, band);
            let Triangle { first, weights } = Triangle::new(low, centre, high);
            let tap = |(tap, taper): (usize, &f32)| {
                let term = |(bin, weight): (usize, &f32)| {
                    let share = if bin == 0 || bin == BINS - 1 { 0.5 } else { 1.0 };
                    share * weight * (TAU * (tap as f32 - TAPS as f32) * bin as f32 / (2.0 * last)).cos()
                        / last
                };
                taper * (first..).zip(&weights).map(term).sum::<f32>()
            };
            taper.iter().enumerate().skip(TAPS).map(tap).collect()
        };
        let stage = || Stage {
            buffer: [0.0; 4 * SHIFT],
            previous: [0.0; BINS],
            noise: [LEAST_NOISE; BINS],
            clean: [0.0; BINS],
        };
        Self {
            analyser: Analyser::new(WINDOW),
            responses: (0..bands.len()).map(response).collect(),
            bands,
            stages: [stage(), stage()],
            detector: Detector::default(),
            factor: Factor { energies: [0.0; 3], low: 0.0, alpha: 0.8 },
            frames: 0,
            pending: Vec::new(),
            offset: (0.0, 0.0),
            lead: DELAY,
            owed: 0,
        }
    }
}

impl Denoiser {
    /// Takes more samples, or none at the end, and returns those that are ready: all but the last 50 ms.
    pub fn push(&mut self, samples: Option<&[f32]>) -> Vec<f32> {
        self.owed += samples.map_or(0, <[f32]>::len);
        let (mut pending, mut cleaned) = (std::mem::take(&mut self.pending), Vec::new());
        pending.extend(samples.unwrap_or(&[0.0; DELAY + SHIFT]).iter().map(|sample| sample * SCALE));
        for shift in pending.as_chunks::<SHIFT>().0 {
            for sample in self.filter(shift) {
                // The floor keeps silence from decaying into slow subnormals.
                let output = sample - self.offset.0 + (1.0 - 1.0 / 2048.0) * self.offset.1;
                self.offset = (sample, if output.abs() < 1e-6 { 0.0 } else { output });
                cleaned.push(self.offset.1 / SCALE);
            }
        }
        self.pending = pending.split_off(pending.len() / SHIFT * SHIFT);
        let early = self.lead.min(cleaned.len());
        cleaned.drain(..early);
        cleaned.truncate(self.owed);
        (self.lead, self.owed) = (self.lead - early, self.owed - cleaned.len());
        cleaned
    }

    fn filter(&mut self, shift: &[f32]) -> [f32; SHIFT] {
        let spectra = self.stages[0].take(shift, &mut self.analyser);
        let first = &mut self.stages[0];
        let is_sound = first.buffer.chunks(SHIFT).all(|shift| shift.iter().any(|sample| sample.abs() > 1e-3));
        self.frames += u32::from(is_sound);
        let frame = self.frames.max(1);
        if is_sound && !self.detector.is_speech(&first.buffer[SHIFT..2 * SHIFT], frame) {
            let rate = (1.0 / frame as f32).max(0.01);
            first
                .noise
                .iter_mut()
                .zip(spectra[1])
                .for_each(|(noise, mean)| *noise = (*noise + rate * (mean.sqrt() - *noise)).max(LEAST_NOISE));
        }
        let gains = first.gains(&spectra);
        let once = self.apply(0, &gains, &spectra[0], 1.0);

        let [first, second] = &mut self.stages;
        let spectra = second.take(&once, &mut self.analyser);
        for (noise, mean) in second.noise.iter_mut().zip(spectra[1]).filter(|_| is_sound) {
            let power = *noise * *noise;
            let growth = 0.9 + 0.1 * mean / (mean + power) * (1.0 + 1.0 / (1.0 + 0.1 * mean / power));
            *noise = if frame < 11 { power + (mean - power) / frame as f32 } else { power * growth }
                .sqrt()
                .max(LEAST_NOISE);
        }
        let gains = second.gains(&spectra);
        let share = self.factor.update(first.clean.iter().sum(), second.noise.iter().sum(), frame);
        self.apply(1, &gains, &spectra[0], share)
    }

    /// Filters a stage's second shift by `share` of `gains`, warped to mels.
    fn apply(&self, stage: usize, gains: &[f32], powers: &[f32], share: f32) -> [f32; SHIFT] {
        let (mut taps, buffer) = ([0.0; TAPS + 1], &self.stages[stage].buffer);
        let passed: [f32; BINS] = std::array::from_fn(|bin| gains[bin] * powers[bin]);
        for (band, response) in self.bands.iter().zip(&self.responses) {
            let gain = 1.0 - share + share * (band.apply(&passed) + 1e-6) / (band.apply(powers) + 1e-6);
            taps.iter_mut().zip(response).for_each(|(tap, part)| *tap += gain * part);
        }
        // The middle tap is met from both sides.
        taps[0] /= 2.0;
        let mut filtered = [0.0; SHIFT];
        for (first, out) in (SHIFT..).step_by(32).zip(filtered.as_chunks_mut::<32>().0) {
            let mut sums = [0.0; 32];
            for (step, tap) in taps.iter().enumerate() {
                let (before, after) = (&buffer[first - step..][..32], &buffer[first + step..][..32]);
                (0..32).for_each(|at| sums[at] += tap * (before[at] + after[at]));
            }
            *out = sums;
        }
        filtered
    }
}
