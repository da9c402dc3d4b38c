//! Starts and ends the stations' threads to match the plan, and writes their logbooks to the archive.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use earmark_archive::Archive;
use earmark_audio::Length;
use jiff::Timestamp;
use parking_lot::Mutex;
use tempfile::TempDir;
use tracing::{info, warn};

use super::crew::Crew;
use super::desk::Desk;
use super::disk::DiskGauge;
use super::keeper::{self, Heard};
use super::metrics::Metrics;
use super::plan::refusal;
use super::reloading::Reloader;
use super::{Alert, AlertKind, Plan, TICK, capacity};
use crate::cautions::roughly;
use crate::error::CRASHED;
use crate::{Engine, Error, ErrorKind};

const LOOKED_AT_EVERY: Duration = Duration::from_secs(1);
const WRITTEN_EVERY: Duration = Duration::from_secs(5);
/// How long the last alerts are waited for.
const LAST_POST: Duration = Duration::from_secs(5);

pub(super) struct Supervisor {
    pub desk: Arc<Desk>,
    crews: Vec<Crew>,
    heard: Receiver<Heard>,
    reloader: Option<Reloader>,
    metrics: Option<Metrics>,
    gauge: DiskGauge,
    /// The right to record in the archive; or without one, the folder that tapes wait in.
    _home: (Option<File>, Option<TempDir>),
}

impl Supervisor {
    pub fn new(
        engine: &Engine,
        plan: Plan,
        archive: Option<&Archive>,
        out: Sender<Alert>,
    ) -> Result<Self, Error> {
        earmark_audio::require_ffmpeg()?;
        let claim = archive.map(Archive::claim_for_watching).transpose()?;
        let scratch = archive.is_none().then(|| TempDir::with_prefix("earmark-")).transpose();
        let scratch = scratch.map_err(|error| refusal(format!("cannot make a temporary folder: {error}")))?;
        let folder = archive
            .map(Archive::path)
            .or(scratch.as_ref().map(TempDir::path))
            .expect("there is one or the other");
        let (reloader, address, (to_keeper, heard)) =
            (plan.origin.clone().map(Reloader::new), plan.metrics, unbounded());
        let (stations, disk, couriers, readiness, stopped_at, has_ended, complaints, capacities) =
            Default::default();
        let desk = Arc::new(Desk {
            engine: engine.clone(),
            archive: archive.cloned(),
            folder: folder.canonicalize().unwrap_or(folder.to_owned()),
            plan: Mutex::new(Arc::new(plan)),
            heard: to_keeper,
            stations,
            disk,
            couriers,
            out,
            readiness,
            stopped_at,
            has_ended,
            complaints,
            capacities,
        });
        let metrics = address.map(|address| Metrics::serve(&desk, address)).transpose()?;
        for alert in archive.map(Archive::undelivered_alerts).transpose()?.unwrap_or_default() {
            let line = serde_json::from_str(&alert.line).unwrap_or_default();
            desk.couriers.send(&desk, &alert.id, Arc::new(line), &alert.undelivered);
        }
        Ok(Self {
            desk,
            crews: Vec::new(),
            heard,
            reloader,
            metrics,
            gauge: DiskGauge::default(),
            _home: (claim, scratch),
        })
    }

    pub fn run(mut self) -> Result<(), Error> {
        let (desk, heard, is_last) = (self.desk.clone(), self.heard.clone(), AtomicBool::new(false));
        desk.archive
            .iter()
            .for_each(|archive| info!(archive = archive.path().display().to_string(), "recording"));
        capacity::caution(&desk);
        self.gauge.read(&desk);
        // Recording starts at once, since a model may take minutes to download.
        self.staff();
        let ours = desk.clone();
        thread::spawn(move || {
            ours.readiness.get_or_init(|| capacity::prepare(&ours)).is_err().then(|| ours.stop())
        });
        thread::scope(|scope| {
            if let Some(archive) = &desk.archive {
                scope.spawn(|| keeper::keep(&desk, archive, &heard, || is_last.load(SeqCst)));
            }
            self.oversee();
            is_last.store(true, SeqCst);
        });
        let ended = Instant::now();
        while !desk.couriers.are_idle() && ended.elapsed() < LAST_POST {
            thread::sleep(TICK / 4);
        }
        desk.has_ended.store(true, SeqCst);
        desk.is_stopping().then(|| info!("stopped"));
        self.verdict()
    }

    fn oversee(&mut self) {
        let (mut looked, mut written) = (Instant::now(), Instant::now());
        let has_all_ended = |crews: &[Crew]| crews.iter().all(|crew| crew.listener.is_finished());
        while !has_all_ended(&self.crews)
            || (!self.desk.is_stopping() && self.crews.iter().any(|it| it.station.is_dropped()))
        {
            thread::sleep(TICK / 2);
            if looked.elapsed() >= LOOKED_AT_EVERY && !self.desk.is_stopping() {
                looked = Instant::now();
                self.gauge.read(&self.desk);
                self.reload();
                self.staff();
            }
            self.crews.iter_mut().for_each(|crew| crew.report(&self.desk));
            self.desk.tell_of_complaint();
            let has_news = self.crews.iter().any(|crew| crew.station.logbook().has_news_to_write());
            if written.elapsed() >= if has_news { TICK } else { WRITTEN_EVERY } {
                written = Instant::now();
                self.write_logbooks();
            }
        }
        self.write_logbooks();
    }

    fn reload(&mut self) {
        let Some(plan) = self.reloader.as_mut().and_then(|it| it.look(self.desk.archive.as_ref())) else {
            return;
        };
        let with_metrics = |plan: Plan| {
            if plan.metrics != self.metrics.as_ref().map(|metrics| metrics.address) {
                self.metrics = plan.metrics.map(|address| Metrics::serve(&self.desk, address)).transpose()?;
            }
            Ok(plan)
        };
        match plan.and_then(with_metrics) {
            Ok(plan) => {
                info!(
                    stations = plan.stations.len(),
                    watchlists = plan.watchlists.len(),
                    "the new settings are in use"
                );
                let (before, desk) =
                    (std::mem::replace(&mut *self.desk.plan.lock(), Arc::new(plan)), self.desk.clone());
                capacity::caution(&desk);
                if capacity::demand(&desk, &before) != capacity::demand(&desk, &desk.plan()) {
                    let unheard = |error| {
                        format!("some stations are recorded, but cannot be heard until a restart: {error}")
                    };
                    thread::spawn(move || {
                        capacity::prepare(&desk)
                            .map_err(|error| desk.notify(AlertKind::Overload, None, unheard(error)))
                    });
                }
            }
            Err(error) => {
                self.desk.notify(AlertKind::BadEdit, None, format!("the old settings stay: {error}"))
            }
        }
    }

    /// Gives each station of the plan a crew, and lets the others finish.
    fn staff(&mut self) {
        let plan = self.desk.plan();
        for Crew { station, .. } in &self.crews {
            match plan.station(&station.name) {
                Some(_) if station.is_dropped() => station.is_relieved.store(true, SeqCst),
                Some(settings) => *station.plan.lock() = settings.clone(),
                None => station.is_dropped.store(true, SeqCst),
            }
        }
        // A station that has come back waits for its last crew, so that its tapes are heard once.
        let has_left = |crew: &Crew| crew.station.is_dropped() && crew.listener.is_finished();
        if self.crews.iter().any(has_left) {
            self.write_logbooks();
            self.crews.retain(|crew| !has_left(crew));
        }
        for settings in &plan.stations {
            if self.crews.iter().all(|crew| crew.station.name != settings.name) {
                self.crews.push(Crew::start(&self.desk, settings));
            }
        }
        *self.desk.stations.lock() = self.crews.iter().map(|crew| crew.station.clone()).collect();
    }

    fn write_logbooks(&self) {
        let now = Timestamp::now();
        let (entries, counts): (Vec<_>, Vec<_>) = self
            .crews
            .iter()
            .map(|crew| crew.station.logbook().entries(now, crew.listener.is_finished()))
            .unzip();
        match self.desk.archive.as_ref().map_or(Ok(()), |archive| archive.log(&entries.concat())) {
            Ok(()) => {
                self.crews.iter().zip(counts).for_each(|(crew, count)| crew.station.logbook().forget(count))
            }
            Err(error) => self.desk.complain(error),
        }
    }

    fn verdict(self) -> Result<(), Error> {
        self.desk.readiness.get().cloned().unwrap_or(Ok(()))?;
        let mut problems = Vec::new();
        for Crew { station, listener, .. } in self.crews {
            let (status, fault) = (station.status(), station.tally().fault.take());
            let unheard = roughly((status.delay + status.lost).into());
            let problem = match &self.desk.archive {
                _ if listener.join().is_err() => Some(CRASHED.to_owned()),
                Some(_) if status.delay > Length::ZERO => {
                    warn!(
                        station = station.name,
                        "{unheard} is recorded, and will be heard at the next start"
                    );
                    fault
                }
                None if status.delay + status.lost > Length::ZERO => {
                    Some(format!("{unheard} of it was not heard"))
                }
                None if status.received == Length::ZERO => {
                    fault.or(Some("no audio came, so nothing was listened to".to_owned()))
                }
                _ => fault,
            };
            problems.extend(problem.map(|problem| format!("{}: {problem}", station.name)));
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::PartlyHeard, problems.join("\n")))
        }
    }
}
