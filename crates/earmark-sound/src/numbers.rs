//! Sums over runs of numbers.

pub(crate) use earmark_audio::vector::{dot, squared_distance, unit};

pub(crate) fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

pub(crate) fn deviation(values: &[f32]) -> f32 {
    let middle = mean(values);
    (values.iter().map(|value| (value - middle).powi(2)).sum::<f32>() / values.len().max(1) as f32).sqrt()
}

/// The mean of the values within `reach` of each one.
pub(crate) fn smoothed(values: &[f32], reach: usize) -> Vec<f32> {
    let sums = values.iter().scan(0.0, |sum, &value| {
        *sum += f64::from(value);
        Some(*sum)
    });
    let sums: Vec<f64> = [0.0].into_iter().chain(sums).collect();
    let near = |at: usize| (at.saturating_sub(reach), values.len().min(at + reach + 1));
    (0..values.len())
        .map(near)
        .map(|(from, to)| (sums[to] - sums[from]) as f32 / (to - from) as f32)
        .collect()
}
