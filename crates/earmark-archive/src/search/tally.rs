//! Counts mentions, beside the hours in which they could have been heard.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use earmark_audio::{Length, Span, Time};
use jiff::civil::Date;

use super::{Mention, Search};
use crate::selection::station_key;
use crate::{Archived, Error, Moment, Selection, zone_name};

/// What mentions are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// The day of broadcast. A recording that runs past midnight counts towards both days.
    Day,
    /// The station.
    Station,
    /// The recording.
    Recording,
    /// The day, and within it the station.
    DayAndStation,
}

impl Grouping {
    fn is_by_day(self) -> bool {
        matches!(self, Self::Day | Self::DayAndStation)
    }
}

/// One query's mentions in one group. Every group that was listened to has one, even if it is zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Count {
    /// The query, as it was typed.
    pub query: Arc<str>,
    /// When counting by day, the day; none for the recordings that have no date.
    pub day: Option<Date>,
    /// The zones that the day was reckoned in.
    pub zones: Vec<String>,
    /// Unless counting by day alone, its station. All of one station's counts spell it alike.
    pub station: Option<String>,
    /// The group's first recording.
    pub first: Arc<Archived>,
    /// How many recordings the group has.
    pub recordings: usize,
    /// How many more it has that could not be read.
    pub unread: usize,
    /// How much of the former was listened to.
    pub listened: Length,
    /// How many hits there were.
    pub mentions: usize,
}

/// Sorts as groups are shown: those with no day or station last.
type Key = (bool, Option<Date>, String, (i64, i64));

struct Group {
    first: Arc<Archived>,
    zones: BTreeSet<String>,
    recordings: usize,
    unread: usize,
    listened: Length,
    mentions: HashMap<Arc<str>, usize>,
}

/// The counted mentions of one [`Search`].
pub struct Tally {
    grouping: Grouping,
    selection: Selection,
    queries: Vec<Arc<str>>,
    groups: BTreeMap<Key, Group>,
}

impl Search {
    /// Counts all the hits. A recording that cannot be read counts for nothing, and its error is returned.
    pub fn tally(mut self, grouping: Grouping) -> (Tally, Vec<Error>) {
        let keys = Tally::new(grouping, &self.options.selection, Vec::new());
        let (mut errors, mut counts) = (Vec::new(), HashMap::new());
        for found in &mut self {
            match found {
                Ok(Mention { recording, query, hit, .. }) => {
                    *counts
                        .entry((recording.number, keys.key(&recording, hit.span.start), query))
                        .or_insert(0) += 1;
                }
                Err(error) => errors.push(error),
            }
        }
        let queries = self.plan.queries.iter().map(|query| query.text().clone()).collect();
        let (mut tally, unread) = (self.blank_tally(grouping, queries), self.unreadable());
        for ((_, key, query), count) in
            counts.into_iter().filter(|((number, ..), _)| !unread.contains(number))
        {
            if let Some(group) = tally.groups.get_mut(&key) {
                *group.mentions.entry(query).or_default() += count;
            }
        }
        (tally, errors)
    }

    /// The groups that were listened to, with no mentions.
    pub(super) fn blank_tally(&self, grouping: Grouping, queries: Vec<Arc<str>>) -> Tally {
        let mut tally = Tally::new(grouping, &self.options.selection, queries);
        tally.add_listening(&self.plan.index.listing, &self.unreadable());
        tally
    }

    /// The numbers of the recordings that could not be read.
    fn unreadable(&self) -> HashSet<i64> {
        self.faulty.iter().map(|&place| self.plan.index.listing[place].number).collect()
    }
}

impl Tally {
    fn new(grouping: Grouping, selection: &Selection, queries: Vec<Arc<str>>) -> Self {
        Self { grouping, selection: selection.clone(), queries, groups: BTreeMap::new() }
    }

    fn add_listening(&mut self, listing: &[Arc<Archived>], unread: &HashSet<i64>) {
        for recording in listing {
            let Some(mut rest) = self.selection.span_of(recording).map(|span| span.within(recording.span()))
            else {
                continue;
            };
            loop {
                let zone = self.selection.timezone.as_ref();
                let clock = recording.clock_at(rest.start, zone).filter(|_| self.grouping.is_by_day());
                let to_midnight = clock.as_ref().map(|clock| {
                    let midnight = Moment::Day(clock.date()).end(clock.time_zone());
                    Length::from_millis(midnight.duration_since(clock.timestamp()).as_millis().max(1) as u64)
                });
                let part = Span::new(
                    rest.start,
                    to_midnight.map_or(rest.end, |length| rest.end.min(rest.start + length)),
                );
                let group = self.group(recording, part.start);
                group.zones.extend(clock.as_ref().map(zone_name));
                if unread.contains(&recording.number) {
                    group.unread += 1;
                } else {
                    group.recordings += 1;
                    group.listened += recording.listened(part);
                }
                rest.start = part.end;
                if rest.start >= rest.end {
                    break;
                }
            }
        }
    }

    fn key(&self, recording: &Archived, time: Time) -> Key {
        let day = self
            .grouping
            .is_by_day()
            .then(|| recording.date_at(time, self.selection.timezone.as_ref()))
            .flatten();
        let station = || recording.station.as_deref().into_iter().flat_map(station_key).collect();
        match self.grouping {
            Grouping::Day => (day.is_none(), day, String::new(), (0, 0)),
            Grouping::DayAndStation => (day.is_none(), day, station(), (0, 0)),
            Grouping::Station => (recording.station.is_none(), None, station(), (0, 0)),
            Grouping::Recording => {
                let start = recording.aired.as_ref().map(|aired| aired.millis());
                (start.is_none(), None, String::new(), (start.unwrap_or(0), recording.number))
            }
        }
    }

    fn group(&mut self, recording: &Arc<Archived>, time: Time) -> &mut Group {
        self.groups.entry(self.key(recording, time)).or_insert_with(|| Group {
            first: recording.clone(),
            zones: BTreeSet::new(),
            recordings: 0,
            unread: 0,
            listened: Length::ZERO,
            mentions: HashMap::new(),
        })
    }

    /// For each query in turn, each group in order.
    pub fn counts(&self) -> impl Iterator<Item = Count> {
        let mut spellings = HashMap::new();
        let mut station_of = move |key: &Key, group: &Group| match self.grouping {
            Grouping::Day => None,
            Grouping::Recording => group.first.station.clone(),
            _ => spellings.entry(key.2.clone()).or_insert_with(|| group.first.station.clone()).clone(),
        };
        let groups =
            self.queries.iter().flat_map(|query| self.groups.iter().map(move |group| (query, group)));
        groups.map(move |(query, (key, group))| Count {
            station: station_of(key, group),
            query: query.clone(),
            day: key.1,
            zones: group.zones.iter().cloned().collect(),
            first: group.first.clone(),
            recordings: group.recordings,
            unread: group.unread,
            listened: group.listened,
            mentions: group.mentions.get(query).copied().unwrap_or(0),
        })
    }
}
