//! Choosing recordings, and parts of them, by station and time.

use std::collections::{BTreeMap, BTreeSet};

use earmark_audio::{Length, Span, Time};
use jiff::tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

use crate::{Aired, Archive, Archived, Details, Error, Moment, Outage};

/// How long a file that could not be heard is taken to be, in milliseconds.
const UNHEARD_LENGTH: i64 = 24 * 3_600_000;

/// Which recordings to use. Start from [`Default`], which is all of them, and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Only these stations, in any letter case and width. With none, all.
    pub stations: Vec<String>,
    /// Only the recordings that have these ids. With none, all.
    pub recordings: Vec<String>,
    /// Only what was broadcast from then on.
    pub since: Option<Moment>,
    /// Only what was broadcast before then, or by the end of that day.
    pub until: Option<Moment>,
    /// The zone of those two, and of days. By default each recording's own.
    pub timezone: Option<TimeZone>,
    /// Also the recordings whose files have since been written over.
    pub superseded: bool,
}

/// What a [`Selection`] covers, and what it cannot vouch for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// How many recordings it chooses.
    pub recordings: usize,
    /// How much of those was listened to.
    pub listened: Length,
    /// How many of them were only partly heard.
    pub partly_heard: usize,
    /// How many recordings it leaves out only because they have no date.
    pub undated: usize,
    /// How many it leaves out only because their files have been written over.
    pub superseded: usize,
    /// How many files could not be heard at all, and may belong to it.
    pub unheard: usize,
    /// The code of each language in those that it chooses, with each model that heard it.
    pub models: BTreeSet<(String, String)>,
    /// How many of those have words in each language, by its code.
    pub languages: BTreeMap<String, usize>,
    /// The stations that it names and no recording has.
    pub unknown_stations: Vec<String>,
    /// When a station that is watched was not listened to.
    pub outages: Vec<Outage>,
    /// Every station in the archive.
    pub stations: BTreeSet<String>,
}

/// What is equal for names of one station.
pub(crate) fn station_key(name: &str) -> impl Iterator<Item = char> {
    name.trim().nfkc().flat_map(char::to_lowercase)
}

/// Whether two names are one station's.
pub fn is_same_station(a: &str, b: &str) -> bool {
    station_key(a).eq(station_key(b))
}

impl Selection {
    /// Refuses a period that ends before it starts.
    pub fn validate(&self) -> Result<(), Error> {
        let zone = self.timezone.clone().unwrap_or_else(TimeZone::system);
        match self.since.zip(self.until) {
            Some((since, until)) if since.start(&zone) >= until.end(&zone) => {
                Err(Error::usage("`since` is not before `until`, so nothing lies between them"))
            }
            _ => Ok(()),
        }
    }

    /// The part of `recording` that is chosen. Where only its date is known, that is all or nothing.
    pub fn span_of(&self, recording: &Archived) -> Option<Span> {
        if !self.has_apart_from_time(recording) {
            return None;
        }
        if self.since.is_none() && self.until.is_none() {
            return Some(Span::ALL);
        }
        let aired = recording.aired.as_ref()?;
        let zone = self.zone_for(aired);
        let (since, until) = self.period(zone);
        if !aired.has_clock {
            let day_end = Moment::Day(aired.start.date()).end(zone).as_millisecond();
            return (since < day_end && aired.millis() < until).then_some(Span::ALL);
        }
        let offset =
            |millis: i64| Time::from_millis(millis.saturating_sub(aired.millis()).clamp(0, 1 << 50) as u64);
        Some(Span::new(offset(since), offset(until)))
            .filter(|span| span.start < span.end && span.overlaps(recording.span()))
    }

    fn zone_for<'a>(&'a self, aired: &'a Aired) -> &'a TimeZone {
        self.timezone.as_ref().filter(|_| aired.has_clock).unwrap_or(aired.start.time_zone())
    }

    /// Whether nothing that is known of an unheard file rules it out.
    fn may_have(&self, Details { station, aired }: &Details) -> bool {
        let is_in_period = |aired: &Aired| {
            let (since, until) = self.period(self.zone_for(aired));
            aired.millis() < until && since < aired.millis() + UNHEARD_LENGTH
        };
        (station.is_none() || self.has_station(station.as_deref())) && aired.as_ref().is_none_or(is_in_period)
    }

    /// Its start and end when read in `zone`, in milliseconds since the Unix epoch.
    pub(crate) fn period(&self, zone: &TimeZone) -> (i64, i64) {
        (
            self.since.map_or(i64::MIN, |since| since.start(zone).as_millisecond()),
            self.until.map_or(i64::MAX, |until| until.end(zone).as_millisecond()),
        )
    }

    pub(crate) fn has_station(&self, station: Option<&str>) -> bool {
        let is_ours = |chosen: &String| station.is_some_and(|station| is_same_station(station, chosen));
        self.stations.is_empty() || self.stations.iter().any(is_ours)
    }

    fn has_apart_from_time(&self, recording: &Archived) -> bool {
        (self.superseded || !recording.is_superseded)
            && (self.recordings.is_empty() || self.recordings.contains(&recording.id))
            && self.has_station(recording.station.as_deref())
    }
}

impl Archive {
    /// What `selection` covers. Tell users of it, or "no hits" may hide "did not listen".
    pub fn scope(&self, selection: &Selection) -> Result<Scope, Error> {
        let mut scope = Scope::default();
        // What never became a recording does not bear on those that are named.
        if selection.recordings.is_empty() {
            scope.unheard = self.unheard()?.iter().filter(|file| selection.may_have(&file.details)).count();
            scope.outages = self.outages(selection)?;
        }
        let with_superseded = Selection { superseded: true, ..selection.clone() };
        let note =
            |known: &mut BTreeSet<String>, name: &str| known.contains(name) || known.insert(name.to_owned());
        for recording in self.listing()?.iter() {
            if let Some(station) = &recording.station {
                note(&mut scope.stations, station);
            }
            if let Some(span) = selection.span_of(recording) {
                scope.recordings += 1;
                scope.listened += recording.listened(span);
                scope.partly_heard += usize::from(recording.problem.is_some());
                for pair in recording.languages.lines().zip(recording.models.lines()) {
                    if !scope.models.iter().any(|(language, model)| (&**language, &**model) == pair) {
                        scope.models.insert((pair.0.to_owned(), pair.1.to_owned()));
                    }
                }
                for language in recording.languages() {
                    match scope.languages.get_mut(language) {
                        Some(count) => *count += 1,
                        None => drop(scope.languages.insert(language.to_owned(), 1)),
                    }
                }
            } else if recording.aired.is_none() && selection.has_apart_from_time(recording) {
                scope.undated += 1;
            } else if recording.is_superseded && with_superseded.span_of(recording).is_some() {
                scope.superseded += 1;
            }
        }
        scope.stations.extend(self.watched()?.into_iter().map(|watched| watched.station));
        let mut seen = BTreeSet::new();
        scope.stations.retain(|name| seen.insert(station_key(name).collect::<String>()));
        let is_unknown = |name: &&String| scope.stations.iter().all(|known| !is_same_station(known, name));
        scope.unknown_stations = selection.stations.iter().filter(is_unknown).cloned().collect();
        Ok(scope)
    }
}
