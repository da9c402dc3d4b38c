//! The outline of a recording's sound, for drawing.

use earmark_audio::{Span, Time};
use serde::{Deserialize, Serialize};

/// Samples for each peak: 40 ms, which shows where words part.
const STEP: usize = 640;

/// The peak of each 40 ms, as 255 times the square root of its share of full scale. That takes 90 kB an hour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waveform(Vec<u8>);

impl Waveform {
    /// Takes `samples`, the first of which falls at `start`.
    pub fn add(&mut self, start: Time, samples: &[f32]) {
        let start = start.samples() as usize;
        let (head, rest) = samples.split_at((STEP - start % STEP).min(samples.len()));
        self.0.resize(self.0.len().max((start + samples.len()).div_ceil(STEP)), 0);
        for (peak, step) in self.0[start / STEP..].iter_mut().zip([head].into_iter().chain(rest.chunks(STEP)))
        {
            // The bits of a magnitude sort as it does, and their maximum vectorises.
            let highest = f32::from_bits(step.iter().map(|sample| sample.abs().to_bits()).max().unwrap_or(0));
            *peak = (*peak).max((highest.sqrt() * 255.0) as u8);
        }
    }

    /// The peaks of `count` equal parts of `span`.
    pub fn peaks(&self, span: Span, count: usize) -> Vec<u8> {
        let step_at = |part: usize| {
            let offset = u128::from(span.length().samples()) * part as u128 / count as u128;
            ((span.start.samples() + offset as u64) / STEP as u64) as usize
        };
        let peak = |part| {
            let steps = self.0.get(step_at(part)..).unwrap_or_default();
            steps.iter().take((step_at(part + 1) - step_at(part)).max(1)).copied().max().unwrap_or(0)
        };
        (0..count).map(peak).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_click_is_drawn_where_it_is_however_the_audio_is_divided() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut audio, click) = (vec![0.0; 64_000], rng.usize(..64_000));
            audio[click] = -0.25;
            let (mut waveform, mut done) = (Waveform::default(), 0);
            while done < audio.len() {
                let end = audio.len().min(done + rng.usize(..3000));
                waveform.add(Time::from_samples(done as u64), &audio[done..end]);
                done = end;
            }
            let mut expected = [0; 20];
            expected[click / 6400] = 127;
            assert_eq!(
                waveform.peaks(Span::new(Time::ZERO, Time::from_millis(8000)), 20),
                expected,
                "seed {seed}"
            );
        }
    }
}
