//! A stretch of a recording that is to be cut out.

use earmark_archive::{Archived, Mention};
use earmark_audio::{Span, Time};
use earmark_spot::Hit;
use earmark_topics::Story;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorKind, HitRecord, Recording, StoryRecord};

/// In seconds. No recording is as long, and sums of times stay far from overflowing.
const LATEST: f64 = 1e9;

/// A hit, a story, or any line that has a `recording`, a `start` and an `end`.
#[derive(Clone, Debug)]
pub struct Passage {
    pub(crate) origin: Origin,
    pub(crate) span: Span,
    /// A story has its own start and end, so by default it is neither padded nor joined to others.
    pub(crate) is_story: bool,
    /// The whole line, for the file beside the clip.
    pub(crate) line: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Origin {
    pub recording: String,
    pub recording_id: Option<String>,
    pub track: Option<std::num::NonZeroUsize>,
}

#[derive(Deserialize)]
struct Fields {
    #[serde(flatten)]
    origin: Origin,
    start: f64,
    end: f64,
}

impl Passage {
    /// Reads one JSON line.
    pub fn parse(line: &str) -> Result<Self, Error> {
        let line = serde_json::from_str(line).map_err(|_| {
            Error::new(
                ErrorKind::NotCut,
                "this is not JSON; give clip the output of search, spot or stories with --format jsonl",
            )
        })?;
        Self::from_line(line)
    }

    /// A hit that spotting found.
    pub fn of_hit(recording: &Recording, hit: &Hit) -> Self {
        Self::of_record(&HitRecord::new(recording, hit))
    }

    /// A hit that a search found.
    pub fn of_mention(mention: &Mention) -> Self {
        Self::of_record(&HitRecord::of_mention(mention, None))
    }

    /// A story, from its record.
    pub fn of_story(record: &StoryRecord) -> Self {
        Self::of_record(record)
    }

    /// Just `span` of an archived recording, which is cut as a story is.
    pub fn of_span(recording: &Archived, span: Span) -> Self {
        Self::of_story(&StoryRecord::of_archived(recording, &Story::over(span), None))
    }

    fn of_record(record: &impl Serialize) -> Self {
        let line = serde_json::to_value(record).expect("a record is plain data");
        Self::from_line(line).expect("a record has the fields of a passage")
    }

    fn from_line(line: Value) -> Result<Self, Error> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorKind::NotCut,
                format!("a line needs a recording, and a start and a later end in seconds ({cause})"),
            )
        };
        let Fields { origin, start, end } = Fields::deserialize(&line).map_err(|error| refuse(&error))?;
        if !(0.0..=end).contains(&start) || end > LATEST {
            return Err(refuse(&format!("it has {start} and {end}")));
        }
        let (span, is_story) =
            (Span::new(Time::from_seconds(start), Time::from_seconds(end)), line.get("keywords").is_some());
        Ok(Self { origin, span, is_story, line })
    }
}
