//! The indexing side: one thread sends files ahead, and their results are collected in the same order.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use crossbeam_channel::{Receiver, bounded};
use earmark_archive::{Archive, Media};
use earmark_audio::Source;
use earmark_queue::{self as queue, Queue};
use earmark_topics::Classifier;
use parking_lot::Mutex;

use super::notices::{JOBS, Profile, WORKERS, to_json};
use super::roll::Roll;
use super::task::{Answer, Settings, Task};
use super::{Fleet, FleetEvent, machine_name, name_for};
use crate::error::CRASHED;
use crate::reading::Job;
use crate::{Engine, Error, ErrorKind, Input};

/// Workers go on while an earlier file is slow, until so many results wait behind it.
const MOST_AHEAD: usize = 10_000;
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// A task that is awaited is submitted again this often, which does nothing unless the server has lost it.
const CONFIRM_EVERY: Duration = Duration::from_secs(2);

/// One run's job. If it is dropped before its end, its results stay on the server for the next run.
pub(crate) struct Dispatch(Arc<Shared>);

struct Shared {
    queue: Queue,
    job: queue::Job,
    roll: Arc<Mutex<Roll>>,
    in_flight: u64,
    track: NonZeroUsize,
    settings: Settings,
    /// With its name.
    classifier: Option<(String, Vec<u8>)>,
    /// Why the sending has stopped, if it has.
    fatal: OnceLock<Error>,
}

/// A file that has gone to the workers.
struct Sent {
    task: String,
    path: PathBuf,
    media: Media,
}

#[expect(clippy::large_enum_variant, reason = "each is moved once")]
enum Pending {
    Sent(Sent),
    Here(Job),
}

/// Keeps a result on the server until it is dropped, so that a run which is killed need not have it heard again.
pub(crate) struct Receipt(queue::Job, String);

impl Drop for Receipt {
    fn drop(&mut self) {
        // At worst it stays until the job ends.
        let _ = self.0.forget(&self.1);
    }
}

impl std::fmt::Debug for Receipt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.1)
    }
}

impl Dispatch {
    pub fn connect(
        fleet: &Fleet,
        engine: &Engine,
        archive: &Archive,
        input: &Input,
        classifier: Option<&Classifier>,
    ) -> Result<Self, Error> {
        // Models that make no sense are refused here, and not by every worker.
        engine.workers()?;
        let (profile, tell) = (Profile::of(engine.options()), fleet.observer.clone());
        let (track, settings) = (input.track.unwrap_or(NonZeroUsize::MIN), Settings::of(engine.options()));
        let classifier = classifier.map(Classifier::to_bytes).map(|bytes| (name_for(&bytes), bytes));
        // The same command has the same job, and so takes up what an earlier run left.
        let sources = Vec::from_iter(input.sources.iter().map(Source::to_string));
        let manner = (&profile, track, &settings, classifier.as_ref().map(|(name, _)| name));
        let name = name_for(format!("{:?}", (machine_name(), archive.path(), sources, manner)));
        let queue = Queue::connect(&fleet.address, "earmark index", move |is_back| {
            let news = if is_back {
                "the queue is back"
            } else {
                "the connection to the queue is lost; waiting for it"
            };
            tell(FleetEvent::Caution(news.to_owned()));
        })?;
        let (job, notice) = (queue.job(&profile.kind(), &name), to_json(&profile));
        let roll = Arc::new(Mutex::new(Roll::new(name, profile)));
        let (ours, tell) = (roll.clone(), fleet.observer.clone());
        queue.listen(WORKERS, move |notice| {
            serde_json::from_slice(notice)
                .ok()
                .and_then(|notice| ours.lock().hear(notice))
                .into_iter()
                .for_each(&*tell);
        });
        let (ours, tell) = (roll.clone(), fleet.observer.clone());
        queue.announce(JOBS, move || {
            let events = ours.lock().call();
            events.for_each(&*tell);
            notice.clone()
        });
        job.sweep()?;
        let (in_flight, fatal) = (fleet.in_flight, OnceLock::new());
        Ok(Self(Arc::new(Shared { queue, job, roll, in_flight, track, settings, classifier, fatal })))
    }

    /// Deletes what the job has on the server.
    pub fn end(self) {
        self.0.job.end();
    }

    /// Sends those of `sources` that `choose` would have heard. Returns what is to be asked in its place, for each in turn.
    pub fn start<C>(
        &self,
        sources: Vec<Source>,
        mut choose: C,
    ) -> impl FnMut(Source) -> Result<Job, Error> + use<C>
    where
        C: FnMut(Source) -> Result<Job, Error> + Send + 'static,
    {
        let ((sender, pending), shared) = (bounded(MOST_AHEAD), self.0.clone());
        std::thread::spawn(move || {
            let mut sizes = HashMap::new();
            for source in sources {
                let pending = choose(source).and_then(|job| shared.send(job, &mut sizes));
                let fatal = pending.as_ref().err().filter(|error| error.is_fatal()).cloned();
                if sender.send(pending).is_err() || fatal.map(|error| shared.fatal.set(error)).is_some() {
                    return;
                }
            }
        });
        let mut collector = Collector { shared: self.0.clone(), pending, near: VecDeque::new(), doubted: 0 };
        move |_| collector.next()
    }
}

impl Drop for Dispatch {
    fn drop(&mut self) {
        self.0.queue.close();
    }
}

impl Shared {
    /// `sizes` are those of the files that workers may not have finished, by task.
    fn send(&self, job: Job, sizes: &mut HashMap<String, u64>) -> Result<Pending, Error> {
        let (path, size, media) = match job {
            Job::Hear(Source::File(path), Some(media)) if let Some(size) = media.size() => {
                (path, size, media)
            }
            job => return Ok(Pending::Here(job)),
        };
        if size > self.in_flight {
            let most = ByteSize(self.in_flight).display().si();
            let problem = format!(
                "it is over the {most} that may be on the queue at once; raise --in-flight, or index it without --queue"
            );
            return Err(Error::new(ErrorKind::TooLarge, format!("{}: {problem}", path.display())));
        }
        loop {
            let outstanding = self.job.outstanding()?;
            sizes.retain(|task, _| outstanding.contains(task));
            if sizes.len() < self.window() && sizes.values().sum::<u64>() + size <= self.in_flight {
                break;
            }
            self.queue.rest(2 * LOOK_EVERY)?;
        }
        let classifier = self.classifier.as_ref().map(|(name, _)| name);
        let task = name_for(format!("{:?}", (media.sha256(), self.track, &self.settings, classifier)));
        let sent = Sent { task, path, media };
        self.submit(&sent)?;
        sizes.insert(sent.task.clone(), size);
        Ok(Pending::Sent(sent))
    }

    fn submit(&self, Sent { task, path, .. }: &Sent) -> Result<bool, Error> {
        self.classifier.iter().try_for_each(|(name, bytes)| self.job.share(name, bytes))?;
        let instructions = to_json(&Task {
            file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            track: self.track,
            settings: self.settings.clone(),
            classifier: self.classifier.as_ref().map(|(name, _)| name.clone()),
        });
        self.job.submit(task, &instructions, path).map_err(|error| match error {
            queue::Error::File(error) => {
                Error::new(ErrorKind::NotHeard, format!("{}: cannot be read: {error}", path.display()))
            }
            error => error.into(),
        })
    }

    /// How many files may be out at once: each worker has one in hand, and one waiting.
    fn window(&self) -> usize {
        2 * (self.roll.lock().count() + 1)
    }
}

struct Collector {
    shared: Arc<Shared>,
    pending: Receiver<Result<Pending, Error>>,
    /// The next few, which have been submitted again.
    near: VecDeque<Result<Pending, Error>>,
    /// How many of `pending` were sent before the server was found to have lost a task.
    doubted: usize,
}

impl Collector {
    /// Waits for the next source's result, if it was sent.
    fn next(&mut self) -> Result<Job, Error> {
        let (shared, ended) = (self.shared.clone(), |_| Error::new(ErrorKind::Setup, CRASHED));
        let sent = match self.near.pop_front().map_or_else(|| self.pending.recv().map_err(ended), Ok)?? {
            Pending::Here(job) => return Ok(job),
            Pending::Sent(sent) => sent,
        };
        let mut confirmed = Instant::now();
        let result = loop {
            self.submit_doubted();
            if let Some(result) = shared.job.result(&sent.task)? {
                break result;
            }
            // What stopped the sending may keep this result from coming.
            shared.fatal.get().cloned().map_or(Ok(()), Err)?;
            if confirmed.elapsed() > CONFIRM_EVERY {
                self.doubted = if shared.submit(&sent)? { self.pending.len() } else { self.doubted };
                confirmed = Instant::now();
            }
            shared.queue.rest(LOOK_EVERY)?;
        };
        let (source, receipt) = (Source::File(sent.path), Receipt(shared.job.clone(), sent.task));
        match postcard::from_bytes(&result).map_err(|_| Error::damaged_result(&source))? {
            Answer::Heard(hearing) => Ok(Job::Receive(source, sent.media, hearing, receipt)),
            Answer::Failed(error) => Err(error.named(&source)),
            Answer::Declined => Ok(Job::Hear(source, Some(sent.media))),
        }
    }

    /// Or else workers would get them one at a time, as each came to be awaited.
    fn submit_doubted(&mut self) {
        let count = self.doubted.min(self.shared.window().saturating_sub(self.near.len()));
        self.doubted -= count;
        for pending in self.pending.try_iter().take(count) {
            if let Ok(Pending::Sent(sent)) = &pending {
                // Any error comes again in its turn.
                let _ = self.shared.submit(sent);
            }
            self.near.push_back(pending);
        }
    }
}
