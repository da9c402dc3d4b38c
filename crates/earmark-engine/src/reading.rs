//! The first half of the pipeline: threads that decode sources, cut them into windows and hand
//! those to the workers. Every queue is bounded, so memory does not grow with the input.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use crossbeam_channel::{Receiver, SendError, Sender, bounded};
use earmark_audio::{Decoder, Length, Piece, Segmenter, Source, Span, Time, Window};
use earmark_lattice::{Coverage, Slot};

use crate::workers::Workers;
use crate::{Error, ErrorKind, Input, Recording};

/// What a reader reports about one source, in order.
pub(crate) enum Step {
    Opened(Recording),
    Heard { span: Span, overlaps_next: bool, slots: Receiver<Vec<Slot>> },
    Unheard(Span, Coverage),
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

/// Starts reading, and returns the sources' feeds in order. Dropping them stops the readers.
pub(crate) fn start(input: Input, workers: &Workers) -> mpsc::Receiver<Feed> {
    let sources: Vec<_> = input.sources.iter().cloned().flat_map(Source::expand).collect();
    let total = sources.len();
    // Unlike crossbeam's, this channel drops what it holds with its receiver, which frees the readers.
    let (feed_sender, feeds) = mpsc::sync_channel(4 * workers.count);
    let queue = Arc::new(Mutex::new((1..).zip(sources)));
    // Starting ffmpeg costs as much as hearing a few seconds, so short files need several readers.
    for _ in 0..(workers.count / 2).clamp(2, 16).min(total) {
        let (queue, feed_sender, workers) = (queue.clone(), feed_sender.clone(), workers.clone());
        let (track, only) = (input.track, input.only);
        thread::spawn(move || -> Option<()> {
            loop {
                let ((step_sender, steps), (waiting, turn)) = (bounded(2 * workers.count + 2), bounded(1));
                // The lock is held until the feed is sent, which keeps feeds in the sources' order.
                let mut queue = queue.lock().ok()?;
                let (number, source) = queue.next()?;
                feed_sender.send(Feed { steps, waiting }).ok()?;
                drop(queue);

                // A connection left idle would be dropped, so only files are read ahead.
                if source.as_ref().is_ok_and(|source| !source.is_regular_file()) {
                    turn.recv().ok()?;
                }
                let opened = source.and_then(|source| Ok((Decoder::open(&source, track)?, source)));
                let reader = Reader { steps: step_sender, workers: &workers, only };
                match opened {
                    Ok((decoder, source)) => {
                        let info = decoder.info().clone();
                        reader.read(Recording { source, info, number, total }, decoder).ok()?;
                    }
                    Err(error) => reader.steps.send(Step::Ended(Err(error.into()))).ok()?,
                }
            }
        });
    }
    feeds
}

struct Reader<'a> {
    steps: Sender<Step>,
    workers: &'a Workers,
    only: Option<Span>,
}

/// An error means that nobody is listening any more.
type Sent = Result<(), SendError<Step>>;

impl Reader<'_> {
    fn read(&self, recording: Recording, mut decoder: Decoder) -> Sent {
        let source = recording.source.clone();
        self.steps.send(Step::Opened(recording))?;
        let (mut segmenter, mut position) = (Segmenter::new(Time::ZERO), Time::ZERO);
        let mut missing = Length::ZERO;
        for piece in &mut decoder {
            match piece {
                Piece::Samples(samples) => {
                    position += Length::of(&samples);
                    for window in segmenter.push(&samples) {
                        if self.only.is_some_and(|only| window.span.start >= only.end) {
                            return self.steps.send(Step::Ended(Ok(())));
                        }
                        self.send(window)?;
                    }
                }
                Piece::Gap(length) => {
                    let gap = Span::new(position, position + length);
                    let before = std::mem::replace(&mut segmenter, Segmenter::new(gap.end));
                    before.finish().into_iter().try_for_each(|window| self.send(window))?;
                    // Sound that starts after the picture is late, not lost.
                    let coverage = if position == Time::ZERO { Coverage::Skipped } else { Coverage::Damaged };
                    self.steps.send(Step::Unheard(gap, coverage))?;
                    missing += if coverage == Coverage::Damaged { length } else { Length::ZERO };
                    position = gap.end;
                }
            }
        }
        segmenter.finish().into_iter().try_for_each(|window| self.send(window))?;
        let kind = if position == Time::ZERO { ErrorKind::NotHeard } else { ErrorKind::PartlyHeard };
        let mut outcome = decoder.finish().map_err(|error| Error::new(kind, error));
        if outcome.is_ok() && missing > Length::ZERO {
            let problem =
                format!("damaged: {:.1} s of its audio is missing; the rest was heard", missing.seconds());
            outcome = Err(Error::new(kind, format!("{source}: {problem}")));
        }
        self.steps.send(Step::Ended(outcome))
    }

    fn send(&self, window: Window) -> Sent {
        let (span, overlaps_next) = (window.span, window.overlaps_next);
        self.steps.send(if self.only.is_some_and(|only| !only.overlaps(span)) {
            Step::Unheard(span, Coverage::NotListened)
        } else if window.samples.is_empty() {
            Step::Unheard(span, Coverage::Skipped)
        } else {
            Step::Heard { span, overlaps_next, slots: self.workers.submit(window) }
        })
    }
}
