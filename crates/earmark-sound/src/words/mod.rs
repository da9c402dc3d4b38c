//! Finds a word from spoken examples alone: a whole-word HMM against garbage and silence, a confidence
//! from the N best hypotheses, and verification by DTW.

mod background;
mod dtw;
mod examples;
mod hmm;
mod mfcc;
mod mixture;

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{HOP, Length, Span, Time};
use rayon::prelude::*;

use crate::numbers::mean;
pub use background::Background;
pub use dtw::Combining;
pub use examples::{trim, unlike_the_rest};
use hmm::{Hmm, Path};
use mfcc::Features;

/// Of the keyword, and of what is not it.
const MOST_REFERENCES: usize = 40;
const N_BEST: usize = 3;
/// In frames: what is decoded at a time, and what is heard beyond it on each side.
const STRETCH: usize = 6000;
const OVERLAP: usize = 900;
/// In nats for each frame. A path that fits this much worse than the filler is no detection.
const LEAST_GAIN: f32 = -2.0;

/// Examples are learnt as they are, and as longer and shorter throats would say them.
const WARPS: [f32; 5] = [1.0, 0.86, 0.93, 1.07, 1.14];
const BEST_VERIFICATION: f32 = 0.6;

/// How the N best hypotheses, with likelihoods L₁ to Lₙ for each frame, give a confidence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confidence {
    /// L₁ / ΣL, as log odds.
    #[default]
    Ratio,
    /// L₁ − mean(L), of their logarithms.
    Difference,
}

/// How words are matched. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MatchOptions {
    /// The HMM's measure.
    pub confidence: Confidence,
    /// How DTW verifies, if it does.
    pub verification: Option<Combining>,
    /// The lowest score that makes a detection.
    pub min_score: f32,
}

impl Default for MatchOptions {
    fn default() -> Self {
        Self { confidence: Confidence::default(), verification: Some(Combining::default()), min_score: 0.35 }
    }
}

impl MatchOptions {
    /// The weights of a constant, of the confidence times its seconds, and of DTW's measure in a score's log odds.
    /// They are rounded from fits like those that `tools/spoken_figures.py` prints.
    fn weights(self) -> [f32; 3] {
        let [constant, confidence, verification] = match self.verification {
            None => [-2.1, 1.0, 0.0],
            Some(Combining::Minimum) => [-2.3, 0.8, 3.6],
            Some(Combining::Mean | Combining::TrimmedMean) => [-2.4, 0.9, 3.6],
        };
        [
            constant,
            confidence * if self.confidence == Confidence::Difference { 1.5 } else { 1.0 },
            verification,
        ]
    }
}

/// A word, learnt from examples.
pub struct WordModel {
    hmm: Hmm,
    references: Vec<Vec<Features>>,
    /// What is not the word, in the same voices, so that a strange voice is far from both alike.
    others: Vec<Vec<Features>>,
}

fn median_length(examples: &[Vec<Features>]) -> usize {
    let mut lengths: Vec<_> = examples.iter().map(Vec::len).collect();
    *lengths.select_nth_unstable(examples.len() / 2).1
}

impl WordModel {
    /// Trains on one or more [trimmed](trim) `examples`. DTW's references are spread evenly among them.
    pub fn train(examples: &[Vec<f32>]) -> Self {
        let warped =
            |warp| examples.iter().map(move |samples| Background::built_in().warped_features(samples, warp));
        let (voices, count): (Vec<_>, _) =
            (WARPS.into_iter().flat_map(warped).collect(), examples.len().min(MOST_REFERENCES));
        let references: Vec<_> = (0..count).map(|at| voices[at * examples.len() / count].clone()).collect();
        let garbled = |(at, frames): (usize, &Vec<Features>)| {
            let (front, back) = frames.split_at((1 + at % 2) * frames.len() / 3);
            [back, front].concat()
        };
        Self {
            hmm: Hmm::fit(&voices),
            others: references.iter().enumerate().map(garbled).collect(),
            references,
        }
    }
}

/// A place where a word was probably spoken.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The word's place among the models.
    pub word: usize,
    /// When.
    pub span: Span,
    /// Roughly, the probability that it is right.
    pub score: f32,
    /// See [`Confidence`].
    pub confidence: f32,
    /// The logarithm of its distance from what is not the word over its distance from the examples, if it was verified.
    pub verification: Option<f32>,
}

/// Finds words in an unbroken run of audio, a minute at a time.
pub struct WordSpotter {
    words: Arc<[WordModel]>,
    options: MatchOptions,
    held: Vec<f32>,
    start: Time,
    /// Held frames that the last stretch answered for.
    lead: usize,
}

impl WordSpotter {
    /// A spotter whose first sample falls at `start`.
    pub fn new(words: Arc<[WordModel]>, options: MatchOptions, start: Time) -> Self {
        Self { words, options, held: Vec::new(), start, lead: 0 }
    }

    /// Takes more samples, or none at the end, and returns the detections that are settled, in order.
    pub fn push(&mut self, samples: Option<&[f32]>) -> Vec<Detection> {
        self.held.extend_from_slice(samples.unwrap_or_default());
        let mut found = Vec::new();
        while self.held.len() > (self.lead + STRETCH + OVERLAP) * HOP {
            let end = self.lead + STRETCH;
            found.extend(self.search(&self.held[..(end + OVERLAP) * HOP], self.lead..end));
            self.held.drain(..(end - OVERLAP) * HOP);
            (self.start, self.lead) = (self.time_of(end - OVERLAP), OVERLAP);
        }
        if samples.is_none() {
            let rest = std::mem::take(&mut self.held);
            found.extend(self.search(&rest, self.lead..usize::MAX));
        }
        found
    }

    fn time_of(&self, frame: usize) -> Time {
        self.start + Length::from_samples((frame * HOP) as u64)
    }

    /// The detections in `samples` that end within the frames `ours`.
    fn search(&self, samples: &[f32], ours: Range<usize>) -> Vec<Detection> {
        let background = Background::built_in();
        let frames = background.features(samples);
        let models: Vec<_> = background.garbage.iter().chain([&background.silence]).collect();
        let rivals: Vec<Vec<f32>> = models
            .iter()
            .map(|model| frames.par_iter().map(|frame| model.log_likelihood(frame)).collect())
            .collect();
        let filler: Vec<_> = (0..frames.len())
            .map(|at| rivals.iter().map(|rival| rival[at]).fold(f32::MIN, f32::max))
            .collect();
        let stretch = Stretch { frames: &frames, rivals: &rivals, filler: &filler, options: self.options };
        let of_word = |(word, model): (usize, &WordModel)| {
            let paths = best_apart(model.hmm.paths(&frames, &filler, LEAST_GAIN));
            let detect = |path: &Path| {
                let (score, confidence, verification) = stretch.judge(model, path)?;
                let span = Span::new(self.time_of(path.frames.start), self.time_of(path.frames.end + 1));
                Some(Detection { word, span, score, confidence, verification })
            };
            paths.iter().filter(|path| ours.contains(&path.frames.end)).filter_map(detect).collect::<Vec<_>>()
        };
        let mut found: Vec<_> = self.words.par_iter().enumerate().flat_map_iter(of_word).collect();
        found.sort_by_key(|detection| (detection.span.end, detection.word));
        found
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Of `paths` that overlap, the one that gains most in all.
fn best_apart(mut paths: Vec<Path>) -> Vec<Path> {
    let total = |path: &Path| (path.gain - LEAST_GAIN) * path.frames.len() as f32;
    paths.sort_by(|a, b| total(b).total_cmp(&total(a)));
    let mut kept: Vec<Path> = Vec::new();
    for path in paths {
        if kept.iter().all(|better| !overlap(&better.frames, &path.frames)) {
            kept.push(path);
        }
    }
    kept
}

struct Stretch<'a> {
    frames: &'a [Features],
    /// The log-likelihood of each frame under each garbage model, and then under silence.
    rivals: &'a [Vec<f32>],
    /// And under the best of those.
    filler: &'a [f32],
    options: MatchOptions,
}

impl Stretch<'_> {
    /// The score of `path`, its confidence and its verification, if it scores enough.
    fn judge(&self, model: &WordModel, path: &Path) -> Option<(f32, f32, Option<f32>)> {
        let region = || path.frames.clone();
        let mut rivals: Vec<_> = self.rivals.iter().map(|rival| mean(&rival[region()])).collect();
        rivals.sort_by(|a, b| b.total_cmp(a));
        let confidence = confidence(
            self.options.confidence,
            mean(&self.filler[region()]) + path.gain,
            &rivals[..N_BEST - 1],
        );
        let [constant, of_confidence, of_verification] = self.options.weights();
        let score = |verification: f32| {
            1.0 / (1.0
                + (-constant
                    - of_confidence * confidence * path.frames.len() as f32 / 100.0
                    - of_verification * verification)
                    .exp())
        };
        // No verification is better than this, so most paths need none.
        if score(BEST_VERIFICATION) < self.options.min_score {
            return None;
        }
        let verification = self
            .options
            .verification
            .map(|combining| self.verify(model, path, combining).min(BEST_VERIFICATION));
        Some((score(verification.unwrap_or(0.0)), confidence, verification))
            .filter(|(score, ..)| *score >= self.options.min_score)
    }

    fn verify(&self, model: &WordModel, path: &Path, combining: Combining) -> f32 {
        let distance = |references: &[Vec<Features>]| {
            combining
                .of(references
                    .iter()
                    .map(|reference| dtw::distance(self.frames, path.frames.clone(), reference))
                    .collect())
                .max(1e-3)
        };
        (distance(&model.others) / distance(&model.references)).ln()
    }
}

/// From the log-likelihoods of the keyword and of the next best hypotheses.
fn confidence(measure: Confidence, keyword: f32, rivals: &[f32]) -> f32 {
    match measure {
        Confidence::Ratio => {
            -rivals.iter().map(|rival| (rival - keyword).min(30.0).exp()).sum::<f32>().max(1e-13).ln()
        }
        Confidence::Difference => {
            keyword - (keyword + rivals.iter().sum::<f32>()) / (1 + rivals.len()) as f32
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn confidences_follow_the_papers_formulas() {
        let [best, second, third] = [0.6f32, 0.3, 0.1].map(f32::ln);
        let odds = confidence(Confidence::Ratio, best, &[second, third]).exp();
        assert!((odds / (1.0 + odds) - 0.6).abs() < 1e-5);
        assert_eq!(confidence(Confidence::Difference, -1.0, &[-3.0, -8.0]), 3.0);
    }
}
