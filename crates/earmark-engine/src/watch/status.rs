//! How a watch stands at one moment.

use earmark_archive::Cause;
use earmark_audio::Length;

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
