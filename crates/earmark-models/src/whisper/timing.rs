//! When each token was spoken, and what no token accounts for, from where the decoder looked as it wrote.

use std::ops::Range;

use crate::layers::vectorised;

/// Frames that a median filter takes in.
const SMOOTHING: usize = 7;
/// With no token for this many frames, something may have been skipped. Pauses are already cut.
pub(super) const SHORTEST_GAP: usize = 90;
/// A token's sound may reach this many frames before and after where attention to it peaks.
const REACH: [usize; 2] = [10, 20];

/// Where the decoder looked most as it wrote a token.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub frame: usize,
    /// The share of its attention that went near there.
    pub focus: f32,
}

/// For each step of decoding and each alignment head, its attention to each row of the audio. The
/// last step is the one that wrote no text.
pub(super) struct Gaze<'a> {
    pub steps: &'a [Vec<Vec<f32>>],
    /// The frames of each row.
    pub runs: &'a [Range<usize>],
    /// How many frames are not padding.
    pub frames: usize,
}

impl Gaze<'_> {
    /// One head's attention, frame by frame, summing to 1.
    fn spread(&self, shares: &[f32]) -> Vec<f32> {
        let each =
            |(run, share): (&Range<usize>, &f32)| std::iter::repeat_n(share / run.len() as f32, run.len());
        let mut spread: Vec<f32> = self.runs.iter().zip(shares).flat_map(each).take(self.frames).collect();
        let factor = spread.iter().sum::<f32>().max(1e-20).recip();
        spread.iter_mut().for_each(|share| *share *= factor);
        spread
    }

    /// One for each token.
    pub fn peaks(&self) -> Vec<Peak> {
        let peak = |heads: &Vec<Vec<f32>>| {
            let mut mean = vec![0.0; self.frames];
            for shares in heads {
                mean.iter_mut()
                    .zip(self.spread(shares))
                    .for_each(|(sum, share)| *sum += share / heads.len() as f32);
            }
            let near = mean.windows(SMOOTHING.min(self.frames)).map(|near| near.iter().sum::<f32>());
            let (first, focus) = near.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            Peak { frame: (first + SMOOTHING / 2).min(self.frames - 1), focus }
        };
        self.steps[..self.steps.len() - 1].iter().map(peak).collect()
    }

    /// The long stretches of frames that are far from all `peaks`.
    pub fn gaps(&self, peaks: &[Peak]) -> Vec<Range<usize>> {
        let mut heard: Vec<_> =
            peaks.iter().map(|peak| peak.frame.saturating_sub(REACH[0])..peak.frame + REACH[1]).collect();
        heard.extend([0..0, self.frames..self.frames]);
        heard.sort_by_key(|near| (near.start, near.end));
        heard
            .windows(2)
            .map(|pair| pair[0].end..pair[1].start)
            .filter(|gap| gap.len() >= SHORTEST_GAP)
            .collect()
    }

    /// The frames of each token, which keep clear of `gaps`. Tokens that were rushed have none.
    pub fn align(&self, peaks: &[Peak], gaps: &[Range<usize>]) -> Vec<Range<usize>> {
        let kept: Vec<usize> =
            (0..self.frames).filter(|frame| !gaps.iter().any(|gap| gap.contains(frame))).collect();
        let starts = cheapest_path(&self.affinities(), &kept);
        let frames = |pair: &[usize]| {
            let longest = kept[pair[0]..pair[1]].chunk_by(|a, b| a + 1 == *b).max_by_key(|run| run.len());
            longest.map_or(kept[pair[0]]..kept[pair[0]], |run| run[0]..run[0] + run.len())
        };
        // The path must give any lull to some token, which does not make it that token's sound.
        let near = |(frames, peak): (Range<usize>, &Peak)| match frames.end + REACH[0] > peak.frame
            && peak.frame >= frames.start
        {
            true => {
                frames.start.max(peak.frame.saturating_sub(REACH[0] + SMOOTHING / 2))
                    ..frames.end.min(peak.frame + REACH[1])
            }
            false => frames,
        };
        starts.windows(2).map(frames).zip(peaks).map(near).collect()
    }

    /// `[steps][frames]`: each head's attention in deviations from that frame's usual, smoothed and summed.
    fn affinities(&self) -> Vec<Vec<f32>> {
        let (mut sums, count) = (vec![vec![0.0; self.frames]; self.steps.len()], self.steps.len() as f32);
        for head in 0..self.steps[0].len() {
            let rows: Vec<_> = self.steps.iter().map(|heads| self.spread(&heads[head])).collect();
            let mut moments = vec![(0.0, 0.0); self.frames];
            for row in &rows {
                for ((mean, square), share) in moments.iter_mut().zip(row) {
                    (*mean, *square) = (*mean + share / count, *square + (share * share).max(1e-30) / count);
                }
            }
            moments
                .iter_mut()
                .for_each(|(mean, square)| *square = (*square - *mean * *mean).max(1e-24).sqrt().recip());
            for (mut row, sums) in rows.into_iter().zip(&mut sums) {
                row.iter_mut()
                    .zip(&moments)
                    .for_each(|(share, (mean, factor))| *share = (*share - mean) * factor);
                add_medians(&row, sums);
            }
        }
        sums
    }
}

/// Adds to each of `sums` the median of the `values` around it, with the ends reflected.
fn add_medians(values: &[f32], sums: &mut [f32]) {
    let (reach, last) = (SMOOTHING / 2, values.len() - 1);
    let before = (1..=reach).rev().map(|at| &values[at.min(last)]);
    let after = (1..=reach).map(|at| &values[last.saturating_sub(at)]);
    let padded: Vec<f32> = before.chain(values).chain(after).copied().collect();
    vectorised(
        #[inline(always)]
        || {
            for (sum, near) in sums.iter_mut().zip(padded.array_windows::<SMOOTHING>()) {
                // Half a bubble sort, which has no branches.
                let mut near = *near;
                for pass in 0..=reach {
                    for at in 0..SMOOTHING - 1 - pass {
                        (near[at], near[at + 1]) = (near[at].min(near[at + 1]), near[at].max(near[at + 1]));
                    }
                }
                *sum += near[reach];
            }
        },
    );
}

/// Dynamic time warping: for each row, the place in `frames` where the path of most affinity enters it.
fn cheapest_path(affinities: &[Vec<f32>], frames: &[usize]) -> Vec<usize> {
    // For each cell, how many rows and frames back its best path comes from.
    let mut moves = Vec::with_capacity(affinities.len() * frames.len());
    let (mut totals, mut corner) = (vec![f32::MIN; frames.len()], 0.0);
    for row in affinities {
        let (mut diagonal, mut left) = (std::mem::replace(&mut corner, f32::MIN), f32::MIN);
        for (above, &frame) in totals.iter_mut().zip(frames) {
            let (best, step) = match () {
                () if diagonal >= *above && diagonal >= left => (diagonal, [1u8, 1]),
                () if *above > left => (*above, [1, 0]),
                () => (left, [0, 1]),
            };
            left = best + row[frame];
            diagonal = std::mem::replace(above, left);
            moves.push(step);
        }
    }
    let (mut starts, mut row, mut place) =
        (vec![0; affinities.len()], affinities.len() - 1, frames.len() - 1);
    while row > 0 {
        starts[row] = place;
        let [rows, places] = moves[row * frames.len() + place].map(usize::from);
        (row, place) = (row - rows, place.saturating_sub(places));
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_placed_where_the_decoder_looked_and_a_skip_is_a_gap() {
        let looked = [0..20, 20..50, 300..330, 330..350, 350..400];
        let step = |frames: &Range<usize>| {
            vec![(0..400).map(|at| if frames.contains(&at) { 1.0 } else { 1e-4 }).collect()]
        };
        let (steps, runs): (Vec<_>, Vec<_>) =
            (looked.iter().map(step).collect(), (0..400).map(|at| at..at + 1).collect());
        let gaze = Gaze { steps: &steps, runs: &runs, frames: 400 };
        let gaps = gaze.gaps(&gaze.peaks());
        assert!(matches!(&gaps[..], [gap] if gap.start < 80 && gap.end > 280), "{gaps:?}");
        for (found, expected) in gaze.align(&gaze.peaks(), &gaps).iter().zip(&looked) {
            assert!(
                found.start < expected.end && expected.start < found.end && found.len() < 40,
                "{found:?} for {expected:?}"
            );
        }
    }
}
