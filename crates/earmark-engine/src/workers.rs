//! The threads that run the recogniser: one window each, which beats sharing one window's products.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crossbeam_channel::{Receiver, Sender};
use earmark_audio::Window;
use earmark_lattice::{Slot, Vocabulary};
use earmark_models::Parakeet;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, ErrorKind};

struct Job {
    window: Window,
    reply: Sender<Vec<Slot>>,
}

/// The threads end when the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Workers {
    jobs: Sender<Job>,
    pub vocabulary: Arc<Vocabulary>,
}

pub(crate) fn pool(threads: usize) -> Result<ThreadPool, Error> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        Error::new(ErrorKind::Setup, format!("cannot start threads ({error}); ask for fewer with --threads"))
    })
}

impl Workers {
    /// Starts a worker for each thread of `whole_pool`, which they borrow for a lone window.
    pub fn start(model: Parakeet, whole_pool: ThreadPool) -> Result<Self, Error> {
        let (count, vocabulary) = (whole_pool.current_num_threads(), model.vocabulary().clone());
        let (jobs, queue) = crossbeam_channel::bounded::<Job>(count);
        let shared = Arc::new((model, whole_pool, AtomicUsize::new(0)));
        for _ in 0..count {
            let (queue, shared, own_pool) = (queue.clone(), shared.clone(), pool(1)?);
            thread::spawn(move || {
                let (model, whole_pool, busy) = &*shared;
                for job in &queue {
                    let is_alone = busy.fetch_add(1, Ordering::Relaxed) == 0 && queue.is_empty();
                    let pool = if is_alone { whole_pool } else { &own_pool };
                    // A worker that died would leave queued jobs waiting for ever.
                    let slots =
                        catch_unwind(AssertUnwindSafe(|| pool.install(|| model.recognise(&job.window))));
                    busy.fetch_sub(1, Ordering::Relaxed);
                    if let Ok(slots) = slots {
                        // Fails only if the caller has stopped listening.
                        let _ = job.reply.send(slots);
                    }
                }
            });
        }
        Ok(Self { jobs, vocabulary })
    }

    /// Queues `window`, waiting while the queue is full. Its slots will arrive on the receiver,
    /// which closes empty if the recogniser crashed.
    pub fn submit(&self, window: Window) -> Receiver<Vec<Slot>> {
        let (reply, slots) = crossbeam_channel::bounded(1);
        let _ = self.jobs.send(Job { window, reply });
        slots
    }
}
