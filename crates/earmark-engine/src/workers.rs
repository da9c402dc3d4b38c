//! The threads that run the models: one window each, which beats sharing one window's products.
//! Whisper's decoder is the exception, so encoded windows wait for each other and go through it together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crossbeam_channel::{Receiver, Sender};
use earmark_audio::Window;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::detection::Expected;
use crate::models::Models;
use crate::recognition::{Recognised, Recognition};
use crate::{Error, ErrorKind};

/// Windows that are decoded together. The int8 kernels compute this many rows for the price of one.
pub(crate) const BATCH: usize = 6;

struct Job {
    window: Window,
    expected: Expected,
    reply: Sender<Recognised>,
}

/// The threads end when it is dropped.
pub(crate) struct Workers {
    jobs: Sender<Job>,
    pub models: Arc<Models>,
    shared: Arc<Shared>,
}

struct Shared {
    /// Borrowed for lone work.
    whole_pool: ThreadPool,
    busy: AtomicUsize,
    encoded: Mutex<Vec<(Recognition, Sender<Recognised>)>>,
}

pub(crate) fn pool(threads: usize) -> Result<ThreadPool, Error> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        Error::new(ErrorKind::Setup, format!("cannot start threads ({error}); ask for fewer with --threads"))
    })
}

/// Runs `load` on a pool of its own, and waits on a thread of its own: a pool's thread would take
/// other work while it waited, which might need this model.
pub(crate) fn load_apart<T: Send>(
    threads: usize,
    load: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let loaded = thread::scope(|scope| scope.spawn(|| pool(threads)?.install(load)).join());
    loaded.unwrap_or_else(|bug| std::panic::resume_unwind(bug))
}

impl Workers {
    pub fn start(models: Models, count: usize) -> Result<Self, Error> {
        let (models, (jobs, queue)) = (Arc::new(models), crossbeam_channel::bounded(count));
        let shared = Arc::new(Shared {
            whole_pool: pool(count)?,
            busy: AtomicUsize::new(0),
            encoded: Mutex::default(),
        });
        for _ in 0..count {
            let worker = Worker {
                queue: queue.clone(),
                models: models.clone(),
                shared: shared.clone(),
                own_pool: pool(1)?,
            };
            thread::spawn(move || worker.queue.iter().for_each(|job| worker.work(job)));
        }
        Ok(Self { jobs, models, shared })
    }

    /// Queues `window`, waiting while the queue is full. What is heard will arrive on the receiver,
    /// which closes empty if a model crashed.
    pub fn submit(&self, window: Window, expected: Expected) -> Receiver<Recognised> {
        let (reply, recognised) = crossbeam_channel::bounded(1);
        let _ = self.jobs.send(Job { window, expected, reply });
        recognised
    }

    /// Runs a small computation at once.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.shared.whole_pool.install(work)
    }
}

struct Worker {
    queue: Receiver<Job>,
    models: Arc<Models>,
    shared: Arc<Shared>,
    own_pool: ThreadPool,
}

impl Worker {
    fn work(&self, Job { window, expected, reply }: Job) {
        let begun =
            self.run(|| Recognition::begin(&self.models, window, &expected)).map(|begun| (begun, reply));
        let mut encoded = self.shared.encoded.lock();
        let (waiting, mut batch): (Vec<_>, Vec<_>) =
            begun.into_iter().partition(|(begun, _)| begun.awaited().is_some());
        encoded.extend(waiting);
        // A queued job will come this way too, so nothing is left waiting.
        if encoded.len() >= BATCH || self.queue.is_empty() {
            batch.append(&mut encoded);
        }
        drop(encoded);
        let (batch, replies): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        for (recognised, reply) in
            self.run(|| Recognition::finish_all(batch)).into_iter().flatten().zip(replies)
        {
            // Fails only if the caller has stopped listening.
            let _ = reply.send(recognised);
        }
    }

    /// Nothing, if `work` panics: a worker that died would leave queued jobs waiting for ever.
    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Option<T> {
        let is_alone = self.shared.busy.fetch_add(1, Ordering::Relaxed) == 0 && self.queue.is_empty();
        let pool = if is_alone { &self.shared.whole_pool } else { &self.own_pool };
        let outcome = catch_unwind(AssertUnwindSafe(|| pool.install(work)));
        self.shared.busy.fetch_sub(1, Ordering::Relaxed);
        outcome.ok()
    }
}
