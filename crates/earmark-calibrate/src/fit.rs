//! Fits a [`Scorer`] by minimising the log loss with Adam. The result depends only on the rows.

use earmark_spot::{Scorer, Unit};
use fastrand::Rng;

/// Small networks from different starts are averaged, which steadies the rare cases.
const NETWORKS: usize = 4;
const HIDDEN_UNITS: usize = 8;
/// Times the sum of squared weights, on standardised features, against the summed loss.
const WEIGHT_PENALTY: f32 = 5.0;
const STEPS: usize = 12_000;
const BATCH: usize = 256;
const LEARNING_RATE: f32 = 0.02;

pub struct Row {
    pub features: Vec<f32>,
    pub is_right: bool,
    /// How many examples it stands for.
    pub weight: f32,
}

pub fn fit(rows: &[Row]) -> Scorer {
    let width = rows.first().map_or(0, |row| row.features.len());
    let average = |value: &dyn Fn(&Row) -> f32| {
        rows.iter().map(|row| f64::from(value(row))).sum::<f64>() as f32 / rows.len() as f32
    };
    let means: Vec<f32> = (0..width).map(|at| average(&|row| row.features[at])).collect();
    let deviations: Vec<f32> = (0..width)
        .map(|at| average(&|row| (row.features[at] - means[at]).powi(2)).sqrt().max(0.05))
        .collect();
    let standardise = |row: &Row| {
        let features = (0..width).map(|at| (row.features[at] - means[at]) / deviations[at]).collect();
        Row { features, ..*row }
    };
    let standardised: Vec<Row> = rows.iter().map(standardise).collect();
    // The same sum, from features as they are.
    let restore = |unit: &Unit| {
        let weights: Vec<f32> =
            unit.weights.iter().zip(&deviations).map(|(weight, deviation)| weight / deviation).collect();
        Unit {
            bias: unit.bias - weights.iter().zip(&means).map(|(weight, mean)| weight * mean).sum::<f32>(),
            weights,
        }
    };

    let mut mean = zeroed(width, 0);
    for seed in 0..NETWORKS {
        let network = train(&standardised, width, &mut Rng::with_seed(seed as u64));
        let direct = restore(&network.direct);
        add(&mut mean.direct, direct.bias / NETWORKS as f32, &direct.weights, 1.0 / NETWORKS as f32);
        mean.hidden
            .extend(network.hidden.iter().map(|(factor, unit)| (factor / NETWORKS as f32, restore(unit))));
    }
    mean
}

/// `scorer` with its last features fixed at `values`, and so gone.
pub fn with_fixed(scorer: &Scorer, values: &[f32]) -> Scorer {
    let fixed = |Unit { bias, weights }: &Unit| {
        let (kept, gone) = weights.split_at(weights.len().saturating_sub(values.len()));
        Unit {
            bias: bias + gone.iter().zip(values).map(|(weight, value)| weight * value).sum::<f32>(),
            weights: kept.to_vec(),
        }
    };
    Scorer {
        direct: fixed(&scorer.direct),
        hidden: scorer.hidden.iter().map(|(factor, unit)| (*factor, fixed(unit))).collect(),
    }
}

fn zeroed(width: usize, hidden_units: usize) -> Scorer {
    let unit = Unit { bias: 0.0, weights: vec![0.0; width] };
    Scorer { hidden: vec![(0.0, unit.clone()); hidden_units], direct: unit }
}

fn add(unit: &mut Unit, bias: f32, weights: &[f32], factor: f32) {
    unit.bias += bias;
    unit.weights.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
}

/// Every parameter, and whether it is a weight rather than a bias.
fn parameters(scorer: &mut Scorer) -> impl Iterator<Item = (&mut f32, bool)> {
    let hidden = scorer.hidden.iter_mut().map(|(factor, unit)| (Some(factor), unit));
    hidden.chain([(None, &mut scorer.direct)]).flat_map(|(factor, unit)| {
        factor
            .into_iter()
            .chain(&mut unit.weights)
            .map(|weight| (weight, true))
            .chain([(&mut unit.bias, false)])
    })
}

fn train(rows: &[Row], width: usize, rng: &mut Rng) -> Scorer {
    let mut network = zeroed(width, HIDDEN_UNITS);
    parameters(&mut network).for_each(|(value, _)| *value = (rng.f32() - 0.5) * 0.4);
    let mut moments = vec![(0.0, 0.0); parameters(&mut network).count()];
    for step in 0..if rows.is_empty() { 0 } else { STEPS } {
        let mut gradient = zeroed(width, HIDDEN_UNITS);
        for _ in 0..BATCH {
            accumulate(&mut gradient, &network, &rows[rng.usize(..rows.len())]);
        }
        let rate = LEARNING_RATE * (1.0 - step as f32 / STEPS as f32) * (step as f32 / 200.0).min(1.0);
        let slopes = parameters(&mut gradient).zip(&mut moments);
        for ((value, is_weight), ((slope, _), (mean, square))) in parameters(&mut network).zip(slopes) {
            let penalty = if is_weight { 2.0 * WEIGHT_PENALTY * *value / rows.len() as f32 } else { 0.0 };
            let slope = *slope / BATCH as f32 + penalty;
            *mean = 0.9 * *mean + 0.1 * slope;
            *square = 0.999 * *square + 0.001 * slope * slope;
            *value -= rate * *mean / (f32::sqrt(*square) + 1e-8);
        }
    }
    network
}

fn accumulate(gradient: &mut Scorer, network: &Scorer, row: &Row) {
    let error = row.weight * (network.probability(&row.features) - f32::from(row.is_right));
    if error.abs() < 1e-5 {
        return;
    }
    add(&mut gradient.direct, error, &row.features, error);
    for ((factor_slope, slopes), (factor, unit)) in gradient.hidden.iter_mut().zip(&network.hidden) {
        let activation = unit.sum(&row.features).tanh();
        *factor_slope += error * activation;
        let inner = error * factor * (1.0 - activation * activation);
        add(slopes, inner, &row.features, inner);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_probability_is_recovered_though_its_features_interact() {
        let truth = |x: f32, y: f32| if (x > 10.0) == (y > 0.0) { 0.9 } else { 0.2 };
        let mut rng = Rng::with_seed(0);
        let mut row = |_| {
            let (x, y) = (if rng.bool() { 5.0 } else { 15.0 }, if rng.bool() { -1.0 } else { 1.0 });
            Row { features: vec![x, y], is_right: rng.f32() < truth(x, y), weight: 1.0 }
        };
        let scorer = fit(&(0..8000).map(&mut row).collect::<Vec<_>>());
        for (x, y) in [(5.0, -1.0), (5.0, 1.0), (15.0, -1.0), (15.0, 1.0)] {
            assert!((scorer.probability(&[x, y]) - truth(x, y)).abs() < 0.04, "at {x}, {y}");
        }
    }
}
