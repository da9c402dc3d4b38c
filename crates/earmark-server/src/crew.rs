//! The threads that do requests' work. Each kind of work has its own, so that a slow kind holds up no other.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::fault::{Code, Reply};

pub(crate) struct Crews {
    /// Pages of hits, and whatever else takes milliseconds.
    pub quick: Crew,
    /// Whatever reads every hit.
    pub thorough: Crew,
    pub playing: Crew,
    pub cutting: Crew,
    /// Whatever runs a model.
    pub judging: Crew,
    pub receiving: Places,
    pub streaming: Places,
}

impl Crews {
    pub fn new() -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            quick: Crew::new("searches", 3 * cores, 1, 500, 30)?,
            thorough: Crew::new("counts and exports", 2, cores, 20, 300)?,
            playing: Crew::new("players", 2 * cores, 1, 100, 120)?,
            cutting: Crew::new("clips", 2, 1, 20, 1200)?,
            judging: Crew::new("timelines and searches by sound", 2, 1, 20, 600)?,
            receiving: Places::new("uploads", 8),
            streaming: Places::new("streams of alerts", 200),
        })
    }
}

/// A limit on how many of something there are at once.
pub(crate) struct Places {
    what: &'static str,
    count: usize,
    free: Arc<Semaphore>,
}

impl Places {
    fn new(what: &'static str, count: usize) -> Self {
        Self { what, count, free: Arc::new(Semaphore::new(count)) }
    }

    pub fn take(&self) -> Reply<OwnedSemaphorePermit> {
        let Self { what, count, free } = self;
        let busy = |_| Code::Busy.because(format!("there are {count} {what} already; try again in a moment"));
        free.clone().try_acquire_owned().map_err(busy)
    }
}

/// Each job has a rayon pool to itself: in a shared one, a short job could wait behind a long one.
pub(crate) struct Crew {
    places: Places,
    idle: Mutex<mpsc::UnboundedReceiver<Arc<ThreadPool>>>,
    done: mpsc::UnboundedSender<Arc<ThreadPool>>,
    patience: Duration,
}

/// Set once nobody waits for a job.
pub(crate) type Abandoned = Arc<AtomicBool>;

struct AbandonOnDrop(Abandoned);

impl Drop for AbandonOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Crew {
    /// It does `jobs` at once, each on so many `threads`, lets so many more wait, and gives each `seconds` in all.
    fn new(
        what: &'static str,
        jobs: usize,
        threads: usize,
        waiting: usize,
        seconds: u64,
    ) -> io::Result<Self> {
        let (done, idle) = mpsc::unbounded_channel();
        for _ in 0..jobs {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
            done.send(Arc::new(pool)).expect("the receiver is here");
        }
        let (places, patience) = (Places::new(what, jobs + waiting), Duration::from_secs(seconds));
        Ok(Self { places, idle: Mutex::new(idle), done, patience })
    }

    /// Does `job` in its turn.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(Abandoned) -> Reply<T> + Send + 'static,
    ) -> Reply<T> {
        let (place, waiter) = (self.places.take()?, AbandonOnDrop(Abandoned::default()));
        let outcome = async {
            let pool = self.idle.lock().await.recv().await.expect("the sender is here");
            let ((reply, outcome), abandoned, done) =
                (oneshot::channel(), waiter.0.clone(), self.done.clone());
            pool.clone().spawn(move || {
                let outcome = catch_unwind(AssertUnwindSafe(|| job(abandoned)));
                drop((place, done.send(pool)));
                drop(outcome.map(|outcome| reply.send(outcome)));
            });
            outcome.await.unwrap_or_else(|_| {
                Err(Code::Internal.because("this stopped on a bug in earmark; please report it"))
            })
        };
        tokio::time::timeout(self.patience, outcome).await.unwrap_or_else(|_| {
            let seconds = self.patience.as_secs();
            Err(Code::TooSlow
                .because(format!("this took over {seconds} s; ask for fewer terms, or a shorter time")))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_crew_refuses_too_much_and_outlives_a_crash_and_a_slow_job() {
        let crew = Crew::new("tests", 1, 1, 1, 1).unwrap();
        let slow = |abandoned: Abandoned| {
            while !abandoned.load(Relaxed) {
                std::thread::sleep(Duration::from_millis(5));
            }
            Ok(())
        };
        let (first, _, third) = tokio::join!(biased; crew.run(slow), crew.run(slow), crew.run(slow));
        assert!(first.unwrap_err().error.contains("took over 1 s"));
        assert!(third.unwrap_err().error.contains("2 tests already"));
        assert!(crew.run::<()>(|_| panic!("on purpose")).await.unwrap_err().error.contains("bug"));
        assert_eq!(crew.run(|_| Ok(7)).await.unwrap(), 7);
    }
}
