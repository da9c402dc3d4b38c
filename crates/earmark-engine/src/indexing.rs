//! Listens to recordings, and keeps what was heard in an archive.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use earmark_archive::{Archive, Archived, Draft, Heard, Labels, Outcome, Taken};
use earmark_audio::Source;
use earmark_lattice::Block;
use earmark_topics::Classifier;

use crate::fleet::{Dispatch, Fleet};
use crate::listening::Listening;
use crate::reading::Job;
use crate::{Engine, Error, ErrorKind, Event, Input, Recording};

/// A search reads whole whatever the index lacks, so that is extended often: after this many times as long
/// as it last took, or else after the longest wait.
const PATIENCE: u32 = 50;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How to index. Start from [`Default`] and set the fields that matter.
#[derive(Clone)]
#[non_exhaustive]
pub struct IndexOptions {
    /// The station and time for recordings that have none.
    pub labels: Labels,
    /// Listens again to what the archive has. Its ids, stations and times are kept.
    pub redo: bool,
    /// What gives stories their topics, in recordings that have no stories yet. With none, no stories are found.
    pub stories: Option<Classifier>,
    /// Other machines that do the listening. URLs, pipes and playlists are still heard on this one.
    pub fleet: Option<Fleet>,
}

impl Default for IndexOptions {
    fn default() -> Self {
        Self { labels: Labels::default(), redo: false, stories: Some(Classifier::default()), fleet: None }
    }
}

/// Indexes as it is read. Each recording that is now in the archive gives one [`Event::Found`], and
/// from then on outlasts any crash. It ends after a [fatal](Error::is_fatal) error.
pub struct Indexing {
    engine: Engine,
    archive: Archive,
    options: IndexOptions,
    /// Gone once it has ended.
    listening: Option<Listening>,
    dispatch: Option<Dispatch>,
    /// Those still to come. Each gives an error, or is opened.
    sources: std::vec::IntoIter<Result<Source, Error>>,
    draft: Option<Draft>,
    /// Why the recording in hand was not wholly heard.
    fault: Option<Error>,
    is_open: bool,
    ready: VecDeque<Result<Event<Taken>, Error>>,
    /// When the search index is next extended.
    due: Instant,
    progress: Progress,
}

/// In bytes of the files that seem to need hearing. Lengths are not known until files are opened.
struct Progress {
    /// For each source.
    sizes: Vec<u64>,
    /// How many of them have been dealt with.
    passed: usize,
    done: u64,
    in_hand: u64,
    left: u64,
}

impl Progress {
    /// Moves past source `number`, and any before it that failed.
    fn pass(&mut self, number: usize, was_heard: bool) {
        self.left -= self.sizes[self.passed..number].iter().sum::<u64>();
        self.done += if was_heard { self.sizes[number - 1] } else { 0 };
        (self.passed, self.in_hand) = (number, 0);
    }
}

impl Engine {
    /// Adds `input` to `archive`. A file is known by its content, and is not heard twice; the model
    /// is not loaded unless one must be heard.
    pub fn index(&self, archive: &Archive, input: Input, options: &IndexOptions) -> Result<Indexing, Error> {
        let sources = input.expanded();
        options.labels.validate(sources.len())?;
        archive.sweep()?;
        let size = |source: &Result<Source, Error>| match source {
            Ok(file @ Source::File(path)) if options.redo || !archive.has_seen(file)? => {
                Ok(path.metadata().map_or(0, |it| it.len()))
            }
            _ => Ok(0),
        };
        let sizes: Vec<u64> = sources.iter().map(size).collect::<Result<_, Error>>()?;
        let progress = Progress { left: sizes.iter().sum(), sizes, passed: 0, done: 0, in_hand: 0 };

        let (known, redo, track) =
            (archive.clone(), options.redo, input.track.map_or(1, |track| track.get()));
        // Copies can be on their way through the pipeline together.
        let mut begun = HashSet::new();
        let choose = move |source| {
            let media = known.examine(&source)?;
            let is_new = media.id(track).is_none_or(|id| begun.insert(id))
                && (redo || !known.has_heard(&media, track)?);
            Ok(if is_new { Job::Hear(source, Some(media)) } else { Job::Skip(source, media) })
        };
        let connect = |fleet| Dispatch::connect(fleet, self, archive, &input, options.stories.as_ref());
        let dispatch = options.fleet.as_ref().map(connect).transpose()?;
        let choose: Box<dyn FnMut(Source) -> Result<Job, Error> + Send> = match &dispatch {
            Some(dispatch) => Box::new(dispatch.start(sources.iter().flatten().cloned().collect(), choose)),
            None => Box::new(choose),
        };
        Ok(Indexing {
            dispatch,
            engine: self.clone(),
            archive: archive.clone(),
            options: options.clone(),
            sources: sources.clone().into_iter(),
            listening: Some(Listening::start(self, sources, &input, choose)),
            draft: None,
            fault: None,
            is_open: false,
            ready: VecDeque::new(),
            due: Instant::now() + Duration::from_secs(1),
            progress,
        })
    }
}

impl Indexing {
    /// How much has been heard, and how much there is to hear in all, in bytes of files.
    pub fn progress(&self) -> (u64, u64) {
        let Progress { done, in_hand, left, .. } = self.progress;
        (done + in_hand, done + left)
    }

    fn take(&mut self, event: Result<Event<Block>, Error>) -> Result<(), Error> {
        match event {
            Ok(Event::Opened(recording)) => {
                self.sources.next();
                (self.is_open, self.draft, self.fault) = (true, None, None);
                self.ready.push_back(Ok(Event::Opened(recording)));
            }
            Ok(Event::Found(_, block)) => {
                let draft = self.draft.take().map_or_else(|| self.archive.draft(), Ok)?;
                self.draft.insert(draft).push(&block)?;
            }
            Ok(Event::Detected(recording, language, model)) => {
                self.ready.push_back(Ok(Event::Detected(recording, language, model)));
            }
            Ok(Event::Covered(recording, span, coverage)) => {
                self.progress.in_hand = (recording.share_before(span.end)
                    * self.progress.sizes[recording.number - 1] as f64)
                    as u64;
                self.ready.push_back(Ok(Event::Covered(recording, span, coverage)));
            }
            Ok(Event::Closed(recording)) => {
                self.is_open = false;
                self.progress.pass(recording.number, self.draft.is_some());
                let closed = self.close(&recording);
                self.report(closed);
                self.ready.push_back(Ok(Event::Closed(recording)));
            }
            Err(error) if self.is_open && !error.is_fatal() => {
                self.ready.push_back(Err(error.clone()));
                self.fault = Some(error);
            }
            Err(error) => {
                if let Some(Ok(source)) = self.sources.next().filter(|_| !error.is_fatal()) {
                    let (details, _) = self.options.labels.details(&source, None);
                    self.archive.note_unheard(&source, &error.without_name(&source), &details)?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn close(&mut self, recording: &Arc<Recording>) -> Result<(), Error> {
        let (media, track) =
            (recording.media.as_ref().expect("indexing examines its media"), recording.info.track);
        let (details, misfit) = self.options.labels.details(&recording.source, None);
        let taken = match (self.draft.take(), self.fault.take()) {
            (None, Some(fault)) => {
                return Ok(self.archive.note_unheard(
                    &recording.source,
                    &fault.without_name(&recording.source),
                    &details,
                )?);
            }
            (None, None) => self.archive.meet(media, track, &details)?,
            (Some(mut draft), fault) => {
                draft.survey = Some(std::mem::take(&mut recording.survey.lock()));
                // A download that broke off looks like a truncated file, but may be whole next time.
                let is_download = matches!(recording.source, Source::Url(_));
                let is_interrupted = fault.as_ref().is_some_and(|fault| fault.is_interrupted || is_download);
                let problem = fault.map(|fault| fault.without_name(&recording.source));
                draft.commit(
                    media,
                    Heard { track, problem, is_interrupted, is_redo: self.options.redo },
                    &details,
                )?
            }
        };
        let has_details = taken.outcome != Outcome::Added
            && (taken.recording.station.is_some() || taken.recording.aired.is_some());
        let misfit = misfit.filter(|_| !has_details).map(|misfit| {
            Error::new(
                ErrorKind::Unlabelled,
                format!("{misfit}; it is indexed, and `earmark edit` can give it a station and time"),
            )
        });
        if let Some((Some(stories), _)) = recording.received.as_deref().filter(|_| taken.outcome.is_heard()) {
            self.archive.keep_stories(&taken.recording, stories)?;
        }
        let undivided = self.divide(&taken.recording);
        let is_due = taken.outcome.is_heard() && Instant::now() >= self.due;
        self.ready.push_back(Ok(Event::Found(recording.clone(), taken)));
        self.ready.extend(misfit.into_iter().chain(undivided?).map(Err));
        if is_due {
            let began = Instant::now();
            self.archive.extend_index()?;
            self.due = Instant::now() + LONGEST_WAIT.min(PATIENCE * began.elapsed());
        }
        Ok(())
    }

    /// Finds the stories of `recording` if it lacks them. Returns why it still does, if it does.
    fn divide(&mut self, recording: &Archived) -> Result<Option<Error>, Error> {
        let Some(classifier) = &self.options.stories else { return Ok(None) };
        if self.archive.stories(recording).is_ok_and(|stories| stories.is_some()) {
            return Ok(None);
        }
        if let Err(error) = self.engine.encoder.model() {
            self.options.stories = None;
            let outcome = "recordings are indexed without stories, which indexing them again will add";
            return Ok(Some(Error::new(ErrorKind::NoTopics, format!("{error}. Meanwhile {outcome}"))));
        }
        match self.engine.divide(&self.archive, recording, classifier) {
            Err(error) if error.is_fatal() => Err(error),
            outcome => Ok(outcome.err()),
        }
    }

    fn report(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            if error.is_fatal() {
                (self.dispatch, self.listening, self.draft) = (None, None, None);
            }
            self.ready.push_back(Err(error));
        }
    }
}

impl Iterator for Indexing {
    type Item = Result<Event<Taken>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let outcome = match self.listening.as_mut()?.next() {
                Some(event) => self.take(event),
                None => {
                    self.listening = None;
                    self.dispatch.take().into_iter().for_each(Dispatch::end);
                    self.archive.finish_index().and_then(|()| self.archive.sweep()).map_err(Error::from)
                }
            };
            self.report(outcome);
        }
        self.ready.pop_front()
    }
}
