//! Which workers there are, as their notices tell.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use super::notices::{Profile, WorkerNotice};

/// A worker that is silent for this long has gone.
const SILENCE: Duration = Duration::from_secs(5);

/// News of a [`Fleet`](super::Fleet).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FleetEvent {
    /// The workers that can do this job, by name. It comes every second.
    Workers(Vec<WorkerStatus>),
    /// Something that holds the job up, or has ceased to: a refused or broken worker, none at all, a lost connection.
    Caution(String),
}

/// How one worker stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorkerStatus {
    /// Its machine's name and its process's id.
    pub name: String,
    /// Seconds of audio for each second that it has worked.
    pub speed: Option<f64>,
    /// The name of the file of this job that it is hearing, and how much of that it has heard, from 0 to 1.
    pub in_hand: Option<(String, f64)>,
}

pub(super) struct Roll {
    job: String,
    profile: Profile,
    present: BTreeMap<String, (Instant, WorkerStatus)>,
    told: HashSet<String>,
    /// Since when there has been no worker; nothing, once that has been told.
    deserted: Option<Instant>,
}

impl Roll {
    pub fn new(job: String, profile: Profile) -> Self {
        Self { job, profile, present: BTreeMap::new(), told: HashSet::new(), deserted: Some(Instant::now()) }
    }

    pub fn count(&self) -> usize {
        self.present.len()
    }

    pub fn hear(&mut self, notice: WorkerNotice) -> Option<FleetEvent> {
        let WorkerNotice { name, profile, in_hand, share, effort: [heard, spent], fault } = notice;
        let refusal = profile.unfitness(&self.profile).map(|why| format!("{name} is refused: {why}"));
        if let Some(caution) = refusal.or(fault.map(|fault| format!("{name} cannot work: {fault}"))) {
            return self.told.insert(caution.clone()).then_some(FleetEvent::Caution(caution));
        }
        let in_hand = in_hand.filter(|(job, _)| *job == self.job).map(|(_, file)| (file, share));
        let status =
            WorkerStatus { name: name.clone(), speed: (heard > 0.0).then(|| heard / spent), in_hand };
        self.present.insert(name, (Instant::now(), status));
        self.deserted = Some(Instant::now());
        None
    }

    /// Drops those that have gone, and says how the rest stand.
    pub fn call(&mut self) -> impl Iterator<Item = FleetEvent> + use<> {
        self.present.retain(|_, (heard, _)| heard.elapsed() < SILENCE);
        let caution = self.deserted.take_if(|since| since.elapsed() > SILENCE).map(|_| {
            FleetEvent::Caution(
                "waiting for a worker; start `earmark worker --queue` with the same address".to_owned(),
            )
        });
        caution
            .into_iter()
            .chain([FleetEvent::Workers(self.present.values().map(|(_, it)| it.clone()).collect())])
    }
}
