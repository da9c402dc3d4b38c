//! The log of when a station that is watched was not listened to.

use std::time::Duration;

use earmark_audio::{Length, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::when::{stored_time, stored_zone};
use crate::{Archive, Error, Selection, Tape, is_same_station, zone_name};

/// A watch writes far more often than this, so one that has not has stopped.
const STOPPED_AFTER: Duration = Duration::from_secs(30);
/// Searches are always up to this far behind a tape.
const USUAL_DELAY: Length = Length::from_millis(60_000);

/// Why a station was not listened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Cause {
    /// There was no connection, or no audio came through it.
    LostConnection,
    /// The stream went on, but some of it never came.
    MissingAudio,
    /// The stream was silent for longer than its limit.
    DeadAir,
    /// Listening has not reached it, or could not.
    Overload,
    /// No watch was running.
    Stopped,
}

impl Cause {
    const ALL: [Self; 5] =
        [Self::LostConnection, Self::MissingAudio, Self::DeadAir, Self::Overload, Self::Stopped];

    /// As it is stored and printed.
    pub fn name(self) -> &'static str {
        ["lost_connection", "missing_audio", "dead_air", "overload", "stopped"][self as usize]
    }

    /// In words.
    pub fn words(self) -> String {
        self.name().replace('_', " ")
    }
}

/// A time when a station was not listened to.
#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    /// The station.
    pub station: String,
    /// When it began.
    pub start: ZonedDateTime,
    /// When it ended, or how far it has gone.
    pub end: Timestamp,
    /// Why.
    pub cause: Cause,
    /// What more is known.
    pub detail: String,
}

impl Outage {
    /// How long it lasted.
    pub fn length(&self) -> Duration {
        self.end.duration_since(self.start.timestamp()).try_into().unwrap_or_default()
    }
}

/// A station that has been watched.
#[derive(Clone, Debug)]
pub struct Watched {
    /// Its name.
    pub station: String,
    /// Until when.
    pub until: ZonedDateTime,
    /// Whether its watch said that it was ending. One that was killed could not.
    pub has_stopped: bool,
    /// Whether it is no longer missed.
    pub is_retired: bool,
}

/// Something for the log. Each replaces an earlier entry of the same thing.
#[derive(Clone, Debug)]
pub enum Entry {
    /// A station that is being watched.
    Watched(Watched),
    /// An outage, as far as it has gone.
    Outage(Outage),
    /// A tape, likewise.
    Tape(Tape),
}

impl Archive {
    /// Writes all of `entries` or none.
    pub fn log(&self, entries: &[Entry]) -> Result<(), Error> {
        self.write(|connection| {
            for entry in entries {
                match entry {
                    Entry::Watched(Watched { station, until, has_stopped, is_retired }) => {
                        let state = match (is_retired, has_stopped) {
                            (true, _) => "retired",
                            (_, true) => "stopped",
                            _ => "running",
                        };
                        let values = (station, zone_name(until), until.timestamp().as_millisecond(), state);
                        connection
                            .prepare_cached("REPLACE INTO stations VALUES (?, ?, ?, ?)")?
                            .execute(values)?;
                    }
                    Entry::Outage(Outage { station, start, end, cause, detail }) => {
                        let values = (
                            station,
                            start.timestamp().as_millisecond(),
                            cause.name(),
                            end.as_millisecond(),
                            detail,
                        );
                        connection
                            .prepare_cached("REPLACE INTO outages VALUES (?, ?, ?, ?, ?)")?
                            .execute(values)?;
                    }
                    Entry::Tape(tape) => tape.save(connection)?,
                }
            }
            Ok(())
        })
    }

    /// Each station that has been watched.
    pub fn watched(&self) -> Result<Vec<Watched>, Error> {
        self.read(|connection| {
            let station = |row: &rusqlite::Row| {
                let (station, zone, until, state): (_, String, _, String) = row.try_into()?;
                let until = stored_time(until).to_zoned_datetime(stored_zone(&zone));
                Ok(Watched {
                    station,
                    until,
                    has_stopped: state != "running",
                    is_retired: state == "retired",
                })
            };
            connection
                .prepare_cached("SELECT station, zone, until, state FROM stations")?
                .query_map([], station)?
                .collect()
        })
    }

    /// Ceases to count the time since `station` was last watched as an outage, until it is watched again.
    pub fn retire(&self, station: &str) -> Result<(), Error> {
        let found = self.watched()?.into_iter().find(|it| is_same_station(&it.station, station));
        let found =
            found.ok_or_else(|| Error::usage(format!("no station {station:?} has been watched here")))?;
        self.log(&[Entry::Watched(Watched { is_retired: true, ..found })])
    }

    /// The outages in `selection`, cut to its period, earliest first. They take in what has been recorded
    /// and not yet heard, and the time since a watch stopped.
    pub fn outages(&self, selection: &Selection) -> Result<Vec<Outage>, Error> {
        let (mut watched, now) = (self.watched()?, Timestamp::now());
        watched.retain(|it| selection.has_station(Some(&it.station)));
        let (mut outages, tapes) =
            (Vec::new(), if watched.is_empty() { Vec::new() } else { self.unheard_tapes()? });
        for Watched { station, until, has_stopped, is_retired } in watched {
            let zone = selection.timezone.as_ref().unwrap_or(until.time_zone());
            let (since, before) = selection.period(zone);
            let mut add = |start: i64, end: i64, cause, detail: &str| {
                let (start, end) = (start.max(since), end.min(before));
                outages.extend((start < end).then(|| outage(&station, zone, [start, end], cause, detail)));
            };
            self.read(|connection| {
                let query = "SELECT start, end, cause, detail FROM outages WHERE station = ? AND end > ? AND start < ?";
                for row in connection.prepare_cached(query)?.query_map((&station, since, before), |row| row.try_into())? {
                    let (start, end, name, detail): (_, _, String, String) = row?;
                    let cause = Cause::ALL.into_iter().find(|cause| cause.name() == name);
                    add(start, end, cause.unwrap_or(Cause::MissingAudio), &detail);
                }
                Ok(())
            })?;
            let idle = Duration::try_from(now.duration_since(until.timestamp())).unwrap_or_default();
            let has_stopped = has_stopped || idle > STOPPED_AFTER;
            if has_stopped && !is_retired {
                add(
                    until.timestamp().as_millisecond(),
                    now.as_millisecond(),
                    Cause::Stopped,
                    "it is not being watched",
                );
            }
            for tape in tapes.iter().filter(|tape| tape.station == station) {
                let backlog = self.backlog(tape)?;
                // Only a tape that is being recorded has an excuse.
                let is_live =
                    !has_stopped && now.duration_since(tape.end()).unsigned_abs() < 2 * STOPPED_AFTER;
                if backlog > if is_live { USUAL_DELAY } else { Length::from_millis(1000) } {
                    let start =
                        tape.clock_at(Time::ZERO + tape.length - backlog).timestamp().as_millisecond();
                    add(start, tape.end().as_millisecond(), Cause::Overload, "recorded, and not yet heard");
                }
            }
        }
        outages.sort_by_key(|outage| outage.start.timestamp());
        Ok(outages)
    }
}

fn outage(station: &str, zone: &TimeZone, times: [i64; 2], cause: Cause, detail: &str) -> Outage {
    let [start, end] = times.map(stored_time);
    Outage {
        station: station.to_owned(),
        start: start.to_zoned_datetime(zone.clone()),
        end,
        cause,
        detail: detail.to_owned(),
    }
}
