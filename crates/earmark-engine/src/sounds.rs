//! What is read from the audio itself, with no recogniser: segments, and the hits of whole-word HMMs.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;

use earmark_archive::{Archived, Voice};
use earmark_audio::{Decoder, Length, MediaInfo, Source, Span, Time};
use earmark_lattice::Coverage;
use earmark_sound::{Detection, MatchOptions, Segment, WordModel, WordSpotter};
use earmark_spot::Hit;
use rayon::prelude::*;

use crate::enrolment::floats;
use crate::stream::{Part, SharedSurvey, Stream, Treatment};
use crate::{Engine, Error, Event, Input, Recording};

type Events<T> = Box<dyn Iterator<Item = Result<Event<T>, Error>>>;

/// Keywords that were taught by voice, trained once for any number of recordings. Clones share them.
#[derive(Clone)]
pub struct SpokenTerms {
    labels: Arc<[Arc<str>]>,
    models: Arc<[WordModel]>,
    options: MatchOptions,
}

impl SpokenTerms {
    /// Trains an HMM for each of `voices`, whose hits will carry the label that is beside it.
    pub fn new(voices: &[(String, Voice)], options: MatchOptions) -> Self {
        let train =
            |(_, voice): &(_, Voice)| WordModel::train(&Vec::from_iter(voice.examples.iter().map(floats)));
        let labels = voices.iter().map(|(label, _)| label.as_str().into()).collect();
        Self { labels, models: voices.par_iter().map(train).collect::<Vec<_>>().into(), options }
    }

    fn hit(&self, detection: Detection) -> Hit {
        let mut hit = Hit::default();
        (hit.query, hit.span, hit.score) =
            (self.labels[detection.word].clone(), detection.span, detection.score);
        hit.acoustic = Some((detection.confidence, detection.verification));
        hit
    }
}

impl Engine {
    /// Each recording's stretches of speech, music, noise and silence, when it ends. Repeats are those
    /// of its own audio, and of any that the input's archive has.
    pub fn segments(&self, input: Input) -> impl Iterator<Item = Result<Event<Segment>, Error>> + use<> {
        each_recording(input, |input, mut recording| {
            if let Some((archive, archived)) = input.archive.as_ref().zip(recording.archived.as_ref())
                && let Some(segments) = archive.segments(archived)
            {
                let recording = Arc::new(recording);
                let found = segments.into_iter().map(|segment| Event::Found(recording.clone(), segment));
                let events: Vec<_> = [Event::Opened(recording.clone())]
                    .into_iter()
                    .chain(found)
                    .chain([Event::Closed(recording.clone())])
                    .collect();
                return Ok(Box::new(events.into_iter().map(Ok)));
            }
            let (archive, treatment) = (
                input.archive.clone(),
                Treatment { survey: Some(recording.survey.clone()), ..Treatment::default() },
            );
            let stream = open(input, &mut recording, treatment)?;
            Ok(read_parts(recording, stream, move |recording, part| {
                let (None, mut survey) = (part, recording.survey.lock()) else { return Ok(Vec::new()) };
                let repeats = match (&recording.archived, &archive) {
                    (Some(archived), _) => archived.repeats(),
                    (None, Some(archive)) => archive.repeats_of(&mut survey.repeats)?,
                    (None, None) => survey.repeats.own().to_vec(),
                };
                Ok(Segment::all(&survey.classes, &repeats))
            }))
        })
    }

    /// The places where `terms` are spoken, by their HMMs. It reads the media, even of an archived recording,
    /// and it is an error for that recording if the media has gone.
    pub fn spot_spoken(
        &self,
        input: Input,
        terms: &SpokenTerms,
    ) -> impl Iterator<Item = Result<Event<Hit>, Error>> + use<> {
        let (engine, terms) = (self.clone(), terms.clone());
        each_recording(input, move |input, mut recording| {
            let (engine, terms, treatment) =
                (engine.clone(), terms.clone(), engine.treatment(&recording.survey));
            let stream = open(input, &mut recording, treatment)?;
            let start = {
                let terms = terms.clone();
                move |time| WordSpotter::new(terms.models.clone(), terms.options, time)
            };
            let mut spotter = start(Time::ZERO);
            Ok(read_parts(recording, stream, move |_, part| {
                let samples = if let Some(Part::Samples(samples)) = part { Some(&samples[..]) } else { None };
                let found = engine.encoder.run(|| Ok(spotter.push(samples)))?;
                if let Some(Part::Unheard(span, _)) = part {
                    spotter = start(span.end);
                }
                Ok(found.into_iter().map(|detection| terms.hit(detection)).collect())
            }))
        })
    }
}

/// The events that `read` gives for each recording of `input` in turn.
fn each_recording<T: 'static, F>(
    input: Input,
    read: F,
) -> impl Iterator<Item = Result<Event<T>, Error>> + use<T, F>
where
    F: Fn(&Input, Recording) -> Result<Events<T>, Error>,
{
    let sources = input.expanded();
    let total = sources.len();
    (1..).zip(sources).flat_map(move |(number, source)| {
        let events = source.and_then(|source| {
            let recall =
                |archive: &crate::Archive| archive.recall(&source, input.track.map(NonZeroUsize::get));
            let archived: Option<Archived> = input.archive.as_ref().map(recall).transpose()?.flatten();
            let info =
                MediaInfo { track: archived.as_ref().map_or(1, |it| it.track), ..MediaInfo::default() };
            let source = archived
                .as_ref()
                .filter(|_| !source.is_regular_file())
                .map_or(source, |it| it.source.clone());
            read(
                &input,
                Recording {
                    received: None,
                    source,
                    info,
                    number,
                    total,
                    archived,
                    media: None,
                    survey: SharedSurvey::default(),
                },
            )
        });
        events.unwrap_or_else(|error| Box::new([Err(error)].into_iter()))
    })
}

/// Opens the media of `recording`, wherever it now is.
fn open(input: &Input, recording: &mut Recording, treatment: Treatment) -> Result<Stream, Error> {
    let (source, track): (Source, _) = match input.archive.as_ref().zip(recording.archived.as_ref()) {
        Some((archive, archived)) => {
            (archive.media_named(&recording.source, archived)?, NonZeroUsize::new(archived.track))
        }
        None => (recording.source.clone(), input.track),
    };
    let decoder = Decoder::open(&source, track.unwrap_or(NonZeroUsize::MIN))?;
    recording.info = decoder.info().clone();
    Ok(Stream::new(&source, decoder, treatment))
}

/// The events of one recording. `read` is given each part of its audio, and none at the end.
fn read_parts<T: 'static>(
    recording: Recording,
    stream: Stream,
    mut read: impl FnMut(&Recording, Option<&Part>) -> Result<Vec<T>, Error> + 'static,
) -> Events<T> {
    let (recording, mut stream, mut position) = (Arc::new(recording), Some(stream), Time::ZERO);
    let mut ready = VecDeque::from([Ok(Event::Opened(recording.clone()))]);
    Box::new(std::iter::from_fn(move || {
        if ready.is_empty() {
            let part = stream.as_mut()?.next();
            match read(&recording, part.as_ref()) {
                Ok(found) => {
                    ready.extend(found.into_iter().map(|it| Ok(Event::Found(recording.clone(), it))))
                }
                Err(error) => ready.push_back(Err(error)),
            }
            let (span, coverage) = match part {
                Some(Part::Samples(samples)) => {
                    (Span::new(position, position + Length::of(&samples)), Coverage::Heard)
                }
                Some(Part::Unheard(span, coverage)) => (span, coverage),
                None => {
                    ready.extend(stream.take()?.finish().err().map(Err));
                    ready.push_back(Ok(Event::Closed(recording.clone())));
                    return ready.pop_front();
                }
            };
            position = span.end;
            ready.push_back(Ok(Event::Covered(recording.clone(), span, coverage)));
        }
        ready.pop_front()
    }))
}
