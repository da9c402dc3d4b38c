//! Stereo to mono, without cancelling channels that are in antiphase.

/// The phase is judged afresh for each 100 ms.
const CHUNK: usize = 1600;
/// The share of the energies that is remembered from one chunk to the next.
const MEMORY: f32 = 0.5;

#[derive(Default)]
pub(crate) struct Downmix {
    sum_energy: f32,
    difference_energy: f32,
    inverted: bool,
}

impl Downmix {
    pub fn mix(&mut self, stereo: &[[f32; 2]]) -> Vec<f32> {
        let mut mono = Vec::with_capacity(stereo.len());
        for chunk in stereo.chunks(CHUNK) {
            let energy = |sign| chunk.iter().map(|&pair| combine(pair, sign).powi(2)).sum::<f32>();
            self.sum_energy = self.sum_energy * MEMORY + energy(1.0);
            self.difference_energy = self.difference_energy * MEMORY + energy(-1.0);
            // Unrelated channels have equal energies; the margin keeps them from flipping about.
            let margin = if self.inverted { 1.0 } else { 3.0 };
            self.inverted = self.difference_energy > margin * self.sum_energy;
            let sign = if self.inverted { -1.0 } else { 1.0 };
            mono.extend(chunk.iter().map(|&pair| combine(pair, sign)));
        }
        mono
    }
}

/// Damaged float audio can hold any value, and one NaN would silence a whole window.
fn combine([left, right]: [f32; 2], sign: f32) -> f32 {
    let sample = (left + sign * right) / 2.0;
    if sample.abs() < 1e6 { sample } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_wiring_loses_the_signal() {
        let tone = || (0..8000).map(|n| (n as f32 * 0.1).sin());
        for (left, right, gain) in [(1.0, 1.0, 1.0), (1.0, -1.0, 1.0), (1.0, 0.0, 0.5), (0.0, 1.0, 0.5)] {
            let stereo: Vec<_> = tone().map(|x| [x * left, x * right]).collect();
            let expected: Vec<_> = tone().map(|x| x * gain).collect();
            assert!(Downmix::default().mix(&stereo) == expected, "left {left}, right {right}");
        }
    }

    #[test]
    fn values_that_are_not_audio_become_silence() {
        assert_eq!(
            Downmix::default().mix(&[[f32::NAN, 0.0], [f32::INFINITY, 0.0], [0.5, 0.5]]),
            [0.0, 0.0, 0.5]
        );
    }
}
