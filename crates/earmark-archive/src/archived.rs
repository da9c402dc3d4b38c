//! What an archive knows of one recording.

use earmark_audio::{Length, Source, Span, Time};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::marks::Marked;
use crate::{Aired, Error};

/// A recording in an archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Archived {
    /// Its stable id. A file's comes from its content and track, and is the same in every archive.
    pub id: String,
    /// Where its media was last seen. A URL has lost any password.
    pub source: Source,
    /// The SHA-256 of its file, in hexadecimal. A URL or a pipe has none.
    pub sha256: Option<String>,
    /// The audio track that was heard, counted from 1.
    pub track: usize,
    /// Where listening ended.
    pub length: Length,
    /// Stretches before that for which there was no audio.
    pub gaps: Vec<Span>,
    /// Why it was not wholly heard, if it was not.
    pub problem: Option<String>,
    /// Who broadcast it.
    pub station: Option<String>,
    /// When.
    pub aired: Option<Aired>,
    /// Whether its file now holds something else. It is then kept, but searched only on request.
    pub is_superseded: bool,
    /// Whether `watch` recorded it, so that its media is in the archive.
    pub is_tape: bool,
    /// A line in each for every pair of language and model.
    pub(crate) models: String,
    pub(crate) languages: String,
    /// As JSON, which few commands need to read.
    pub(crate) repeats: Option<String>,
    pub(crate) marks: Vec<Marked>,
    /// Whether listening stopped for a reason that may pass, so that it is worth trying again.
    pub(crate) is_interrupted: bool,
    /// Rises in the order in which recordings were added.
    pub(crate) number: i64,
    /// The name of its lattice file, by which the index knows it too.
    pub(crate) lattice: u64,
}

fn distinct_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .enumerate()
        .filter(|&(at, line)| text.lines().take(at).all(|other| other != line))
        .map(|(_, line)| line)
}

impl Archived {
    /// The models that heard words in it, the one that heard most first.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        distinct_lines(&self.models)
    }

    /// The codes of the languages that it has words in, likewise.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        distinct_lines(&self.languages)
    }

    /// The stretches that have aired before, in it or in another recording, in order.
    pub fn repeats(&self) -> Vec<Span> {
        self.repeats.as_ref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// Whether what is said in `span` has aired before.
    pub fn is_repeat(&self, span: Span) -> bool {
        self.repeats().iter().any(|repeat| repeat.holds(span.middle()))
    }

    /// Whether it is a tape that has not yet been heard to its end.
    pub fn is_growing(&self) -> bool {
        self.is_tape && self.is_interrupted
    }

    /// From its start to where listening ended.
    pub fn span(&self) -> Span {
        Span::new(Time::ZERO, Time::ZERO + self.length)
    }

    /// What it has of `span`. It is an error if that is nothing.
    pub fn part(&self, span: Span) -> Result<Span, Error> {
        let (end, fix) = (self.span().end, "give a start before that, and a later end");
        match span.start < span.end.min(end) {
            true => Ok(span.within(self.span())),
            false => Err(Error::usage(format!("the recording ends at {end}; {fix}"))),
        }
    }

    /// How much of `span` was listened to. Silence counts; gaps do not.
    pub fn listened(&self, span: Span) -> Length {
        let span = span.within(self.span());
        span.length() - self.gaps.iter().map(|gap| gap.within(span).length()).sum()
    }

    /// The time of day at `time`, in `zone` or else where it was broadcast.
    pub fn clock_at(&self, time: Time, zone: Option<&TimeZone>) -> Option<ZonedDateTime> {
        self.aired.as_ref()?.clock_at(time, zone)
    }

    /// The date at `time`, likewise. It may be known where the time of day is not.
    pub fn date_at(&self, time: Time, zone: Option<&TimeZone>) -> Option<Date> {
        let aired = self.aired.as_ref()?;
        Some(aired.clock_at(time, zone).map_or(aired.start.date(), |clock| clock.date()))
    }
}
