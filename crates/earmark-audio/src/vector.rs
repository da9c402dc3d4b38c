//! Sums over two vectors, of features or of meanings.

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

/// Their inner product.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

/// The square of the distance between them.
#[inline]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `vector` at length 1, unless it is next to zero.
pub fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(1e-6);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}
