//! A recording's audio on its way to whatever listens: sorted into classes, rid of what is surely not
//! speech, and denoised if that is asked for.

use std::collections::VecDeque;
use std::sync::Arc;

use earmark_audio::{Decoder, Length, Piece, Source, Span, Time};
use earmark_lattice::Coverage;
use earmark_sound::{ClassModel, Denoiser, Sorter, SoundClass, Survey};
use parking_lot::{Mutex, MutexGuard};

use crate::{Error, ErrorKind};

/// Skipped audio is reported at least this often.
const LONGEST_SKIP: Length = Length::from_millis(30_000);

/// What has been learnt of a recording's sound. Its reader adds to it, ahead of its results.
#[derive(Clone, Default)]
pub(crate) struct SharedSurvey(Arc<Mutex<Survey>>);

impl SharedSurvey {
    pub fn lock(&self) -> MutexGuard<'_, Survey> {
        self.0.lock()
    }
}

impl std::fmt::Debug for SharedSurvey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Survey")
    }
}

pub(crate) fn skipped_as(class: SoundClass) -> Coverage {
    if class == SoundClass::Music { Coverage::Music } else { Coverage::Noise }
}

/// Parts follow each other with no time between them.
pub(crate) enum Part {
    Samples(Vec<f32>),
    Unheard(Span, Coverage),
}

/// What is done to the audio.
#[derive(Clone, Default)]
pub(crate) struct Treatment {
    /// If set, it is sorted into classes, and this is added to.
    pub survey: Option<SharedSurvey>,
    /// Whether what the sorting is sure of is skipped.
    pub skips: bool,
    pub denoises: bool,
}

pub(crate) struct Stream {
    source: Source,
    decoder: Decoder,
    treatment: Treatment,
    /// For the unbroken run in hand.
    sorter: Option<Sorter>,
    denoiser: Option<Denoiser>,
    skipped: Option<(Span, Coverage)>,
    ready: VecDeque<Part>,
    position: Time,
    missing: Length,
    has_ended: bool,
}

impl Stream {
    pub fn new(source: &Source, decoder: Decoder, treatment: Treatment) -> Self {
        let (sorter, denoiser, skipped, ready, position, missing, has_ended) = Default::default();
        Self {
            source: source.clone(),
            decoder,
            treatment,
            sorter,
            denoiser,
            skipped,
            ready,
            position,
            missing,
            has_ended,
        }
    }

    /// After the last part: whether the source was whole.
    pub fn finish(self) -> Result<(), Error> {
        let kind = if self.position == Time::ZERO { ErrorKind::NotHeard } else { ErrorKind::PartlyHeard };
        self.decoder.finish().map_err(|error| {
            let is_interrupted = error.kind() == earmark_audio::ErrorKind::Interrupted;
            Error::new(kind, error).interrupted(is_interrupted)
        })?;
        if self.missing > Length::ZERO {
            let problem = format!(
                "damaged: {:.1} s of its audio is missing; the rest was heard",
                self.missing.seconds()
            );
            return Err(Error::new(kind, format!("{}: {problem}", self.source)));
        }
        Ok(())
    }

    /// Takes more of the run in hand, or none at its end.
    fn sort(&mut self, samples: Option<Vec<f32>>) {
        let Some(survey) = self.treatment.survey.clone() else { return self.pass(samples) };
        let mut survey = survey.lock();
        let sorter = self
            .sorter
            .get_or_insert_with(|| Sorter::new(&ClassModel::default(), self.position, &mut survey));
        for second in sorter.push(samples.as_deref(), &mut survey) {
            if !(second.is_skippable && self.treatment.skips) {
                self.pass(Some(second.samples));
                continue;
            }
            let coverage = skipped_as(second.class);
            match &mut self.skipped {
                Some((span, its)) if *its == coverage && span.length() < LONGEST_SKIP => {
                    span.end = second.span.end
                }
                _ => {
                    self.pass(None);
                    self.skipped = Some((second.span, coverage));
                }
            }
        }
        if samples.is_none() {
            self.sorter = None;
            self.pass(None);
        }
    }

    /// Gives out `samples`; or with none, all that has been held back.
    fn pass(&mut self, samples: Option<Vec<f32>>) {
        self.ready.extend(self.skipped.take().map(|(span, coverage)| Part::Unheard(span, coverage)));
        let samples = match samples {
            Some(samples) if self.treatment.denoises => {
                Some(self.denoiser.get_or_insert_default().push(Some(&samples)))
            }
            None => self.denoiser.take().map(|mut denoiser| denoiser.push(None)),
            samples => samples,
        };
        self.ready.extend(samples.map(Part::Samples));
    }
}

impl Iterator for Stream {
    type Item = Part;

    fn next(&mut self) -> Option<Part> {
        while self.ready.is_empty() && !self.has_ended {
            match self.decoder.next() {
                Some(Piece::Samples(samples)) => {
                    let length = Length::of(&samples);
                    self.sort(Some(samples));
                    self.position += length;
                }
                Some(Piece::Gap(length)) => {
                    self.sort(None);
                    // Sound that starts after the picture is late, not lost.
                    let coverage =
                        if self.position == Time::ZERO { Coverage::Skipped } else { Coverage::Damaged };
                    self.missing += if coverage == Coverage::Damaged { length } else { Length::ZERO };
                    self.ready
                        .push_back(Part::Unheard(Span::new(self.position, self.position + length), coverage));
                    self.position += length;
                }
                None => {
                    self.sort(None);
                    self.has_ended = true;
                }
            }
        }
        self.ready.pop_front()
    }
}
