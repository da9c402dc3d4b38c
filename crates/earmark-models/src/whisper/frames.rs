//! The encoder's rows. Each stands for a run of 20 ms frames, and counts as that many in attention.
//!
//! Whisper needs its whole 30 s, or it loops; but it does not need a row for every frame. A few rows
//! stand for the padding, and neighbours that have become alike are merged on the way up.

use std::ops::Range;

use crate::layers::vectorised;

pub(super) struct Frames {
    /// `[rows, width]`, row-major.
    pub hidden: Vec<f32>,
    /// For each row, in order.
    pub runs: Vec<Range<usize>>,
}

impl Frames {
    pub fn width(&self) -> usize {
        self.hidden.len() / self.runs.len()
    }

    pub fn log_weights(&self) -> Vec<f32> {
        self.runs.iter().map(|run| (run.len() as f32).ln()).collect()
    }

    /// Merges up to `count` pairs of the first `among` rows: those that lose least by it.
    pub fn merge(&mut self, count: usize, among: usize) {
        let (width, losses) = (self.width(), self.losses(among));
        let mut order: Vec<usize> = (0..losses.len()).collect();
        order.sort_by(|&a, &b| losses[a].total_cmp(&losses[b]));
        let (mut takes_next, mut left) = (vec![false; self.runs.len()], count);
        for row in order {
            if left > 0 && !takes_next[row.saturating_sub(1)] && !takes_next[row + 1] {
                (takes_next[row], left) = (true, left - 1);
            }
        }
        let (mut hidden, mut runs) = (Vec::with_capacity(self.hidden.len()), Vec::new());
        let mut rows = self.hidden.chunks(width).zip(&self.runs).zip(takes_next);
        while let Some(((ours, run), takes_next)) = rows.next() {
            let ((theirs, last), _) =
                takes_next.then(|| rows.next()).flatten().unwrap_or(((ours, run), false));
            let share = last.len() as f32 / (run.len() + last.len()) as f32;
            hidden.extend(ours.iter().zip(theirs).map(|(ours, theirs)| ours + share * (theirs - ours)));
            runs.push(run.start..last.end);
        }
        *self = Self { hidden, runs };
    }

    /// For each row and the next, Ward's cost of merging them. Each channel counts by its usual
    /// step, since a few are hundreds of times the others.
    fn losses(&self, among: usize) -> Vec<f32> {
        let width = self.width();
        let pairs = || {
            self.hidden.chunks(width).zip(self.hidden[width..].chunks(width)).take(among.saturating_sub(1))
        };
        vectorised(
            #[inline(always)]
            || {
                let mut factors = vec![1e-6; width];
                for (ours, theirs) in pairs() {
                    factors
                        .iter_mut()
                        .zip(ours.iter().zip(theirs))
                        .for_each(|(sum, (a, b))| *sum += (a - b).abs());
                }
                factors.iter_mut().for_each(|sum: &mut f32| *sum = among as f32 / *sum);
                let distances = pairs().map(|(ours, theirs)| {
                    ours.iter()
                        .zip(theirs)
                        .zip(&factors)
                        .map(|((a, b), factor)| ((a - b) * factor).powi(2))
                        .sum::<f32>()
                });
                let weights = self.runs.windows(2).map(|runs| {
                    (runs[0].len() * runs[1].len()) as f32 / (runs[0].len() + runs[1].len()) as f32
                });
                distances.zip(weights).map(|(distance, weight)| distance * weight).collect()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_alike_neighbours_merge_into_their_mean() {
        let runs = vec![0..1, 1..2, 2..5, 5..6, 6..7, 7..8];
        let mut frames = Frames { hidden: vec![9.0, 1.0, 1.4, 5.0, 7.0, 7.0], runs };
        frames.merge(1, 5);
        assert_eq!(
            (frames.hidden, frames.runs),
            (vec![9.0, 1.3, 5.0, 7.0, 7.0], vec![0..1, 1..5, 5..6, 6..7, 7..8])
        );
    }
}
