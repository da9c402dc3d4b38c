//! Hears passages whole. Left alone, Whisper skips speech, loops, and writes text over music; so
//! what its tokens do not account for is heard again, and what it invents is dropped.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::HOP;
use earmark_lattice::Slot;

use super::decoder::Memory;
use super::encoder::FRAME;
use super::timing::Gaze;
use super::writing::Writing;
use super::{LanguageChoice, Whisper};

/// How many times a passage, or a part of it, is heard at most.
const MOST_ROUNDS: usize = 3;

/// Up to 30 s of audio that has been through the encoder.
pub struct Passage {
    samples: Vec<f32>,
    memory: Memory,
    choice: LanguageChoice,
}

/// One token.
#[derive(Clone, Debug, PartialEq)]
pub struct Spoken {
    /// The samples of its passage in which it was spoken. Tokens are in order, and none is empty.
    pub samples: Range<usize>,
    /// The token and its rivals. It has no span yet.
    pub slot: Slot,
}

/// What was heard in a [`Passage`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hearing {
    /// The language that it was written in.
    pub language: Arc<str>,
    /// None, if nobody speaks.
    pub tokens: Vec<Spoken>,
    /// Samples that seem to be speech, and that no try made out.
    pub lost: Vec<Range<usize>>,
}

impl Whisper {
    /// Runs the encoder on up to 30 s of 16 kHz `samples`, which are not empty. This is most of the work.
    pub fn encode(&self, samples: &[f32], choice: LanguageChoice) -> Passage {
        Passage { samples: samples.to_vec(), memory: self.remember(samples), choice }
    }

    /// Decodes `passages` together, which is faster than one by one and gives the same.
    pub fn hear(&self, passages: Vec<Passage>) -> Vec<Hearing> {
        let (audio, mut windows): (Vec<_>, Vec<_>) =
            passages.into_iter().map(|it| (it.samples, (it.memory, it.choice))).unzip();
        let mut hearings = vec![Hearing::default(); audio.len()];
        // For each window, its passage and its samples there.
        let mut places: Vec<_> = audio.iter().map(|samples| 0..samples.len()).enumerate().collect();
        for round in 1..=MOST_ROUNDS {
            let mut again = Vec::new();
            for ((passage, samples), writing) in places.into_iter().zip(self.write(windows.into_iter())) {
                let hearing = &mut hearings[passage];
                hearing.language = writing.language.clone();
                let (is_speech, was_stopped) = (writing.is_plainly_speech(), writing.was_stopped);
                let (tokens, mut gaps) = place(writing, &samples);
                let has_failed = is_speech && (was_stopped || tokens.is_empty());
                if tokens.is_empty() {
                    gaps = if is_speech { halves(&samples) } else { Vec::new() };
                }
                hearing.tokens.extend(tokens);
                match round {
                    MOST_ROUNDS => hearing.lost.extend(gaps.into_iter().filter(|_| has_failed)),
                    _ => again.extend(gaps.into_iter().map(|gap| (passage, gap))),
                }
            }
            let encode = |(passage, gap): &(usize, Range<usize>)| {
                (
                    self.remember(&audio[*passage][gap.clone()]),
                    LanguageChoice::Fixed(hearings[*passage].language.clone()),
                )
            };
            (windows, places) = (again.iter().map(encode).collect(), again);
        }
        hearings.iter_mut().for_each(|hearing| put_in_order(&mut hearing.tokens));
        hearings
    }
}

/// The tokens of `writing`, which is of `samples`, that were really heard; and the gaps between them.
fn place(mut writing: Writing, samples: &Range<usize>) -> (Vec<Spoken>, Vec<Range<usize>>) {
    let frames = samples.len().div_ceil(FRAME);
    let mut peaks = Gaze { steps: &writing.attention, runs: &writing.memory.runs, frames }.peaks();
    let are_heard = writing.are_heard(&peaks);
    keep(&mut peaks, &are_heard);
    keep(&mut writing.slots, &are_heard);
    keep(&mut writing.attention, &are_heard);
    if peaks.is_empty() {
        return Default::default();
    }
    let gaze = Gaze { steps: &writing.attention, runs: &writing.memory.runs, frames };
    let gaps = gaze.gaps(&peaks);
    let at = |frames: Range<usize>| {
        samples.start + frames.start * FRAME..samples.end.min(samples.start + frames.end * FRAME)
    };
    let spoken = |(frames, slot)| Spoken { samples: at(frames), slot };
    (
        gaze.align(&gaps).into_iter().zip(writing.slots).map(spoken).collect(),
        gaps.into_iter().map(at).collect(),
    )
}

/// Drops the `items` whose verdict is false.
fn keep<T>(items: &mut Vec<T>, verdicts: &[bool]) {
    let mut verdicts = verdicts.iter();
    items.retain(|_| verdicts.next() != Some(&false));
}

/// What defeats the decoder whole may not in parts.
fn halves(samples: &Range<usize>) -> Vec<Range<usize>> {
    let middle = samples.start + (samples.len() / 2).next_multiple_of(FRAME);
    if samples.len() < 200 * FRAME { Vec::new() } else { vec![samples.start..middle, middle..samples.end] }
}

/// Sorts the tokens of all rounds, and gives each at least 10 ms of its own.
fn put_in_order(tokens: &mut [Spoken]) {
    tokens.sort_by_key(|token| token.samples.start);
    let mut next = usize::MAX;
    for Spoken { samples, .. } in tokens.iter_mut().rev() {
        samples.start = samples.start.min(next.saturating_sub(HOP));
        samples.end = samples.end.min(next);
        next = samples.start;
    }
    let mut taken = 0;
    for Spoken { samples, .. } in tokens {
        samples.start = samples.start.max(taken);
        samples.end = samples.end.max(samples.start + HOP);
        taken = samples.end;
    }
}
