//! The first half of the pipeline: threads that decode sources, cut them into windows and hand
//! those to the workers. Every queue is bounded, so memory does not grow with the input.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded};
use earmark_archive::{Archived, Media};
use earmark_audio::{Decoder, MediaInfo, Segmenter, Source, Span, Time};
use earmark_lattice::{Block, Coverage};

use crate::detection::Expectation;
use crate::fleet::{Hearing, Receipt};
use crate::recognition::Recognised;
use crate::stream::{Part, SharedSurvey, Stream};
use crate::workers::{BATCH, Workers};
use crate::{Engine, Error, ErrorKind, Input, Recording};

/// What a reader reports about one source, in order.
pub(crate) enum Step {
    Opened(Box<Recording>),
    Heard { overlaps_next: bool, recognised: Receiver<Recognised> },
    Unheard(Span, Coverage),
    Stored(Block),
    Ended(Result<(), Error>),
}

/// One source's steps.
pub(crate) struct Feed {
    steps: Receiver<Step>,
    /// Told when the source's turn comes.
    waiting: Sender<()>,
}

impl Feed {
    pub fn take_turn(self) -> Receiver<Step> {
        // Fails only if the reader has finished without needing to wait.
        let _ = self.waiting.send(());
        self.steps
    }
}

/// What to do with one source.
pub(crate) enum Job {
    /// With its media, if it is being indexed.
    Hear(Source, Option<Media>),
    /// Read its blocks from the input's archive.
    Replay(Source, Archived),
    /// Only open and close it: it has been indexed before.
    Skip(Source, Media),
    /// Take what a worker heard.
    Receive(Source, Media, Box<Hearing>, Receipt),
}

/// Starts reading, and returns the sources' feeds in order. Dropping them stops the readers.
pub(crate) fn start(
    engine: &Engine,
    sources: Vec<Result<Source, Error>>,
    input: &Input,
    mut choose: impl FnMut(Source) -> Result<Job, Error> + Send + 'static,
) -> mpsc::Receiver<Feed> {
    let (total, threads) = (sources.len(), engine.threads());
    // Unlike crossbeam's, this channel drops what it holds with its receiver, which frees the readers.
    let (feed_sender, feeds) = mpsc::sync_channel(4 * threads + BATCH);
    let queue = Arc::new(Mutex::new((1..).zip(sources.into_iter().map(move |source| choose(source?)))));
    let input = Arc::new(input.clone());
    // Starting ffmpeg costs as much as hearing a few seconds, so short files need several readers.
    for _ in 0..(threads / 2).clamp(2, 16).min(total) {
        let (queue, feed_sender, engine, input) =
            (queue.clone(), feed_sender.clone(), engine.clone(), input.clone());
        thread::spawn(move || -> Option<()> {
            loop {
                let ((step_sender, steps), (waiting, turn)) = (bounded(2 * threads + 2 * BATCH), bounded(1));
                // The lock is held until the feed is sent, which keeps feeds in the sources' order.
                let mut queue = queue.lock().ok()?;
                let (number, job) = queue.next()?;
                feed_sender.send(Feed { steps, waiting }).ok()?;
                drop(queue);

                // A connection left idle would be dropped, so only files are read ahead.
                if matches!(&job, Ok(Job::Hear(source, _)) if !source.is_regular_file()) {
                    turn.recv().ok()?;
                }
                let reader = Reader { steps: step_sender, engine: &engine, input: &input, number, total };
                let outcome = job.map_err(Stop::Failed).and_then(|job| reader.read(job));
                match outcome {
                    Ok(()) => reader.send(Step::Ended(Ok(()))).ok()?,
                    Err(Stop::Failed(error)) => reader.send(Step::Ended(Err(error))).ok()?,
                    Err(Stop::Unwanted) => return None,
                }
            }
        });
    }
    feeds
}

struct Reader<'a> {
    steps: Sender<Step>,
    engine: &'a Engine,
    input: &'a Input,
    number: usize,
    total: usize,
}

enum Stop {
    /// Nobody is listening any more.
    Unwanted,
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Reader<'_> {
    fn read(&self, job: Job) -> Result<(), Stop> {
        let (number, total, track) = (self.number, self.total, self.input.track.unwrap_or(NonZeroUsize::MIN));
        let survey = SharedSurvey::default();
        let open = |source, info, archived, media, received| {
            self.send(Step::Opened(Box::new(Recording {
                source,
                info,
                number,
                total,
                archived,
                media,
                survey: survey.clone(),
                received,
            })))
        };
        match job {
            Job::Hear(source, media) => {
                let (workers, decoder) = (self.engine.workers()?, Decoder::open(&source, track)?);
                open(source.clone(), decoder.info().clone(), None, media, None)?;
                self.hear(Stream::new(&source, decoder, self.engine.treatment(&survey)), workers)
            }
            Job::Replay(source, archived) => {
                let archive = self.input.archive.as_ref().expect("only an archive's recordings are replayed");
                let (blocks, problem) = (archive.blocks(&archived, Span::ALL)?, archived.problem.clone());
                let info = MediaInfo {
                    track: archived.track,
                    length: Some(archived.length),
                    ..MediaInfo::default()
                };
                open(source.clone(), info, Some(archived), None, None)?;
                for block in blocks {
                    let mut block = block?;
                    if self.is_past(block.span) {
                        return Ok(());
                    }
                    if !self.wants(block.span) {
                        (block.coverage, block.slots) = (Coverage::NotListened, Vec::new());
                    }
                    self.send(Step::Stored(block))?;
                }
                problem.map_or(Ok(()), |problem| {
                    Err(Error::new(ErrorKind::PartlyHeard, format!("{source}: {problem}")).into())
                })
            }
            Job::Skip(source, media) => open(
                source,
                MediaInfo { track: track.get(), ..MediaInfo::default() },
                None,
                Some(media),
                None,
            ),
            Job::Receive(source, media, mut hearing, receipt) => {
                *survey.lock() = std::mem::take(&mut hearing.survey);
                let (received, damaged) =
                    (Arc::new((hearing.stories.take(), receipt)), || Error::damaged_result(&source));
                let blocks = hearing.blocks().ok_or_else(damaged)?;
                open(source.clone(), hearing.info.clone(), None, Some(media), Some(received))?;
                for block in blocks {
                    self.send(Step::Stored(block.ok_or_else(damaged)?))?;
                }
                hearing.fault.clone().map_or(Ok(()), |fault| Err(fault.named(&source).into()))
            }
        }
    }

    fn hear(&self, mut stream: Stream, workers: &Workers) -> Result<(), Stop> {
        let mut expectation = Expectation::new(workers, None);
        // Sends the windows that are complete, and says whether any more are wanted.
        let mut send = |segmenter: &mut Segmenter| -> Result<bool, Stop> {
            while let Some(window) = segmenter.pop(expectation.shape()) {
                let (span, overlaps_next) = (window.span, window.overlaps_next);
                if self.is_past(span) {
                    return Ok(false);
                }
                // Every window is looked at, so that those that are wanted are the windows of a whole run.
                let expected = (!window.samples.is_empty()).then(|| expectation.of(&window)).transpose()?;
                self.send(match expected {
                    _ if !self.wants(span) => Step::Unheard(span, Coverage::NotListened),
                    None => Step::Unheard(span, Coverage::Skipped),
                    Some(expected) => {
                        Step::Heard { overlaps_next, recognised: workers.submit(window, expected) }
                    }
                })?;
            }
            Ok(true)
        };
        let mut segmenter = Segmenter::new(Time::ZERO);
        for part in &mut stream {
            match &part {
                Part::Samples(samples) => segmenter.push(samples),
                Part::Unheard(..) => segmenter.end(),
            }
            if !send(&mut segmenter)? {
                return Ok(());
            }
            if let Part::Unheard(span, coverage) = part {
                segmenter = Segmenter::new(span.end);
                self.send(Step::Unheard(span, coverage))?;
            }
        }
        segmenter.end();
        if send(&mut segmenter)? { Ok(stream.finish()?) } else { Ok(()) }
    }

    fn wants(&self, span: Span) -> bool {
        self.input.only.as_ref().is_none_or(|only| only.iter().any(|wanted| wanted.overlaps(span)))
    }

    fn is_past(&self, span: Span) -> bool {
        self.input.only.as_ref().is_some_and(|only| only.iter().all(|wanted| span.start >= wanted.end))
    }

    fn send(&self, step: Step) -> Result<(), Stop> {
        self.steps.send(step).map_err(|_| Stop::Unwanted)
    }
}
