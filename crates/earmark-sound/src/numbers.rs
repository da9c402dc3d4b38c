//! Sums over runs of numbers.

/// The sum of `term` over pairs, in lanes so that it vectorises.
#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let count = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest), mut lanes) =
        (a[..count].as_chunks::<8>(), b[..count].as_chunks::<8>(), [0.0; 8]);
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| lanes[lane] += term(a[lane], b[lane]));
    }
    lanes.into_iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

#[inline]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline]
pub(crate) fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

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

/// `values` at length 1, unless they are zero.
pub(crate) fn unit(values: &[f32]) -> Vec<f32> {
    let length = dot(values, values).sqrt() + 1e-6;
    values.iter().map(|value| value / length).collect()
}
