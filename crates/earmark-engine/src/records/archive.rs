//! What an archive holds, and what it lacks.

use earmark_archive::{Archived, Count, Grouping, Outage, Outcome, Taken, TimeZone, zone_name};
use earmark_audio::{Span, Time};
use jiff::civil::Date;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Whence, hours, zoned};

/// An [`Archived`] recording, as `earmark list`, `index`, `edit` and `remove` print it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct RecordingRecord {
    recording: String,
    #[serde(flatten)]
    whence: Whence,
    timezone: Option<String>,
    duration: f64,
    listened: f64,
    track: usize,
    language: Option<String>,
    languages: String,
    model: Option<String>,
    sha256: Option<String>,
    problem: Option<String>,
    superseded: bool,
    outcome: Option<&'static str>,
}

impl RecordingRecord {
    /// The record of `recording`, with its time in `zone` or else where it was broadcast.
    pub fn new(recording: &Archived, zone: Option<&TimeZone>) -> Self {
        let start = recording
            .clock_at(Time::ZERO, zone)
            .or(recording.aired.as_ref().map(|aired| aired.start.clone()));
        Self {
            recording: recording.source.to_string(),
            whence: Whence::new(Some(recording), Time::ZERO, zone),
            timezone: start.as_ref().map(zone_name),
            duration: recording.length.seconds(),
            listened: recording.listened(Span::ALL).seconds(),
            track: recording.track,
            language: recording.languages().next().map(str::to_owned),
            languages: recording.languages().collect::<Vec<_>>().join(" "),
            model: recording.models().next().map(str::to_owned),
            sha256: recording.sha256.clone(),
            problem: recording.problem.clone(),
            superseded: recording.is_superseded,
            outcome: None,
        }
    }

    /// The record of a recording that was just indexed.
    pub fn of_taken(Taken { recording, outcome, .. }: &Taken) -> Self {
        Self { outcome: Some(Outcome::name(outcome)), ..Self::new(recording, None) }
    }
}

/// A [`Count`], as `earmark search --count-by` prints it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct CountRecord {
    query: String,
    #[schema(value_type = Option<String>)]
    day: Option<Date>,
    timezone: Option<String>,
    station: Option<String>,
    recording: Option<String>,
    recording_id: Option<String>,
    mentions: usize,
    hours: f64,
    recordings: usize,
    unread: usize,
}

impl CountRecord {
    /// The record of `count`, which was made by `grouping`.
    pub fn new(count: &Count, grouping: Grouping) -> Self {
        let recording = (grouping == Grouping::Recording).then_some(&count.first);
        Self {
            query: count.query.to_string(),
            day: count.day,
            timezone: Some(count.zones.join(" ")).filter(|zones| !zones.is_empty()),
            station: count.station.clone(),
            recording: recording.map(|recording| recording.source.to_string()),
            recording_id: recording.map(|recording| recording.id.clone()),
            mentions: count.mentions,
            hours: hours(count.listened),
            recordings: count.recordings,
            unread: count.unread,
        }
    }
}

/// An [`Outage`], as `earmark outages` prints it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct OutageRecord {
    station: String,
    since: String,
    until: String,
    duration: f64,
    cause: &'static str,
    detail: String,
}

impl OutageRecord {
    /// The record of `outage`.
    pub fn new(outage: &Outage) -> Self {
        Self {
            station: outage.station.clone(),
            since: zoned(&outage.start),
            until: zoned(&outage.end.to_zoned_datetime(outage.start.time_zone().clone())),
            duration: outage.length().as_millis() as f64 / 1000.0,
            cause: outage.cause.name(),
            detail: outage.detail.clone(),
        }
    }
}
