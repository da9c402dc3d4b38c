//! What all the threads of a watch share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use earmark_archive::Archive;
use earmark_models::SentenceEncoder;
use parking_lot::Mutex;

use super::couriers::Couriers;
use super::keeper::Heard;
use super::station::Station;
use super::{Alert, AlertKind, DiskStatus, Plan, Status};
use crate::{Engine, Error, Language};

/// How long listening may go on once a stop is asked for.
const GRACE: Duration = Duration::from_secs(10);
/// Between lines of the log about failures to write, and between alerts.
const BETWEEN_COMPLAINTS: [Duration; 2] = [Duration::from_secs(60), Duration::from_secs(3600)];

pub(super) struct Desk {
    pub engine: Engine,
    pub archive: Option<Archive>,
    /// What tapes' locations are relative to: the archive's folder, or a temporary one.
    pub folder: PathBuf,
    pub plan: Mutex<Arc<Plan>>,
    pub stations: Mutex<Vec<Arc<Station>>>,
    pub disk: Mutex<DiskStatus>,
    pub couriers: Couriers,
    pub out: Sender<Alert>,
    /// To the keeper.
    pub heard: Sender<Heard>,
    /// Set when the models have loaded, or failed to.
    pub readiness: OnceLock<Result<(), Error>>,
    pub stopped_at: OnceLock<Instant>,
    pub has_ended: AtomicBool,
    pub complaints: Mutex<Complaints>,
    /// How many stations in each language this machine can hear.
    pub capacities: Mutex<BTreeMap<Language, f64>>,
}

#[derive(Default)]
pub(super) struct Complaints {
    /// When one was last logged, and when one last raised an alert.
    last: [Option<Instant>; 2],
    untold: Option<String>,
}

impl Desk {
    pub fn plan(&self) -> Arc<Plan> {
        self.plan.lock().clone()
    }

    pub fn stop(&self) {
        self.stopped_at.get_or_init(Instant::now);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopped_at.get().is_some()
    }

    /// Whether what is left must wait for the next start.
    pub fn is_overdue(&self) -> bool {
        self.stopped_at.get().is_some_and(|at| at.elapsed() > GRACE)
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(SeqCst)
    }

    /// The sentence encoder, if stories are being found.
    pub fn encoder(&self) -> Option<&SentenceEncoder> {
        self.archive.as_ref().and_then(|_| self.engine.encoder.model().ok())
    }

    /// Reports a failure to write, but not again and again. It does not wait for the disk.
    pub fn complain(&self, error: impl ToString) {
        let Complaints { last, untold } = &mut *self.complaints.lock();
        let [logs, alerts] = [0, 1].map(|at| {
            let is_due = last[at].is_none_or(|last| last.elapsed() > BETWEEN_COMPLAINTS[at]);
            is_due.then(|| last[at] = Some(Instant::now())).is_some()
        });
        let news = format!(
            "something could not be stored, though listening and alerts go on: {}",
            error.to_string()
        );
        if alerts {
            *untold = Some(news);
        } else if logs {
            tracing::warn!("{news}");
        }
    }

    pub fn tell_of_complaint(self: &Arc<Self>) {
        let news = self.complaints.lock().untold.take();
        news.into_iter().for_each(|news| self.notify(AlertKind::CannotStore, None, news));
    }

    pub fn status(&self) -> Status {
        Status {
            stations: self.stations.lock().iter().map(|station| station.status()).collect(),
            recipients: self.plan().recipients.keys().map(|name| self.couriers.status(name)).collect(),
            disk: *self.disk.lock(),
        }
    }
}
