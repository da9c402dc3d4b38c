//! One station's outages, and what has yet to be written or told of them. Nothing here waits for the disk.

use std::time::Duration;

use earmark_archive::{Cause, Entry, Outage, Tape, TimeZone, Watched};
use jiff::{Timestamp, ZonedDateTime};

use super::{AlertKind, StationState};
use crate::cautions::roughly;

/// Outages of one cause that are this close are one.
const ADJOINING: Duration = Duration::from_millis(100);
/// Should the disk stay full, later ones are dropped.
const MOST_UNWRITTEN: usize = 10_000;

pub(super) struct Logbook {
    station: String,
    zone: TimeZone,
    ongoing: Option<Outage>,
    /// What an alert last said was wrong, until one says that it no longer is.
    told: Option<Cause>,
    has_begun: bool,
    last_noted: Option<Outage>,
    /// The tape that is being recorded.
    pub tape: Option<Tape>,
    /// When its audio so far ends.
    pub until: Option<Timestamp>,
    unwritten: Vec<Entry>,
    notices: Vec<(AlertKind, String)>,
}

impl Logbook {
    /// The logbook of a station that was `last_watched` then.
    pub fn new(station: &str, zone: TimeZone, last_watched: Option<&ZonedDateTime>) -> Self {
        let (ongoing, told, has_begun, last_noted, tape, until, unwritten, notices) = Default::default();
        let station = station.to_owned();
        let mut logbook =
            Self { station, zone, ongoing, told, has_begun, last_noted, tape, until, unwritten, notices };
        logbook.ongoing = last_watched
            .map(|time| logbook.outage(Cause::Stopped, time.timestamp(), "it was not being watched"));
        logbook
    }

    fn outage(&self, cause: Cause, since: Timestamp, detail: &str) -> Outage {
        let start = since.to_zoned_datetime(self.zone.clone());
        Outage { station: self.station.clone(), start, end: since, cause, detail: detail.to_owned() }
    }

    pub fn state(&self) -> StationState {
        match &self.ongoing {
            _ if !self.has_begun => StationState::Connecting,
            Some(outage) => StationState::Out(outage.cause),
            None => StationState::OnAir,
        }
    }

    /// Says that there has been no sound `since` then. Returns whether that, or its reason, is news.
    pub fn begin(&mut self, cause: Cause, since: Timestamp, detail: &str) -> bool {
        self.has_begun = true;
        if let Some(outage) = self.ongoing.as_mut().filter(|outage| outage.cause == cause) {
            return std::mem::replace(&mut outage.detail, detail.to_owned()) != detail;
        }
        self.close(since);
        self.ongoing = Some(self.outage(cause, since, detail));
        if cause == Cause::DeadAir {
            self.tell(cause, AlertKind::DeadAir, format!("dead air: {detail}"));
        }
        true
    }

    /// Says that audio came again at `time`. Dead air ends only if it `has_sound`.
    pub fn resume(&mut self, time: Timestamp, has_sound: bool) {
        self.has_begun = true;
        if !has_sound && self.state() == StationState::Out(Cause::DeadAir) {
            return;
        }
        if let Some(outage) = self.close(time).filter(|_| self.told.take().is_some()) {
            self.notices.push((
                AlertKind::StationUp,
                format!("back, after {} of {}", roughly(outage.length()), outage.cause.words()),
            ));
        }
    }

    fn close(&mut self, end: Timestamp) -> Option<Outage> {
        let outage = Outage { end, ..self.ongoing.take()? };
        self.write(Entry::Outage(outage.clone()));
        Some(outage)
    }

    fn tell(&mut self, cause: Cause, kind: AlertKind, news: String) {
        self.told = Some(cause);
        self.notices.push((kind, news));
    }

    /// Adds an outage that is over. Returns whether it is a new one, and not more of the last.
    pub fn note(&mut self, cause: Cause, [start, end]: [Timestamp; 2], detail: &str) -> bool {
        let adjoins =
            |last: &Outage| last.cause == cause && last.end.duration_since(start).unsigned_abs() < ADJOINING;
        let last = self.last_noted.take().filter(adjoins);
        let (is_new, outage) =
            (last.is_none(), Outage { end, ..last.unwrap_or(self.outage(cause, start, detail)) });
        self.write(Entry::Outage(outage.clone()));
        self.last_noted = Some(outage);
        is_new
    }

    /// Keeps the next noted outage apart from the last, since it is in another tape.
    pub fn turn_page(&mut self) {
        self.last_noted = None;
    }

    pub fn write(&mut self, entry: Entry) {
        self.unwritten.extend((self.unwritten.len() < MOST_UNWRITTEN).then_some(entry));
    }

    pub fn has_news_to_write(&self) -> bool {
        !self.unwritten.is_empty()
    }

    /// The alerts that are due. A lost connection earns one when it has lasted for `down_after`.
    pub fn take_notices(&mut self, now: Timestamp, down_after: Duration) -> Vec<(AlertKind, String)> {
        let so_far = self.ongoing.clone().map(|outage| Outage { end: now, ..outage });
        if let Some(outage) =
            so_far.filter(|it| it.cause == Cause::LostConnection && it.length() >= down_after)
            && self.told != Some(Cause::LostConnection)
        {
            self.tell(
                outage.cause,
                AlertKind::StationDown,
                format!("down for {}: {}", roughly(outage.length()), outage.detail),
            );
        }
        std::mem::take(&mut self.notices)
    }

    /// What the archive should now be told, and how many of those to [forget](Self::forget) once it has been.
    pub fn entries(&self, now: Timestamp, has_stopped: bool) -> (Vec<Entry>, usize) {
        let so_far = self.ongoing.clone().map(|outage| Entry::Outage(Outage { end: now, ..outage }));
        // Should this be the last word, the stop began where the audio ended.
        let until = if so_far.is_some() { Some(now) } else { self.until };
        let watched = until.map(|until| {
            let until = until.min(now).to_zoned_datetime(self.zone.clone());
            Entry::Watched(Watched { station: self.station.clone(), until, has_stopped, is_retired: false })
        });
        let current = so_far.into_iter().chain(self.tape.clone().map(Entry::Tape)).chain(watched);
        (self.unwritten.iter().cloned().chain(current).collect(), self.unwritten.len())
    }

    pub fn forget(&mut self, count: usize) {
        self.unwritten.drain(..count);
    }
}
