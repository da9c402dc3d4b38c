//! A recording's stretches of speech, music, noise and silence.

use std::sync::Arc;

use earmark_sound::Segment;

use crate::parts::{each_recording, open, read_parts};
use crate::stream::Treatment;
use crate::{Engine, Error, Event, Input};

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
}
