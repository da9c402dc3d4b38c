//! Delivers alerts, and tries again until they arrive. Each recipient has a thread, so one that is down holds up no other.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use tracing::{info, warn};

use super::RecipientStatus;
use super::desk::Desk;

const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// After any failure, so that a long queue does not hammer a server that is down.
const REST: Duration = Duration::from_secs(1);
const IDLE: Duration = Duration::from_millis(50);
/// For one recipient. Later ones stay in the archive, and are taken up at the next start.
const MOST_WAITING: usize = 100_000;

#[derive(Default)]
pub(super) struct Couriers(Mutex<BTreeMap<String, Arc<Mutex<Queue>>>>);

#[derive(Default)]
struct Queue {
    /// By whether each has failed, when it is next tried, and its id; with how long it waits if that fails.
    /// New ones go first, so that those that always fail delay no others.
    waiting: BTreeMap<(bool, Instant, String), (Arc<Value>, Duration)>,
    is_sending: bool,
    delivered: u64,
    failures: u64,
    fault: Option<String>,
}

impl Couriers {
    pub fn send(&self, desk: &Arc<Desk>, id: &str, line: Arc<Value>, recipients: &[String]) {
        for name in recipients {
            let queue = self.0.lock().entry(name.clone()).or_insert_with(|| start(desk, name)).clone();
            let waiting = &mut queue.lock().waiting;
            if waiting.len() < MOST_WAITING {
                waiting.insert((false, Instant::now(), id.to_owned()), (line.clone(), REST));
            }
        }
    }

    /// Whether nothing is on its way to a recipient that is answering.
    pub fn are_idle(&self) -> bool {
        let is_idle =
            |queue: &Queue| !queue.is_sending && (queue.waiting.is_empty() || queue.fault.is_some());
        self.0.lock().values().all(|queue| is_idle(&queue.lock()))
    }

    /// Each recipient that has alerts waiting, and how many.
    pub fn waiting(&self) -> Vec<(String, usize)> {
        let counts = self
            .0
            .lock()
            .iter()
            .map(|(name, queue)| (name.clone(), queue.lock().waiting.len()))
            .collect::<Vec<_>>();
        counts.into_iter().filter(|&(_, count)| count > 0).collect()
    }

    pub fn status(&self, name: &str) -> RecipientStatus {
        let queue = self.0.lock().get(name).cloned().unwrap_or_default();
        let Queue { waiting, is_sending, delivered, failures, fault } = &*queue.lock();
        let (name, waiting) = (name.to_owned(), waiting.len() + usize::from(*is_sending));
        RecipientStatus { name, waiting, delivered: *delivered, failures: *failures, fault: fault.clone() }
    }
}

fn start(desk: &Arc<Desk>, name: &str) -> Arc<Mutex<Queue>> {
    let queue = Arc::default();
    let (desk, name, ours) = (desk.clone(), name.to_owned(), Arc::clone(&queue));
    thread::spawn(move || {
        while !desk.has_ended() {
            thread::sleep(deliver_next(&desk, &name, &ours));
        }
    });
    queue
}

/// Returns how long to rest.
fn deliver_next(desk: &Desk, recipient: &str, queue: &Mutex<Queue>) -> Duration {
    let (plan, mut held) = (desk.plan(), queue.lock());
    let due = held.waiting.first_entry().filter(|first| first.key().1 <= Instant::now());
    // The alerts of a recipient that has left the plan wait for it to come back.
    let Some((channel, due)) = plan.recipients.get(recipient).zip(due) else { return IDLE };
    let ((_, _, id), (line, wait)) = due.remove_entry();
    held.is_sending = true;
    drop(held);

    let fault = channel.send(&line).err();
    if let Some(archive) = desk.archive.as_ref().filter(|_| fault.is_none()) {
        // If this cannot be written, it is sent again at the next start, under the same id.
        let _ = archive.mark_delivered(&id, recipient);
    }
    let queue = &mut *queue.lock();
    match &fault {
        Some(reason) if queue.fault != fault => {
            warn!(recipient, reason, "cannot deliver an alert; it will be tried again")
        }
        None if queue.fault.is_some() => info!(recipient, "alerts are being delivered again"),
        _ => {}
    }
    (queue.is_sending, queue.fault) = (false, fault);
    if queue.fault.is_none() {
        queue.delivered += 1;
        return Duration::ZERO;
    }
    queue.failures += 1;
    queue.waiting.insert((true, Instant::now() + wait, id), (line, LONGEST_WAIT.min(2 * wait)));
    REST
}
