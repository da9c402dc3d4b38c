//! How a watch stands at one moment.

use earmark_archive::{Archive, Cause, Moment, Selection};
use earmark_audio::Length;
use jiff::{SignedDuration, Timestamp};

use crate::Error;
use crate::cautions::counted;

/// A watch writes its log more often than this.
const LOGGED_WITHIN: SignedDuration = SignedDuration::from_secs(8);

/// How a watch stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// Each station.
    pub stations: Vec<StationStatus>,
    /// Each recipient.
    pub recipients: Vec<RecipientStatus>,
    /// The disk that tapes are on.
    pub disk: DiskStatus,
}

impl Status {
    /// What keeps audio from being stored, or alerts from being sent.
    pub fn problems(&self) -> Vec<String> {
        let is_full = !self.disk.has_room && !self.stations.is_empty();
        let disk = is_full.then(|| "the disk is full, so no audio is being kept".to_owned());
        let unreached =
            self.recipients.iter().filter_map(|RecipientStatus { name, waiting, fault, .. }| {
                Some(format!(
                    "{} cannot reach {name}: {}",
                    counted(*waiting, "alert"),
                    fault.as_ref().filter(|_| *waiting > 0)?
                ))
            });
        disk.into_iter().chain(unreached).collect()
    }
}

/// Whether a station is being received.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StationState {
    /// It has had no audio yet, and no fault.
    Connecting,
    /// Sound is arriving.
    OnAir,
    /// None is.
    Out(Cause),
}

impl StationState {
    /// As one word: `connecting`, `on_air`, or the name of its [`Cause`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::OnAir => "on_air",
            Self::Out(cause) => cause.name(),
        }
    }

    /// Each station's name, state and delay, as the log in `archive` has them, for a watch that another process
    /// runs or none does. The delay is that of searches, which are some seconds behind alerts.
    pub fn logged(archive: &Archive) -> Result<Vec<(String, Self, Length)>, Error> {
        let mut lately = Selection::default();
        lately.since = Some(Moment::Instant(Timestamp::now() - LOGGED_WITHIN, None));
        let (outages, tapes, mut stations) =
            (archive.outages(&lately)?, archive.unheard_tapes()?, Vec::new());
        for station in archive.watched()?.into_iter().filter(|it| !it.is_retired).map(|it| it.station) {
            let last = outages.iter().filter(|it| it.station == station).max_by_key(|it| it.end);
            let backlogs = tapes.iter().filter(|it| it.station == station).map(|it| archive.backlog(it));
            let delay = backlogs.sum::<Result<_, _>>()?;
            stations.push((station, last.map_or(Self::OnAir, |outage| Self::Out(outage.cause)), delay));
        }
        Ok(stations)
    }
}

/// How a station stands. Totals are since the watch began.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StationStatus {
    /// Its name.
    pub name: String,
    /// Its state.
    pub state: StationState,
    /// The title that its stream last announced.
    pub title: Option<String>,
    /// How much audio has arrived.
    pub received: Length,
    /// How much of that has yet to be heard.
    pub delay: Length,
    /// How much went unheard for good, for want of time, room or a model.
    pub lost: Length,
    /// How often it has tried to connect.
    pub connections: u64,
    /// How many hits it has had, with those that were held back.
    pub hits: u64,
    /// How many bytes have been written to its tapes.
    pub bytes: u64,
}

/// How a recipient stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecipientStatus {
    /// Its name.
    pub name: String,
    /// How many alerts have yet to reach it.
    pub waiting: usize,
    /// How many have.
    pub delivered: u64,
    /// How many tries have failed.
    pub failures: u64,
    /// Why the last one did, if it did.
    pub fault: Option<String>,
}

/// How the disk stands.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DiskStatus {
    /// In bytes, with the reserve.
    pub free: u64,
    /// Whether audio is being kept.
    pub has_room: bool,
    /// Until only the reserve is left, if nothing is deleted. It is known once audio has come.
    pub days_left: Option<f64>,
}
