//! Dense vectors.

pub(crate) use earmark_audio::vector::{dot, unit};

pub(crate) fn add(sums: &mut [f32], factor: f32, vector: &[f32]) {
    sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// The way from `centre` to `vector`, at length 1.
pub(crate) fn direction(centre: &[f32], vector: &[f32]) -> Vec<f32> {
    unit(vector.iter().zip(centre).map(|(value, centre)| value - centre).collect())
}

pub(crate) fn mean(vectors: &[Vec<f32>]) -> Vec<f32> {
    let mut sums = vec![0.0; vectors.first().map_or(0, Vec::len)];
    vectors.iter().for_each(|vector| add(&mut sums, 1.0 / vectors.len() as f32, vector));
    sums
}

/// Probabilities in proportion to `exp(sharpness · margin)`.
pub(crate) fn softmax(margins: &[f32], sharpness: f32) -> Vec<f32> {
    let top = margins.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<_> = margins.iter().map(|margin| ((margin - top) * sharpness).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.iter().map(|odds| odds / total).collect()
}
