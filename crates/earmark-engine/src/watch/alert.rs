//! An alert, and its way into the archive and on to its recipients.

use std::sync::Arc;

use earmark_archive::{AlertEntry, Archive, TimeZone};
use earmark_audio::Source;
use earmark_spot::Hit;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use serde_json::{Value, json};
use tracing::{info, warn};

use super::Plan;
use super::desk::Desk;
use crate::HitRecord;
use crate::records::zoned;

/// What an alert tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AlertKind {
    /// A term was spoken.
    Hit,
    /// A story that had hits has ended.
    Story,
    /// A cool-down has ended that held some hits back.
    HeldBack,
    /// A station has stayed down.
    StationDown,
    /// A station has been silent for longer than its limit.
    DeadAir,
    /// A station is back, after either.
    StationUp,
    /// Listening has fallen behind a station, or cannot go on.
    Overload,
    /// It has caught up.
    CaughtUp,
    /// The disk is running low, or has no more room for audio.
    LowDisk,
    /// It has room again.
    DiskOk,
    /// Audio or words could not be written.
    CannotStore,
    /// An edit to the plan could not be used.
    BadEdit,
    /// A test.
    Test,
}

/// Something that a watch tells of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alert {
    /// The same however often it is sent.
    pub id: String,
    /// Its kind.
    pub kind: AlertKind,
    /// One line for a person.
    pub message: String,
    /// All of it, as recipients get it.
    pub line: Arc<Value>,
    /// The hit, if it is one.
    pub hit: Option<LiveHit>,
}

/// A hit in a live broadcast.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveHit {
    /// The query that it answers.
    pub query: Arc<str>,
    /// Its tape; or if nothing is recorded, its stream.
    pub source: Source,
    /// Its span is in the tape; or if nothing is recorded, counts from the start of the watch.
    pub hit: Hit,
    /// As `spot` would print it.
    pub record: HitRecord,
}

/// An alert that has yet to be raised.
pub(super) struct Draft<'a> {
    pub kind: AlertKind,
    /// Its subject needs no mention of its kind.
    pub entry: AlertEntry<'a>,
    pub clock: ZonedDateTime,
    /// What follows its station and time in its message.
    pub news: String,
    /// JSON objects, whose fields it takes.
    pub fields: Vec<Value>,
    pub hit: Option<LiveHit>,
}

impl<'a> Draft<'a> {
    /// One that concerns no audio.
    pub fn notice(kind: AlertKind, station: Option<&'a str>, zone: &TimeZone, news: String) -> Self {
        let now = Timestamp::now().round(jiff::Unit::Millisecond).unwrap_or_default();
        let entry = AlertEntry {
            subject: news.clone(),
            station,
            tape: None,
            during: [now; 2],
            words: String::new(),
            may_repeat: false,
        };
        Self { kind, entry, clock: now.to_zoned_datetime(zone.clone()), news, fields: Vec::new(), hit: None }
    }

    fn finish(mut self, archive: Option<&Archive>) -> (Alert, AlertEntry<'a>) {
        self.entry.subject = format!("{} {}", json!(self.kind), self.entry.subject);
        let Self { kind, entry, clock, news, fields, hit } = self;
        let when = clock.strftime("%Y-%m-%d %H:%M:%S %Z");
        let (id, message) = (entry.id(), format!("{}, {when}: {news}", entry.station.unwrap_or("earmark")));
        let clip = archive.filter(|_| entry.tape.is_some()).map(|archive| {
            let folder = archive.path().to_string_lossy();
            let folder = shlex::try_quote(&folder).unwrap_or_default();
            format!("earmark alerts {id} --archive {folder} --format jsonl | earmark clip --archive {folder}")
        });
        let own = json!({"id": id, "kind": kind, "message": message, "station": entry.station, "time": zoned(&clock)});
        let objects = [own].into_iter().chain(fields).chain([json!({"clip": clip})]);
        let fields = objects
            .flat_map(|object| if let Value::Object(fields) = object { fields } else { Default::default() });
        let line = Arc::new(Value::Object(
            fields.filter(|(name, value)| !value.is_null() || name == "topic").collect(),
        ));
        (Alert { id, kind, message, line, hit }, entry)
    }
}

impl Desk {
    /// Stores `draft` and sends it, unless it has been raised before. Returns its id, or that one's.
    pub(super) fn raise(self: &Arc<Self>, draft: Draft, recipients: &[String]) -> String {
        let (alert, entry) = draft.finish(self.archive.as_ref());
        let stored = self
            .archive
            .as_ref()
            .map(|archive| archive.store_alert(&entry, &alert.line.to_string(), recipients));
        let id = alert.id.clone();
        match stored {
            Some(Ok(Some(earlier))) => return earlier,
            Some(Err(error)) => {
                warn!(id, reason = error.to_string(), "cannot store an alert; it is sent all the same")
            }
            _ => {}
        }
        self.couriers.send(self, &id, alert.line.clone(), recipients);
        // With an archive, a reader that is stuck must not stop the desk. Without one, it is all there is.
        if self.archive.is_none() {
            let _ = self.out.send(alert);
        } else if self.out.try_send(alert).is_err_and(|error| error.is_full()) {
            warn!(id, "the output is not being read; this alert is in the archive");
        }
        id
    }

    /// Logs a fault or its end, and tells whoever is on call.
    pub(super) fn notify(self: &Arc<Self>, kind: AlertKind, station: Option<&str>, news: String) {
        match kind {
            AlertKind::StationUp | AlertKind::CaughtUp | AlertKind::DiskOk => info!(station, "{news}"),
            _ => warn!(station, "{news}"),
        }
        let plan = self.plan();
        let zone = station
            .and_then(|name| plan.station(name))
            .map_or_else(TimeZone::system, |it| it.tuning.zone.clone());
        self.raise(Draft::notice(kind, station, &zone, news), &plan.on_call);
    }
}

impl Plan {
    /// Sends a test alert to each recipient in turn, once. It yields each one's name, and why that failed if it did.
    pub fn test_alerts(&self) -> impl Iterator<Item = (&str, Result<(), String>)> {
        self.recipients.iter().map(|(name, channel)| {
            let news = format!("this is a test of the recipient {name:?}");
            let (alert, _) = Draft::notice(AlertKind::Test, None, &TimeZone::system(), news).finish(None);
            (&**name, channel.send(&alert.line))
        })
    }
}
