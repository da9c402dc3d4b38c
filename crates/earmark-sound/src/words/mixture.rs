//! A mixture of Gaussians with diagonal covariances, and its training.

use serde::{Deserialize, Serialize};

use super::mfcc::Features;
use crate::numbers::squared_distance;

/// A variance is pulled towards the second of these, as if by so many frames. Features have variance 1.
const PRIOR: (f32, f32) = (12.0, 0.7);
const ROUNDS: usize = 6;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Mixture(Vec<Gaussian>);

#[derive(Clone, Serialize, Deserialize)]
struct Gaussian {
    /// One over each deviation, and the mean times that.
    scales: Vec<f32>,
    centre: Vec<f32>,
    /// The logarithm of its weight and of its height.
    constant: f32,
}

impl Gaussian {
    /// From `frames`, each with the share of it that is this one's.
    fn fit(frames: &[Features], shares: &[f32]) -> Self {
        let (count, mut sums) = (shares.iter().sum::<f32>().max(1e-3), [[0.0; 40]; 2]);
        for (frame, share) in frames.iter().zip(shares) {
            for (at, value) in frame.iter().enumerate() {
                (sums[0][at], sums[1][at]) =
                    (sums[0][at] + share * value, sums[1][at] + share * value * value);
            }
        }
        let scatter = |at: usize| (sums[1][at] - sums[0][at].powi(2) / count).max(0.0);
        let scale =
            |at| if at < 39 { ((count + PRIOR.0) / (scatter(at) + PRIOR.0 * PRIOR.1)).sqrt() } else { 1.0 };
        let scales: Vec<_> = (0..40).map(scale).collect();
        let constant =
            (count / frames.len().max(1) as f32).ln() + scales.iter().map(|scale| scale.ln()).sum::<f32>();
        Self { centre: (0..40).map(|at| scales[at] * sums[0][at] / count).collect(), scales, constant }
    }

    #[inline]
    fn log_likelihood(&self, frame: &Features) -> f32 {
        let scales = &self.scales[..40];
        let scaled: Features = std::array::from_fn(|at| frame[at] * scales[at]);
        self.constant - 0.5 * squared_distance(&scaled, &self.centre[..40])
    }
}

impl Mixture {
    /// By expectation-maximisation, doubling the Gaussians until there are `size` or more.
    pub fn fit(frames: &[Features], size: usize) -> Self {
        let mut mixture = Self(vec![Gaussian::fit(frames, &vec![1.0; frames.len()])]);
        let mut rng = fastrand::Rng::with_seed(frames.len() as u64);
        while mixture.0.len() < size {
            mixture.0.extend_from_within(..);
            mixture
                .0
                .iter_mut()
                .flat_map(|it| &mut it.centre[..39])
                .for_each(|centre| *centre += 0.4 * (rng.f32() - 0.5));
            for _ in 0..ROUNDS {
                let totals: Vec<_> = frames.iter().map(|frame| mixture.log_likelihood(frame)).collect();
                for gaussian in &mut mixture.0 {
                    let share = |(frame, total): (_, &f32)| {
                        (gaussian.log_likelihood(frame) - total).max(-40.0f32).exp()
                    };
                    *gaussian =
                        Gaussian::fit(frames, &frames.iter().zip(&totals).map(share).collect::<Vec<_>>());
                }
            }
        }
        mixture
    }

    /// Less a constant that all mixtures share.
    pub fn log_likelihood(&self, frame: &Features) -> f32 {
        let add = |sum: f32, next: f32| match (sum - next).abs() {
            apart if apart < 6.0 => sum.max(next) + (-apart).exp().ln_1p(),
            _ => sum.max(next),
        };
        self.0
            .iter()
            .map(|gaussian| gaussian.log_likelihood(frame))
            .reduce(add)
            .expect("a mixture is not empty")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_clusters_get_a_gaussian_each() {
        let mut rng = fastrand::Rng::with_seed(0);
        let frames: Vec<Features> = (0..400)
            .map(|at| std::array::from_fn(|_| rng.f32() - 0.5 + if at % 4 == 0 { 2.0 } else { -1.0 }))
            .collect();
        let mut means: Vec<_> =
            Mixture::fit(&frames, 2).0.iter().map(|it| it.centre[5] / it.scales[5]).collect();
        means.sort_by(f32::total_cmp);
        assert!((means[0] + 1.0).abs() < 0.1 && (means[1] - 2.0).abs() < 0.1, "{means:?}");
    }
}
