//! A support vector machine with a Gaussian kernel, fitted by coordinate descent in the dual.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::numbers::{deviation, mean, squared_distance};

/// Over the mean squared difference of standardised features.
const GAMMA: f32 = 0.4;
const TOLERANCE: f32 = 0.05;
const MOST_PASSES: usize = 60;

#[derive(Serialize, Deserialize)]
pub(super) struct Svm {
    /// The mean and deviation of each feature that it uses.
    scales: Vec<(f32, f32)>,
    /// Standardised, each with its signed multiplier.
    vectors: Vec<(Vec<f32>, f32)>,
}

/// The constant stands in for a bias.
fn kernel(a: &[f32], b: &[f32]) -> f32 {
    (-GAMMA * squared_distance(a, b) / a.len() as f32).exp() + 0.1
}

impl Svm {
    /// Fits the first `width` features of `points`. A point's number is what an error on it costs, and its sign is its class.
    pub fn fit(points: &[(&[f32], f32)], width: usize) -> Self {
        let column = |at: usize| points.iter().map(|(features, _)| features[at]).collect::<Vec<_>>();
        let scales =
            (0..width).map(column).map(|values| (mean(&values), deviation(&values).max(1e-6))).collect();
        let mut svm = Self { scales, vectors: Vec::new() };
        let vectors: Vec<_> = points.iter().map(|(features, _)| svm.standardised(features)).collect();
        let (mut multipliers, mut margins) = (vec![0f32; points.len()], vec![0f32; points.len()]);
        let (mut order, mut rng) = (Vec::from_iter(0..points.len()), fastrand::Rng::with_seed(0));
        for _ in 0..MOST_PASSES {
            rng.shuffle(&mut order);
            let mut is_settled = true;
            for &at in &order {
                let cost = points[at].1;
                let wanted =
                    multipliers[at] + (cost.signum() - margins[at]) / kernel(&vectors[at], &vectors[at]);
                let step = wanted.clamp(cost.min(0.0), cost.max(0.0)) - multipliers[at];
                if step.abs() > TOLERANCE / 4.0 || (step != 0.0 && step == -multipliers[at]) {
                    is_settled &= step.abs() < TOLERANCE;
                    multipliers[at] += step;
                    let all = margins.par_iter_mut().zip(&vectors).with_min_len(2048);
                    all.for_each(|(margin, other)| *margin += step * kernel(&vectors[at], other));
                }
            }
            if is_settled {
                break;
            }
        }
        svm.vectors =
            vectors.into_iter().zip(multipliers).filter(|&(_, multiplier)| multiplier != 0.0).collect();
        svm
    }

    fn standardised(&self, features: &[f32]) -> Vec<f32> {
        features
            .iter()
            .zip(&self.scales)
            .map(|(value, (mean, deviation))| (value - mean) / deviation)
            .collect()
    }

    /// Positive for the positive class, and beyond ±1 where it is sure. It is 0 for what is unlike anything that it has seen.
    pub fn margin(&self, features: &[f32]) -> f32 {
        let point = self.standardised(features);
        self.vectors.iter().map(|(vector, multiplier)| multiplier * kernel(vector, &point)).sum()
    }
}
