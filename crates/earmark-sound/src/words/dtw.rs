//! Dynamic time warping.

use std::ops::Range;

use super::mfcc::Features;
use crate::numbers::{mean, squared_distance};

/// A region is moved by up to this many frames each way.
const SHIFT: usize = 5;
/// A path keeps within this share of the reference's length from the diagonal.
const BAND: f32 = 0.15;

/// How the distances to many references become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Combining {
    /// The least.
    #[default]
    Minimum,
    /// Their mean.
    Mean,
    /// Their mean without the least and the greatest.
    TrimmedMean,
}

impl Combining {
    pub(super) fn of(self, mut distances: Vec<f32>) -> f32 {
        distances.sort_by(f32::total_cmp);
        match (self, &distances[..]) {
            (Self::Minimum, [least, ..]) => *least,
            (Self::TrimmedMean, [_, inner @ .., _]) if !inner.is_empty() => mean(inner),
            _ => mean(&distances),
        }
    }
}

/// The least distance from `reference` to `region` of `frames` at any shift: the mean square along the best path.
pub(super) fn distance(frames: &[Features], region: Range<usize>, reference: &[Features]) -> f32 {
    let (first, length, width) = (region.start.saturating_sub(SHIFT), region.len(), reference.len());
    let frames = &frames[first..frames.len().min(region.end + SHIFT)];
    let (shifts, reach) = (frames.len() - length, (BAND * width as f32) as usize + width.div_ceil(length));
    let band = |row: usize| {
        (row * width / length).saturating_sub(reach)..width.min((row + 1) * width / length + reach)
    };
    // Every shift reads the same costs, so they are worked out once.
    let mut costs = vec![0.0; frames.len() * width];
    for (at, (frame, costs)) in frames.iter().zip(costs.chunks_mut(width)).enumerate() {
        let columns = band(at.saturating_sub(shifts)).start..band(at.min(length - 1)).end;
        columns.for_each(|column| costs[column] = squared_distance(frame, &reference[column]));
    }
    // The shifts advance together, one to a lane. Column 0 is before the reference.
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let [mut above, mut row] = [(); 2].map(|()| vec![[f32::INFINITY; 12]; width + 1]);
    above[0] = [0.0; 12];
    for at in 0..length {
        row.fill([f32::INFINITY; 12]);
        for column in band(at) {
            let cost: [f32; 12] =
                std::array::from_fn(|shift| costs[(at + shift.min(shifts)) * width + column]);
            row[column + 1] = std::array::from_fn(|lane| {
                least(least(above[column + 1][lane], row[column][lane]), above[column][lane] + cost[lane])
                    + cost[lane]
            });
        }
        std::mem::swap(&mut above, &mut row);
    }
    above[width].into_iter().fold(f32::INFINITY, least) / (length + width) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(values: &[f32]) -> Vec<Features> {
        values.iter().map(|&value| std::array::from_fn(|at| if at == 0 { value } else { 0.0 })).collect()
    }

    #[test]
    fn warping_and_shifting_cost_nothing() {
        let reference = frames(&[1.0, 2.0, 2.0, 3.0]);
        assert_eq!(distance(&frames(&[1.0, 2.0, 3.0, 3.0]), 0..4, &reference), 0.0);
        assert_eq!(distance(&frames(&[9.0, 9.0, 9.0, 1.0, 2.0, 3.0, 9.0]), 0..3, &reference), 0.0);
        assert_eq!(distance(&frames(&[5.0]), 0..1, &frames(&[2.0, 4.0])), (2.0 * 9.0 + 1.0) / 3.0);
    }

    #[test]
    fn distances_combine_three_ways() {
        let ways = [Combining::Minimum, Combining::Mean, Combining::TrimmedMean];
        assert_eq!(ways.map(|way| way.of(vec![9.0, 1.0, 2.0, 4.0])), [1.0, 4.0, 3.0]);
    }
}
