//! A whole-word HMM: states from left to right, each of which is kept or left with equal chance.

use std::ops::Range;

use super::mfcc::Features;
use super::mixture::Mixture;

/// No state can be skipped, so this is also how much faster than its examples a word may be said.
const FRAMES_PER_STATE: f32 = 1.5;
/// A path that has taken this many frames for each state is dropped.
const SLOWEST: usize = 6;
const ROUNDS: usize = 4;
/// A state gets a Gaussian for about this many examples, up to the second number.
const MIXTURES: (usize, usize) = (12, 4);
/// Added to each frame of a keyword's path, so that one that fits less well than garbage is not hurried through.
const BONUS: f32 = 1.5;

/// In nats. A path that has lost this much is dropped, which spares most states at most frames.
const BEAM: f32 = 60.0;

pub(super) struct Hmm(Vec<Mixture>);

/// The best path through a keyword that ends at some frame.
#[derive(Clone, Debug)]
pub(super) struct Path {
    pub frames: Range<usize>,
    /// Its log-likelihood less the filler's, for each frame.
    pub gain: f32,
}

impl Hmm {
    /// By Viterbi training, from an even division of each of `examples`.
    pub fn fit(examples: &[Vec<Features>]) -> Self {
        let count = ((super::median_length(examples) as f32 / FRAMES_PER_STATE) as usize).max(2);
        let even = |frames: &Vec<Features>| (0..frames.len()).map(|at| at * count / frames.len()).collect();
        let from = |alignments: &[Vec<usize>], size: usize| {
            let mut frames = vec![Vec::new(); count];
            examples
                .iter()
                .flatten()
                .zip(alignments.iter().flatten())
                .for_each(|(frame, &state)| frames[state].push(*frame));
            Self(frames.iter().map(|frames| Mixture::fit(frames, size)).collect())
        };
        let mut hmm = from(&examples.iter().map(even).collect::<Vec<_>>(), 1);
        for round in 1..=ROUNDS {
            let alignments: Vec<_> =
                examples.iter().map(|frames| hmm.align(frames).unwrap_or_else(|| even(frames))).collect();
            hmm = from(
                &alignments,
                if round < ROUNDS - 1 { 1 } else { (examples.len() / MIXTURES.0).min(MIXTURES.1) },
            );
        }
        hmm
    }

    /// The state of each of `frames` on the best path through all states, if there are frames enough.
    fn align(&self, frames: &[Features]) -> Option<Vec<usize>> {
        let (mut scores, mut entries) = (vec![f32::NEG_INFINITY; self.0.len()], Vec::new());
        for (at, frame) in frames.iter().enumerate() {
            let mut entered = vec![false; scores.len()];
            for state in (0..scores.len()).rev() {
                let from = state
                    .checked_sub(1)
                    .map_or(if at == 0 { 0.0 } else { f32::NEG_INFINITY }, |before| scores[before]);
                entered[state] = from > scores[state];
                scores[state] = from.max(scores[state]) + self.0[state].log_likelihood(frame);
            }
            entries.push(entered);
        }
        let mut state = Some(scores.len() - 1).filter(|&last| scores[last].is_finite())?;
        let back = |entered: &Vec<bool>| {
            let before = state.saturating_sub(usize::from(entered[state]));
            std::mem::replace(&mut state, before)
        };
        let mut states: Vec<_> = entries.iter().rev().map(back).collect();
        states.reverse();
        Some(states)
    }

    /// Decodes `frames` in a network with the filler, whose log-likelihoods are `filler`: the keyword may be
    /// entered from it at any frame. Returns the paths that gain more than `least`.
    pub fn paths(&self, frames: &[Features], filler: &[f32], least: f32) -> Vec<Path> {
        // For each state, the best path's gain so far, and its first frame.
        let (mut tokens, mut paths) = (vec![(f32::NEG_INFINITY, 0); self.0.len()], Vec::new());
        for (at, (frame, filler)) in frames.iter().zip(filler).enumerate() {
            for state in (0..tokens.len()).rev() {
                let from = state.checked_sub(1).map_or((0.0, at), |before| tokens[before]);
                let is_stale = at - tokens[state].1 > SLOWEST * (state + 3);
                let (gain, start) = if is_stale || from.0 > tokens[state].0 { from } else { tokens[state] };
                let step = if gain > -BEAM {
                    self.0[state].log_likelihood(frame) - filler + BONUS
                } else {
                    f32::NEG_INFINITY
                };
                tokens[state] = (gain + step, start);
            }
            let (gain, start) = tokens[tokens.len() - 1];
            let gain = gain / (at + 1 - start) as f32 - BONUS;
            paths.extend((gain > least).then_some(Path { frames: start..at + 1, gain }));
        }
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_learnt_and_found_at_another_pace() {
        let said = |lengths: [usize; 3]| -> Vec<Features> {
            [2.0, -2.0, 1.0]
                .into_iter()
                .zip(lengths)
                .flat_map(|(value, length)| vec![[value; 40]; length])
                .collect()
        };
        let hmm = Hmm::fit(&[said([2, 1, 2]), said([1, 3, 1]), said([2, 2, 2])]);
        assert_eq!(hmm.align(&said([1, 2, 3])), Some(vec![0, 1, 1, 2, 2, 2]));
        assert_eq!(hmm.align(&said([1, 1, 0])), None);
        let frames = [vec![[-5.0; 40]; 9], said([5, 4, 2]), vec![[-5.0; 40]; 9]].concat();
        let paths = hmm.paths(&frames, &[-20.0; 29], 0.0);
        assert_eq!(paths.iter().map(|path| path.frames.clone()).next_back(), Some(9..20));
    }
}
