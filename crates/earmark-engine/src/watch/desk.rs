//! What all the threads of a watch share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use earmark_archive::Archive;
use earmark_models::SentenceEncoder;

use super::couriers::Couriers;
use super::keeper::Heard;
use super::station::Station;
use super::{Alert, DiskStatus, Plan, Status, lock};
use crate::{Engine, Error};

/// How long listening may go on once a stop is asked for.
const GRACE: Duration = Duration::from_secs(10);
const BETWEEN_COMPLAINTS: Duration = Duration::from_secs(60);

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
    pub complained_at: Mutex<Option<Instant>>,
}

impl Desk {
    pub fn plan(&self) -> Arc<Plan> {
        lock(&self.plan).clone()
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

    /// Logs a failure to write to the archive, but not again and again.
    pub fn complain(&self, error: impl ToString) {
        let mut last = lock(&self.complained_at);
        if last.is_none_or(|at| at.elapsed() > BETWEEN_COMPLAINTS) {
            *last = Some(Instant::now());
            tracing::error!(
                reason = error.to_string(),
                "cannot write to the archive; listening and alerts go on"
            );
        }
    }

    pub fn status(&self) -> Status {
        Status {
            stations: lock(&self.stations).iter().map(|station| station.status()).collect(),
            recipients: self.plan().recipients.keys().map(|name| self.couriers.status(name)).collect(),
            disk: *lock(&self.disk),
        }
    }
}
