//! Gives each second its class, in the light of its neighbours, and says which can be skipped.

use std::collections::VecDeque;

use earmark_audio::{Length, SAMPLE_RATE, Span, Time};

use super::measurer::{Measured, Measurer};
use super::{ClassModel, SoundClass, Survey};

/// Seconds on each side that bear on a class.
const REACH: usize = 5;
/// No second's margin counts for more.
const SUREST: f32 = 1.5;
/// What a change of class costs, in margins.
const CHANGE: f32 = 2.5;
/// In dB of full scale. What is not speech is silence below this.
const QUIET: f32 = -55.0;
/// A second is surely not speech if its neighbourhood's margin is below the first of these, and its own below the second.
const SURE: [f32; 2] = [-2.0, 0.5];
/// Seconds in a row that must be so. The first and last are heard all the same, unless the audio ends there.
const SHORTEST_RUN: usize = 5;

/// A second of audio, or less at the end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Second {
    /// When.
    pub span: Span,
    /// What it is.
    pub class: SoundClass,
    /// Whether it is music or noise, and surely holds no speech.
    pub is_skippable: bool,
    /// Its audio.
    pub samples: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Judged {
    /// For speech, and for music against noise.
    margins: [f32; 2],
    level: f32,
    is_blank: bool,
}

/// Sorts an unbroken run of audio into [`Second`]s, about ten seconds behind.
pub struct Sorter {
    model: ClassModel,
    measurer: Measurer,
    /// From the start of the next second to be given.
    held: VecDeque<f32>,
    start: Time,
    judged: Vec<Judged>,
    /// The place in `judged` of the next second.
    next: usize,
    has_ended: bool,
}

impl Sorter {
    /// A sorter whose first sample falls at `start`. That of a recording, or its first after a gap.
    pub fn new(model: &ClassModel, start: Time, survey: &mut Survey) -> Self {
        survey.repeats.resume_at(start);
        let (held, judged) = Default::default();
        Self {
            model: model.clone(),
            measurer: Measurer::new(),
            held,
            start,
            judged,
            next: 0,
            has_ended: false,
        }
    }

    /// Takes more samples, or none at the end, and returns the seconds that are settled. It adds to `survey`.
    pub fn push(&mut self, samples: Option<&[f32]>, survey: &mut Survey) -> Vec<Second> {
        let look = &mut |powers: &[f32]| survey.repeats.push(powers);
        let measured = match samples {
            Some(samples) => self.measurer.push(samples, look),
            None => self.measurer.end(look),
        };
        let position = self.start + Length::from_samples(self.held.len() as u64);
        survey.waveform.add(position, samples.unwrap_or_default());
        self.held.extend(samples.unwrap_or_default());
        self.has_ended = samples.is_none();
        self.judged.extend(measured.iter().map(|second| judge(&self.model, second)));
        let seconds: Vec<_> = std::iter::from_fn(|| self.pop()).collect();
        seconds.iter().for_each(|second| survey.add(second.span, second.class));
        seconds
    }

    fn pop(&mut self) -> Option<Second> {
        let (at, horizon) = (self.next, REACH + SHORTEST_RUN);
        if at + if self.has_ended { 0 } else { horizon } >= self.judged.len() {
            return None;
        }
        let (class, is_skippable) = self.verdict(at);
        let samples: Vec<_> = self.held.drain(..self.held.len().min(SAMPLE_RATE as usize)).collect();
        let span = Span::new(self.start, self.start + Length::of(&samples));
        let stale = (at + 1).saturating_sub(horizon + 1);
        self.judged.drain(..stale);
        (self.start, self.next) = (span.end, at + 1 - stale);
        Some(Second { span, class, is_skippable, samples })
    }

    /// The spans of the seconds that are measured but not settled, each with its class if it seems
    /// skippable. For a live stream, which cannot wait.
    pub fn forecast(&self) -> impl Iterator<Item = (Span, Option<SoundClass>)> {
        (0..).zip(self.next..self.judged.len()).map(|(step, at)| {
            let ([start, end], (class, is_skippable)) = (
                [step, step + 1].map(|step| self.start + Length::from_millis(1000 * step)),
                self.verdict(at),
            );
            (Span::new(start, end), is_skippable.then_some(class))
        })
    }

    /// The class of a second, and whether it can be skipped.
    fn verdict(&self, at: usize) -> (SoundClass, bool) {
        let class = match self.judged[at] {
            Judged { is_blank: false, .. } if self.in_context(at, 0) > 0.0 => SoundClass::Speech,
            Judged { level, .. } if level < QUIET && !self.is_pause(at) => SoundClass::Silence,
            Judged { level, .. } if level < QUIET => SoundClass::Speech,
            _ if self.in_context(at, 1) > 0.0 => SoundClass::Music,
            _ => SoundClass::Noise,
        };
        let is_sure = |&at: &usize| self.judged[at].margins[0] < SURE[1] && self.in_context(at, 0) < SURE[0];
        let before = (0..at).rev().take(SHORTEST_RUN - 1).take_while(is_sure).count();
        let after = (at..self.judged.len()).take(SHORTEST_RUN).take_while(is_sure).count();
        let is_inside = (before > 0 || at == 0) && (after > 1 || (after == 1 && at + 1 == self.judged.len()));
        let is_skippable = is_inside
            && before + after >= SHORTEST_RUN
            && matches!(class, SoundClass::Music | SoundClass::Noise);
        (class, is_skippable)
    }

    /// Whether a quiet second has speech just before it and just after.
    fn is_pause(&self, at: usize) -> bool {
        let is_speech =
            |at: usize| self.judged.get(at).is_some_and(|it| !it.is_blank) && self.in_context(at, 0) > 0.0;
        (1..=2).any(|step| at >= step && is_speech(at - step)) && (1..=2).any(|step| is_speech(at + step))
    }

    /// By how much the best labelling of the neighbourhood that says yes at `at` beats the best that says no.
    fn in_context(&self, at: usize, margin: usize) -> f32 {
        let pass = |carried: f32, second: &Judged| (carried + second.margins[margin]).clamp(-CHANGE, CHANGE);
        let before = self.judged[at.saturating_sub(REACH)..at].iter().fold(0.0, pass);
        before
            + self.judged[at].margins[margin]
            + self.judged[at + 1..].iter().take(REACH).rev().fold(0.0, pass)
    }
}

/// Silence is no evidence either way, or a word in the midst of it would be outvoted.
fn judge(model: &ClassModel, second: &Measured) -> Judged {
    let margin = |svm: &super::svm::Svm| {
        if second.is_blank() { 0.0 } else { svm.margin(&second.features).clamp(-SUREST, SUREST) }
    };
    let speech = margin(&model.speech);
    let margins = [
        if second.level < QUIET { speech.max(-0.2) } else { speech },
        if speech < SUREST { margin(&model.music) } else { 0.0 },
    ];
    Judged { margins, level: second.level, is_blank: second.is_blank() }
}
