//! Stories and topics.

use earmark_archive::{Archived, StoryMentions, TimeZone};
use earmark_audio::{Source, Time};
use earmark_topics::{Story, TopicWindow};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Whence, rounded};
use crate::Recording;

/// A [`Story`], as `earmark stories` prints it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct StoryRecord {
    recording: String,
    #[schema(value_type = f64)]
    start: Time,
    #[schema(value_type = f64)]
    end: Time,
    topic: Option<String>,
    keywords: Vec<String>,
    score: Option<f64>,
    track: usize,
    #[serde(flatten)]
    whence: Whence,
}

impl StoryRecord {
    /// The record of a story that listening found.
    pub fn new(recording: &Recording, story: &Story) -> Self {
        let whence = Whence::new(recording.archived.as_ref(), story.span.start, None);
        Self::with(&recording.source, recording.info.track, story, whence)
    }

    /// The record of one in the archive, with its time in `zone` or else where it was broadcast.
    pub fn of_archived(recording: &Archived, story: &Story, zone: Option<&TimeZone>) -> Self {
        Self::with(
            &recording.source,
            recording.track,
            story,
            Whence::new(Some(recording), story.span.start, zone),
        )
    }

    pub(crate) fn with(source: &Source, track: usize, story: &Story, whence: Whence) -> Self {
        let Story { span, topic, score, keywords, .. } = story.clone();
        let (recording, score) = (source.to_string(), score.map(rounded));
        Self { recording, start: span.start, end: span.end, topic, keywords, score, track, whence }
    }
}

/// A story that has hits, as `earmark search --stories` prints it.
#[derive(Debug, Default, Serialize)]
pub struct StoryMentionsRecord {
    #[serde(flatten)]
    story: StoryRecord,
    query: String,
    mentions: usize,
    terms: Vec<String>,
    context: String,
}

impl StoryMentionsRecord {
    /// The record of `found`, with its time in `zone` or else where it was broadcast.
    pub fn new(found: &StoryMentions, zone: Option<&TimeZone>) -> Self {
        let (mut terms, first) = (Vec::new(), &found.mentions[0]);
        for term in found.mentions.iter().map(|mention| mention.hit.query.to_string()) {
            terms.extend((!terms.contains(&term)).then_some(term));
        }
        Self {
            story: StoryRecord::of_archived(&found.recording, &found.story, zone),
            query: first.query.to_string(),
            mentions: found.moments(),
            terms,
            context: first.hit.context(),
        }
    }
}

/// A [`TopicWindow`], as `earmark topics show` prints it.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct WindowRecord {
    recording: String,
    #[schema(value_type = f64)]
    start: Time,
    #[schema(value_type = f64)]
    end: Time,
    topic: Option<String>,
    topics: Vec<ScoreRecord>,
    #[serde(flatten)]
    whence: Whence,
}

#[derive(Debug, Serialize, ToSchema)]
struct ScoreRecord {
    topic: String,
    score: f64,
}

impl WindowRecord {
    /// The record of `window`.
    pub fn new(recording: &Recording, window: &TopicWindow) -> Self {
        Self::with(&recording.source, recording.archived.as_ref(), window)
    }

    /// The record of one in the archive.
    pub fn of_archived(recording: &Archived, window: &TopicWindow) -> Self {
        Self::with(&recording.source, Some(recording), window)
    }

    fn with(
        source: &Source,
        archived: Option<&Archived>,
        TopicWindow { span, topics, .. }: &TopicWindow,
    ) -> Self {
        Self {
            recording: source.to_string(),
            start: span.start,
            end: span.end,
            topic: topics.first().map(|best| best.topic.clone()),
            topics: topics
                .iter()
                .map(|it| ScoreRecord { topic: it.topic.clone(), score: rounded(it.score) })
                .collect(),
            whence: Whence::new(archived, span.start, None),
        }
    }
}
