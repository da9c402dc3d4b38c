//! Leaves out feature frames of slow, clear speech where its sound hardly changes: long vowels, hiss, what remains of pauses.
//!
//! The model's work goes by its frames, and it hears a faster pace as well. Talk that is fast already, or in
//! noise, would lose words, so it is left whole. A change here is a root mean square over the bands, in deviations.

/// Neighbouring bands that are averaged, so that a voice's harmonics do not count as change.
const BANDS_AS_ONE: usize = 4;
/// A frame with this much change counts in full, and one with less in proportion, down to the least weight.
const FULL_CHANGE: f32 = 0.38;
const LEAST_WEIGHT: f32 = 0.6;
/// A window's median change, up to which it is hastened fully, and from which not at all.
const SLOW: f32 = 0.34;
const BRISK: f32 = 0.40;
/// In frames: 8 s. Less says too little of its pace.
const SHORTEST: usize = 800;

/// The places of the frames to keep, of row-major `[frames, bands]` standardised features.
pub(super) fn kept_frames(features: &[f32], bands: usize) -> Vec<usize> {
    let frames: Vec<_> = features.chunks(bands).collect();
    if frames.len() < SHORTEST {
        return (0..frames.len()).collect();
    }
    let change = |at: usize| {
        let [before, after] =
            [at.saturating_sub(1), (at + 1).min(frames.len() - 1)].map(|at| frames[at].chunks(BANDS_AS_ONE));
        let steps = before.zip(after).map(|(a, b)| (a.iter().sum::<f32>() - b.iter().sum::<f32>()).powi(2));
        (steps.sum::<f32>() / (bands * BANDS_AS_ONE) as f32).sqrt()
    };
    let changes: Vec<_> = (0..frames.len()).map(change).collect();
    let median = *changes.clone().select_nth_unstable_by(frames.len() / 2, f32::total_cmp).1;
    let (haste, mut owed) = (((BRISK - median) / (BRISK - SLOW)).clamp(0.0, 1.0), 0.5);
    let is_kept = |&at: &usize| {
        owed += 1.0 - haste * (1.0 - (changes[at] / FULL_CHANGE).clamp(LEAST_WEIGHT, 1.0));
        let is_due = owed >= 1.0;
        owed -= f32::from(is_due);
        is_due
    };
    (0..frames.len()).filter(is_kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_steady_frames_of_a_slow_window_go_and_never_two_in_a_row() {
        // Every band rises, by `steady` in seven frames of ten and by 1 in the others.
        let kept = |frames: usize, steady: f32| {
            let levels = (0..frames).scan(0.0, |level, at| {
                *level += if at % 10 < 7 { steady } else { 1.0 };
                Some([*level; 8])
            });
            kept_frames(&levels.flatten().collect::<Vec<_>>(), 8)
        };
        let slow = kept(1000, 0.0);
        assert!((740..780).contains(&slow.len()), "{}", slow.len());
        assert!(slow.windows(2).all(|pair| pair[1] - pair[0] <= 2));
        assert!((0..999).filter(|at| at % 10 >= 6).all(|at| slow.contains(&at)));
        assert_eq!([kept(1000, 0.25).len(), kept(700, 0.0).len(), kept(0, 0.0).len()], [1000, 700, 0]);
    }
}
