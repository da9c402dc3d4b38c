//! The order of hits, and how early in it the hits of some unread place could come.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use earmark_audio::{Span, Time};

use crate::{Archived, Error};

/// The order in which a search gives its hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// By broadcast time, earliest first. Recordings with no date come last, in the order added.
    #[default]
    Time,
    /// By broadcast time, latest first. Recordings with no date come last, latest added first.
    Newest,
    /// Best first. Among equals, the recording added last comes first.
    Score,
}

/// A position in an [`Order`]: lower comes first.
pub(super) type Rank = [i64; 3];

impl Order {
    /// The first rank that a hit can have if it starts within `starts`, ends included, and scores
    /// at most `score`.
    pub(super) fn rank(self, recording: &Archived, starts: Span, score: f32) -> Rank {
        let [earliest, latest] = [starts.start, starts.end].map(|time: Time| time.millis() as i64);
        let clock = |offset: i64| {
            recording.aired.as_ref().map(|aired| aired.millis() + if aired.has_clock { offset } else { 0 })
        };
        match self {
            Self::Time => [clock(earliest).unwrap_or(i64::MAX), recording.number, earliest],
            Self::Newest => [clock(latest).map_or(i64::MAX, |clock| -clock), -recording.number, -latest],
            Self::Score => [-(score * 1000.0).round() as i64, -recording.number, earliest],
        }
    }

    /// The last rank that it can have.
    pub(super) fn last_rank(self, recording: &Archived, starts: Span) -> Rank {
        let [first, last] =
            [starts.start, starts.end].map(|time| self.rank(recording, Span::new(time, time), 0.0));
        first.max(last)
    }
}

/// A hit's place in a search's order. It keeps its meaning as the archive changes, and can be kept as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub(super) rank: Rank,
    /// The place of its query, and its end in milliseconds.
    pub(super) ties: [i64; 2],
}

impl Archived {
    /// Its place among recordings, in [`Order::Newest`].
    pub fn cursor(&self) -> Cursor {
        Cursor { rank: Order::Newest.rank(self, Span::default(), 0.0), ties: [0; 2] }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rank: [a, b, c], ties: [d, e] } = self;
        write!(f, "{a}_{b}_{c}_{d}_{e}")
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split('_').map(str::parse).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[a, b, c, d, e]) => Ok(Self { rank: [a, b, c], ties: [d, e] }),
            _ => Err(Error::usage(format!("{text:?} is not a cursor; pass one on as a search gave it"))),
        }
    }
}

/// An item of a heap that gives the lowest key first.
pub(super) struct Ranked<K, T>(pub K, pub T);

impl<K: Ord, T> Ord for Ranked<K, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl<K: Ord, T> PartialOrd for Ranked<K, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord, T> PartialEq for Ranked<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K: Ord, T> Eq for Ranked<K, T> {}
