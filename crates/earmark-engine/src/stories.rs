//! The stories and topics of recordings.

use std::iter::once;

use earmark_archive::{Archive, Archived};
use earmark_audio::{Length, Source, Span};
use earmark_topics::{Classifier, Method, Speech, SpeechReader, Story, TopicWindow, Windowing};

use crate::event::read_blocks;
use crate::topic_models::other_language;
use crate::{Engine, Error, ErrorKind, Event, Input, Language, Recording};

/// A window leans on its story, so this much is read on each side of the windows that are wanted.
const CONTEXT: Length = Length::from_millis(120_000);

/// What is done with one recording's blocks.
enum Reading<T> {
    Gathering(Source, Box<SpeechReader>),
    /// Nothing, since these are its results.
    Known(Vec<Result<T, Error>>),
}

fn read(
    archive: &Archive,
    recording: &Archived,
    span: Span,
    classifier: &Classifier,
) -> Result<SpeechReader, Error> {
    let mut reader = SpeechReader::new(classifier);
    archive.blocks(recording, span)?.try_for_each(|block| block.map(|block| reader.push(&block)))?;
    Ok(reader)
}

impl Engine {
    /// Each recording's stories, when it ends. With no `classifier`, they are those that the archive
    /// keeps, or else those of the built-in model.
    pub fn stories(
        &self,
        input: Input,
        classifier: Option<&Classifier>,
    ) -> impl Iterator<Item = Result<Event<Story>, Error>> + use<> {
        let archive = input.archive.clone().filter(|_| classifier.is_none());
        let kept = move |recording: &Recording| match archive.as_ref().zip(recording.archived.as_ref()) {
            Some((archive, archived)) => Ok(archive.stories(archived)?),
            None => Ok(None),
        };
        self.read_speech(input, classifier.cloned().unwrap_or_default(), true, kept, Speech::stories)
    }

    /// The topics of each recording's windows, when it ends.
    pub fn topics(
        &self,
        input: Input,
        classifier: &Classifier,
        windowing: Windowing,
    ) -> impl Iterator<Item = Result<Event<TopicWindow>, Error>> + use<> {
        let needs_encoder = classifier.method() == Method::Meaning;
        self.read_speech(
            input,
            classifier.clone(),
            needs_encoder,
            |_| Ok(None),
            move |speech| speech.windows(windowing),
        )
    }

    /// The topics of those usual windows of `recording` that start in `span`. Only what is near it is read.
    pub fn topics_in(
        &self,
        archive: &Archive,
        recording: &Archived,
        span: Span,
        classifier: &Classifier,
    ) -> Result<Vec<TopicWindow>, Error> {
        let (reader, needs_encoder) = (
            read(archive, recording, span.widened(CONTEXT), classifier)?,
            classifier.method() == Method::Meaning,
        );
        let windows = |speech: &Speech| speech.windows(Windowing::default());
        let (mut windows, _) = self.finish(reader, classifier, &recording.source, needs_encoder, windows)?;
        windows.retain(|window| span.holds(window.span.start));
        Ok(windows)
    }

    /// Finds the stories of `recording` from its lattice, and keeps them in place of any that it had.
    /// Nothing is kept if some of it is in a language that `classifier` cannot judge.
    pub fn divide(
        &self,
        archive: &Archive,
        recording: &Archived,
        classifier: &Classifier,
    ) -> Result<Vec<Story>, Error> {
        let reader = read(archive, recording, Span::ALL, classifier)?;
        let (stories, fault) = self.finish(reader, classifier, &recording.source, true, Speech::stories)?;
        fault.map_or(Ok(()), Err)?;
        archive.keep_stories(recording, &stories)?;
        Ok(stories)
    }

    pub(crate) fn finish<T: Send>(
        &self,
        reader: SpeechReader,
        classifier: &Classifier,
        source: &Source,
        needs_encoder: bool,
        give: impl Fn(&Speech) -> Vec<T> + Sync,
    ) -> Result<(Vec<T>, Option<Error>), Error> {
        let encoder = needs_encoder.then(|| self.encoder.model()).transpose()?;
        let (results, foreign) = self.encoder.run(|| {
            let speech = reader.finish(encoder);
            Ok((give(&speech), speech.foreign_languages()))
        })?;
        let unjudged = foreign.first().filter(|_| classifier.method() == Method::Keywords);
        let problem = unjudged.and_then(|code| other_language(classifier, &Language::from_code(code)));
        Ok((results, problem.map(|problem| Error::new(ErrorKind::NoTopics, format!("{source}: {problem}")))))
    }

    fn read_speech<T: Send, K, G>(
        &self,
        input: Input,
        classifier: Classifier,
        needs_encoder: bool,
        kept: K,
        give: G,
    ) -> impl Iterator<Item = Result<Event<T>, Error>> + use<T, K, G>
    where
        K: Fn(&Recording) -> Result<Option<Vec<T>>, Error>,
        G: Fn(&Speech) -> Vec<T> + Sync,
    {
        let shared = || (self.clone(), classifier.clone());
        let ((engine, ours), (finisher, classifier)) = (shared(), shared());
        let start = move |recording: &Recording| {
            // The encoder is loaded first, so that nothing is heard in vain.
            let check = || needs_encoder.then(|| engine.encoder.model()).transpose().map(|_| None);
            match kept(recording).and_then(|kept| kept.map_or_else(check, |kept| Ok(Some(kept)))) {
                Ok(Some(results)) => Reading::Known(results.into_iter().map(Ok).collect()),
                Ok(None) => Reading::Gathering(recording.source.clone(), Box::new(SpeechReader::new(&ours))),
                Err(error) => Reading::Known(vec![Err(error)]),
            }
        };
        let events = read_blocks(self.listen(input), start, move |reading, block| {
            if let (Reading::Gathering(_, reader), Some(block)) = (&mut *reading, block) {
                reader.push(block);
                return Vec::new();
            }
            match std::mem::replace(reading, Reading::Known(Vec::new())) {
                Reading::Known(results) => results,
                Reading::Gathering(source, reader) => {
                    match finisher.finish(*reader, &classifier, &source, needs_encoder, &give) {
                        Ok((results, fault)) => results.into_iter().map(Ok).chain(fault.map(Err)).collect(),
                        Err(error) => once(Err(error)).collect(),
                    }
                }
            }
        });
        events.map(|event| event?.transpose())
    }
}
