//! One head's keys and values, laid out for a decoder, which asks one query at a time.
//!
//! Every step reads them all, so their size is its cost: those of the audio are kept in int8.

use rten_tensor::Matrix;

use super::attention::exponentiate;
use super::vectorised;

/// The width of a head, in every size of Whisper.
pub(crate) const HEAD: usize = 64;
pub(crate) type Lane<T = f32> = [T; HEAD];

pub(crate) struct Bank<T> {
    /// For each `HEAD` positions, a row for each channel.
    keys: Vec<Lane<T>>,
    /// A row for each position.
    values: Vec<Lane<T>>,
    /// For each channel, what a stored key and a stored value are multiplied by.
    scales: [Lane; 2],
}

impl<T: Copy + Default + Into<f32>> Bank<T> {
    pub fn new() -> Self {
        Self { keys: Vec::new(), values: Vec::new(), scales: [[1.0; HEAD]; 2] }
    }

    pub fn push(&mut self, key: Lane<T>, value: Lane<T>) {
        let position = self.values.len();
        self.keys.resize((position + 1).next_multiple_of(HEAD), [T::default(); HEAD]);
        let tile = &mut self.keys[position - position % HEAD..];
        tile.iter_mut().zip(key).for_each(|(row, part)| row[position % HEAD] = part);
        self.values.push(value);
    }

    /// The head's output, and the share of it that each position gave. `log_weights` may be empty.
    pub fn attend(&self, query: &Lane, log_weights: &[f32]) -> (Lane, Vec<f32>) {
        let query: Lane = std::array::from_fn(|at| query[at] * self.scales[0][at] / (HEAD as f32).sqrt());
        let mut shares = Vec::with_capacity(self.keys.len());
        self.keys.chunks(HEAD).for_each(|tile| shares.extend(weighted_sum(tile, &query)));
        shares.truncate(self.values.len());
        shares.iter_mut().zip(log_weights).for_each(|(score, log_weight)| *score += log_weight);
        let factor = exponentiate(&mut shares).recip();
        shares.iter_mut().for_each(|share| *share *= factor);
        let sum = weighted_sum(&self.values, &shares);
        (std::array::from_fn(|at| sum[at] * self.scales[1][at]), shares)
    }
}

impl Bank<i8> {
    /// From `[positions, HEAD]` keys and values.
    pub fn quantised(keys: Matrix, values: Matrix) -> Self {
        let (keys, values) = (keys.to_slice(), values.to_slice());
        let (keys, values) = (keys.as_chunks::<HEAD>().0, values.as_chunks::<HEAD>().0);
        vectorised(
            #[inline(always)]
            || {
                // Softmax does not notice what all keys share, so each channel's range is centred.
                let (key_range, value_range) = (range_of(keys), range_of(values));
                let centres = key_range.map(|(low, high)| (low + high) / 2.0);
                let reaches = [
                    key_range.map(|(low, high)| (high - low) / 2.0),
                    value_range.map(|(low, high)| high.max(-low)),
                ];
                let mut bank = Self {
                    scales: reaches.map(|lane| lane.map(|reach| reach.max(1e-20) / 127.0)),
                    ..Self::new()
                };
                let inverses = bank.scales.map(|lane| lane.map(f32::recip));
                for (key, value) in keys.iter().zip(values) {
                    bank.push(
                        rounded(key, &centres, &inverses[0]),
                        rounded(value, &[0.0; HEAD], &inverses[1]),
                    );
                }
                bank
            },
        )
    }
}

#[inline(always)]
fn range_of(rows: &[Lane]) -> Lane<(f32, f32)> {
    let (mut low, mut high) = ([f32::MAX; HEAD], [f32::MIN; HEAD]);
    for row in rows {
        for at in 0..HEAD {
            (low[at], high[at]) = (low[at].min(row[at]), high[at].max(row[at]));
        }
    }
    std::array::from_fn(|at| (low[at], high[at]))
}

#[inline(always)]
fn rounded(row: &Lane, centres: &Lane, inverses: &Lane) -> Lane<i8> {
    let mut bytes = [0; HEAD];
    for at in 0..HEAD {
        bytes[at] = ((row[at] - centres[at]) * inverses[at] + super::linear::ROUNDER).to_bits() as i8;
    }
    bytes
}

fn weighted_sum<T: Copy + Into<f32>>(rows: &[Lane<T>], weights: &[f32]) -> Lane {
    vectorised(
        #[inline(always)]
        || {
            let mut sum = [0.0; HEAD];
            for (row, weight) in rows.iter().zip(weights) {
                for at in 0..HEAD {
                    sum[at] += weight * row[at].into();
                }
            }
            sum
        },
    )
}
