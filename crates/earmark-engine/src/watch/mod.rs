//! Watches live broadcasts, and raises alerts.
//!
//! ```no_run
//! use earmark_engine::watch::Plan;
//! use earmark_engine::{Archive, Engine, EngineOptions, SpotOptions};
//!
//! let archive = Archive::create("archive")?;
//! let plan = Plan::read("stations.toml", &archive.aliases()?, &SpotOptions::default())?;
//! let mut watch = Engine::new(&EngineOptions::default()).watch(plan, Some(&archive))?;
//! for alert in &mut watch {
//!     println!("{}", alert.message);
//! }
//! watch.finish()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each station has two threads. Its recorder writes tapes and never waits; its listener hears them in
//! order, from memory while it keeps up and from their files when it does not. Logs go to `tracing`.

mod alert;
mod announcer;
mod capacity;
mod channels;
mod clock;
mod comments;
mod cooling;
mod couriers;
mod crew;
mod deck;
mod desk;
mod disk;
mod ear;
mod editing;
mod follower;
mod keeper;
mod listener;
mod logbook;
mod metrics;
mod plan;
mod plan_file;
mod recorder;
mod reloading;
mod sentry;
mod splicer;
mod station;
mod status;
mod supervisor;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, bounded, never, select_biased};
use earmark_archive::Archive;

use crate::{Engine, Error};
pub use alert::{Alert, AlertKind, LiveHit};
use desk::Desk;
pub use editing::{FiledWatchlist, WatchlistEditor, WatchlistSettings, Watchlists};
pub use plan::RESERVE;
pub use plan::{Plan, StreamOptions};
pub use status::{DiskStatus, RecipientStatus, StationState, StationStatus, Status};
use supervisor::Supervisor;

/// How often a thread that waits looks up.
const TICK: Duration = Duration::from_millis(200);
/// Alerts that may wait for whoever reads the [`Watch`].
const MOST_UNREAD: usize = 10_000;

/// A running watch, which yields its alerts. It ends when it is stopped or dropped, or when every
/// station is a file or a pipe that has ended.
pub struct Watch {
    desk: Arc<Desk>,
    alerts: Receiver<Alert>,
    /// Closes when the supervisor ends.
    running: Receiver<()>,
    supervisor: Option<JoinHandle<Result<(), Error>>>,
}

/// Stops or inspects a [`Watch`] from any thread.
#[derive(Clone)]
pub struct Remote(Arc<Desk>);

impl Remote {
    /// Ends the recordings, hears and sends what it can in a few seconds, and leaves the rest for the next start.
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Whether it has been told to stop.
    pub fn is_stopping(&self) -> bool {
        self.0.is_stopping()
    }

    /// Whether it has ended.
    pub fn has_ended(&self) -> bool {
        self.0.has_ended()
    }

    /// How things stand.
    pub fn status(&self) -> Status {
        self.0.status()
    }
}

impl Engine {
    /// Starts watching. With an `archive`, the stations are recorded there, with their alerts and outages, and
    /// whatever an earlier watch left unheard or unsent is taken up. A plan from a file follows that file.
    pub fn watch(&self, plan: Plan, archive: Option<&Archive>) -> Result<Watch, Error> {
        let ((out, alerts), (alive, running)) = (bounded(MOST_UNREAD), bounded(0));
        let supervisor = Supervisor::new(self, plan, archive, out)?;
        let desk = supervisor.desk.clone();
        let supervisor = Some(std::thread::spawn(move || {
            let _alive = alive;
            supervisor.run()
        }));
        Ok(Watch { desk, alerts, running, supervisor })
    }
}

impl Watch {
    /// What stops and inspects it.
    pub fn remote(&self) -> Remote {
        Remote(self.desk.clone())
    }

    /// Stops it, waits, and says if anything went unheard for good or could not start.
    pub fn finish(mut self) -> Result<(), Error> {
        self.end()
    }

    fn end(&mut self) -> Result<(), Error> {
        self.desk.stop();
        self.alerts = never();
        let ended = self.supervisor.take().map(JoinHandle::join);
        ended.map_or(Ok(()), |ended| ended.unwrap_or_else(|bug| std::panic::resume_unwind(bug)))
    }
}

impl Iterator for Watch {
    type Item = Alert;

    fn next(&mut self) -> Option<Alert> {
        select_biased! {
            recv(self.alerts) -> alert => alert.ok(),
            recv(self.running) -> _ => self.alerts.try_recv().ok(),
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
