//! What is watched, for what, and who is told.

use std::collections::{BTreeMap, HashSet};
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use earmark_archive::{Retention, TimeZone, is_same_station};
use earmark_audio::{Length, Source};
use earmark_spot::{Query, SpotOptions, Terms};
use earmark_tuner::Address;

use super::channels::Channel;
use crate::{Error, ErrorKind, Language, cautions};

/// Bytes of the disk that recordings leave free, unless a plan says otherwise.
pub const RESERVE: u64 = 1_000_000_000;
const LONGEST_NAME: usize = 200;

/// Stations, watchlists and recipients.
pub struct Plan {
    pub(super) stations: Vec<Arc<StationPlan>>,
    pub(super) watchlists: Vec<Watchlist>,
    pub(super) recipients: BTreeMap<String, Channel>,
    /// Who is told of faults.
    pub(super) on_call: Vec<String>,
    /// Bytes of the disk that tapes leave free.
    pub reserve: u64,
    pub(super) metrics: Option<SocketAddr>,
    pub(super) origin: Option<Origin>,
}

/// How a plan was read, so that it can be again.
#[derive(Clone)]
pub(super) struct Origin {
    /// Its own file, and then its files of terms.
    pub files: Vec<PathBuf>,
    pub options: SpotOptions,
}

pub(super) struct StationPlan {
    pub name: String,
    /// What lines call it if it is not recorded.
    pub source: Source,
    pub tuning: Tuning,
    pub dead_air: Duration,
    pub down_after: Duration,
    pub retention: Retention,
    /// The longest that its audio waits for a window to close, if that is not left to the load.
    pub window: Option<Length>,
}

/// What takes a new connection to change.
#[derive(Clone, PartialEq)]
pub(super) struct Tuning {
    pub address: Address,
    pub track: NonZeroUsize,
    pub keeps_video: bool,
    pub language: Option<Language>,
    pub zone: TimeZone,
}

pub(super) struct Watchlist {
    pub name: String,
    /// Those of all its queries.
    pub terms: Terms,
    /// The labels of terms that are a query by themselves.
    pub lone: HashSet<String>,
    pub joined: Vec<Query>,
    /// The terms that look like several.
    pub lists: Vec<Arc<str>>,
    /// With none, all.
    pub stations: Vec<String>,
    pub cool_down: Duration,
    pub sends_stories: bool,
    pub recipients: Vec<String>,
}

pub(super) fn refusal(problem: impl ToString) -> Error {
    Error::new(ErrorKind::Setup, problem)
}

pub(super) fn checked_name(name: &str) -> Result<String, String> {
    let name = name.trim();
    match (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.contains(char::is_control) {
        true => Ok(name.to_owned()),
        false => Err(format!("a name is one line, of from 1 to {LONGEST_NAME} characters")),
    }
}

impl StationPlan {
    /// With the usual settings. A path is relative to `folder`. By default it is named by its address.
    pub fn new(name: Option<&str>, address: &str, folder: &Path) -> Result<Self, String> {
        let (source, address) = (Source::parse(address.trim()), Address::parse(address, folder)?);
        let shown = address.to_string();
        let shown: String =
            shown.split_once("://").map_or(&*shown, |(_, rest)| rest).chars().take(LONGEST_NAME).collect();
        Ok(Self {
            name: checked_name(name.unwrap_or(if address == Address::Stdin { "stdin" } else { &shown }))?,
            source,
            tuning: Tuning {
                address,
                track: NonZeroUsize::MIN,
                keeps_video: false,
                language: None,
                zone: TimeZone::system(),
            },
            dead_air: Duration::from_secs(30),
            down_after: Duration::from_secs(60),
            retention: Retention::default(),
            window: None,
        })
    }
}

impl Watchlist {
    /// On every station, for nobody, with no cool-down and no stories.
    pub fn new(name: String, queries: Vec<Query>, options: SpotOptions) -> Result<Self, String> {
        let queries = Query::merged(queries);
        let keywords: Vec<_> = queries.iter().flat_map(Query::keywords).cloned().collect();
        let (lone, joined): (Vec<_>, _) = queries.into_iter().partition(Query::is_one_term);
        Ok(Self {
            name,
            terms: Terms::new(&keywords, options).map_err(|error| error.to_string())?,
            lone: lone.iter().map(|query| query.keywords()[0].label().to_owned()).collect(),
            lists: lone
                .iter()
                .filter(|query| query.keywords()[0].looks_like_a_list())
                .map(|query| query.text().clone())
                .collect(),
            joined,
            stations: Vec::new(),
            cool_down: Duration::ZERO,
            sends_stories: false,
            recipients: Vec::new(),
        })
    }

    pub fn covers(&self, station: &str) -> bool {
        self.stations.is_empty() || self.stations.iter().any(|name| is_same_station(name, station))
    }
}

impl Plan {
    pub(super) fn of(stations: Vec<Arc<StationPlan>>, watchlists: Vec<Watchlist>) -> Self {
        let (recipients, on_call, metrics, origin) = Default::default();
        Self { stations, watchlists, recipients, on_call, reserve: RESERVE, metrics, origin }
    }

    /// Watches one stream for `queries`. Its `address` is a URL, a playlist, a device such as
    /// `alsa:default`, a file, or `-`.
    pub fn single(
        address: &str,
        stream: &StreamOptions,
        queries: Vec<Query>,
        options: SpotOptions,
    ) -> Result<Self, Error> {
        let mut station =
            StationPlan::new(stream.station.as_deref(), address, Path::new("")).map_err(refusal)?;
        (station.tuning.track, station.window) = (stream.track.unwrap_or(NonZeroUsize::MIN), stream.window);
        Ok(Self::of(
            vec![Arc::new(station)],
            vec![Watchlist::new("terms".to_owned(), queries, options).map_err(refusal)?],
        ))
    }

    /// Whatever may keep its terms from being found.
    pub fn cautions(&self) -> Vec<String> {
        let of_watchlist = |watchlist: &Watchlist| {
            let stations = self.stations.iter().filter(|station| watchlist.covers(&station.name));
            let of_script = stations.filter_map(|it| {
                cautions::about_script(&watchlist.terms, it.tuning.language.as_ref()?, &it.name)
            });
            let of_lists = watchlist
                .lists
                .iter()
                .map(|text| format!("{text:?} is sought as one phrase; give each term its own quotes"));
            let all =
                cautions::about_short_terms(&watchlist.terms).into_iter().chain(of_script).chain(of_lists);
            all.map(|it| format!("watchlist {:?}: {}", watchlist.name, it.trim_start_matches("warning: ")))
                .collect::<Vec<_>>()
        };
        self.watchlists.iter().flat_map(of_watchlist).collect()
    }

    pub(super) fn station(&self, name: &str) -> Option<&Arc<StationPlan>> {
        self.stations.iter().find(|station| station.name == name)
    }
}

/// How to take the stream of [`Plan::single`]. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StreamOptions {
    /// Its station's name. By default, its address.
    pub station: Option<String>,
    /// Its audio track, counted from 1.
    pub track: Option<NonZeroUsize>,
    /// The longest that audio waits to be heard, from 4 to 40 s. By default that follows the load.
    pub window: Option<Length>,
}
