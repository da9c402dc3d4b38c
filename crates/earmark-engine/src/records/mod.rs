//! Results as flat records with the documented field names, for JSON lines, CSV and the HTTP API.

mod archive;
mod hits;
mod stories;
pub mod table;
mod words;

use earmark_archive::{Archived, TimeZone};
use earmark_audio::{Length, Time};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::Serialize;
use utoipa::ToSchema;

pub use archive::{CountRecord, OutageRecord, RecordingRecord};
pub use hits::{AttemptRecord, HitRecord};
pub use stories::{StoryMentionsRecord, StoryRecord, WindowRecord};
pub use words::{SegmentRecord, WordRecord};

/// Three decimals, which widening an `f32` would otherwise bury in digits.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}

fn hours(length: Length) -> f64 {
    (length.hours() * 1e6).round() / 1e6
}

/// As lines give a time of day.
pub(crate) fn zoned(clock: &ZonedDateTime) -> String {
    format!("{:.3}", clock.timestamp().display_with_offset(clock.offset())).replace(".000", "")
}

/// What lines about archived audio add, where it is known.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub(crate) struct Whence {
    recording_id: Option<String>,
    station: Option<String>,
    #[schema(value_type = Option<String>)]
    date: Option<Date>,
    time: Option<String>,
}

impl Whence {
    pub fn new(recording: Option<&Archived>, at: Time, zone: Option<&TimeZone>) -> Self {
        recording.map_or_else(Self::default, |recording| Self {
            recording_id: Some(recording.id.clone()),
            station: recording.station.clone(),
            date: recording.date_at(at, zone),
            time: recording.clock_at(at, zone).as_ref().map(zoned),
        })
    }

    /// For what is heard live at `clock`. It has an id if it is being recorded.
    pub fn live(recording_id: Option<&str>, station: &str, clock: &ZonedDateTime) -> Self {
        let (recording_id, station) = (recording_id.map(str::to_owned), Some(station.to_owned()));
        Self { recording_id, station, date: Some(clock.date()), time: Some(zoned(clock)) }
    }
}
