//! Goes through each recording's audio part by part, for what needs no recogniser.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;

use earmark_archive::Archived;
use earmark_audio::{Decoder, Length, MediaInfo, Source, Span, Time};
use earmark_lattice::Coverage;

use crate::stream::{Part, SharedSurvey, Stream, Treatment};
use crate::{Error, Event, Input, Recording};

type Events<T> = Box<dyn Iterator<Item = Result<Event<T>, Error>>>;

/// The events that `read` gives for each recording of `input` in turn.
pub(crate) fn each_recording<T: 'static, F>(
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
pub(crate) fn open(input: &Input, recording: &mut Recording, treatment: Treatment) -> Result<Stream, Error> {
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
pub(crate) fn read_parts<T: 'static>(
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
