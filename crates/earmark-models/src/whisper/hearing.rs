//! Hears passages whole. Left alone, Whisper skips speech, loops, and writes text over music; so
//! what its tokens do not account for is heard again, and what it invents is dropped.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::HOP;
use earmark_lattice::Slot;

use super::decoder::Memory;
use super::encoder::FRAME;
use super::timing::{Gaze, SHORTEST_GAP};
use super::writing::Writing;
use super::{LanguageChoice, Whisper};

/// How many times a passage, or a part of it, is heard at most.
const MOST_ROUNDS: usize = 3;

/// Up to 30 s of audio that has been through the encoder.
pub struct Encoded {
    samples: Vec<f32>,
    memory: Memory,
    choice: LanguageChoice,
    has_speech: bool,
}

/// One token.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedToken {
    /// The samples of its passage in which it was spoken. Tokens are in order, and none is empty.
    pub samples: Range<usize>,
    /// The token and its rivals. It has no span yet.
    pub slot: Slot,
}

/// What was heard in an [`Encoded`] passage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decoded {
    /// The language that it was written in.
    pub language: Arc<str>,
    /// None, if nobody speaks.
    pub tokens: Vec<TimedToken>,
    /// Samples that seem to be speech, and that no try made out.
    pub lost: Vec<Range<usize>>,
}

/// What one window of a round is of.
struct Place {
    passage: usize,
    samples: Range<usize>,
    /// Whether speech here would be lost if nothing came of it. A mere gap between words may be empty.
    has_failed: bool,
}

impl Whisper {
    /// Runs the encoder on up to 30 s of 16 kHz `samples`, which are not empty. This is most of the work.
    /// If a detector says that it `has_speech`, that counts for more than this model's own guess.
    pub fn encode(&self, samples: &[f32], choice: LanguageChoice, has_speech: bool) -> Encoded {
        Encoded { samples: samples.to_vec(), memory: self.remember(samples), choice, has_speech }
    }

    /// Decodes `passages` together, which is faster than one by one and gives the same.
    pub fn hear(&self, passages: Vec<Encoded>) -> Vec<Decoded> {
        let have_speech: Vec<_> = passages.iter().map(|passage| passage.has_speech).collect();
        let (audio, mut windows): (Vec<_>, Vec<_>) =
            passages.into_iter().map(|it| (it.samples, (it.memory, it.choice))).unzip();
        let mut hearings = vec![Decoded::default(); audio.len()];
        let whole = |(passage, samples): (usize, &Vec<f32>)| Place {
            passage,
            samples: 0..samples.len(),
            has_failed: true,
        };
        let mut places: Vec<_> = audio.iter().enumerate().map(whole).collect();
        for round in 1..=MOST_ROUNDS {
            let mut again = Vec::new();
            for (Place { passage, samples, has_failed }, writing) in
                places.into_iter().zip(self.write(windows.into_iter()))
            {
                let hearing = &mut hearings[passage];
                hearing.language = writing.language.clone();
                let is_speech = writing.is_plainly_speech() || (round == 1 && have_speech[passage]);
                let was_stopped = writing.was_stopped;
                let (tokens, mut gaps) = place(writing, &samples, is_speech);
                let has_failed = is_speech && (was_stopped || (has_failed && tokens.is_empty()));
                if tokens.is_empty() && is_speech {
                    gaps = halves(&samples);
                    let is_last_try = gaps.is_empty() && samples.len() >= SHORTEST_GAP * FRAME;
                    hearing.lost.extend((has_failed && is_last_try).then_some(samples));
                }
                hearing.tokens.extend(tokens);
                match round {
                    MOST_ROUNDS => hearing.lost.extend(gaps.into_iter().filter(|_| has_failed)),
                    _ => again.extend(gaps.into_iter().map(|samples| Place { passage, samples, has_failed })),
                }
            }
            let encode = |Place { passage, samples, .. }: &Place| {
                (
                    self.remember(&audio[*passage][samples.clone()]),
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
fn place(
    mut writing: Writing,
    samples: &Range<usize>,
    is_speech: bool,
) -> (Vec<TimedToken>, Vec<Range<usize>>) {
    let frames = samples.len().div_ceil(FRAME);
    let mut peaks = Gaze { steps: &writing.attention, runs: &writing.memory.runs, frames }.peaks();
    let are_heard = writing.are_heard(&peaks, is_speech);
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
    let spoken = |(frames, slot)| TimedToken { samples: at(frames), slot };
    (
        gaze.align(&peaks, &gaps).into_iter().zip(writing.slots).map(spoken).collect(),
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
fn put_in_order(tokens: &mut [TimedToken]) {
    tokens.sort_by_key(|token| token.samples.start);
    let mut next = usize::MAX;
    for TimedToken { samples, .. } in tokens.iter_mut().rev() {
        samples.start = samples.start.min(next.saturating_sub(HOP));
        samples.end = samples.end.min(next);
        next = samples.start;
    }
    let mut taken = 0;
    for TimedToken { samples, .. } in tokens {
        samples.start = samples.start.max(taken);
        samples.end = samples.end.max(samples.start + HOP);
        taken = samples.end;
    }
}
