//! A story, and the names of topics.

use earmark_audio::{Span, Time};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// A stretch of a recording that has one subject.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Story {
    /// From the pause before its first word to the pause after its last. Stories do not overlap.
    pub span: Span,
    /// What it is about, unless that is too unsure.
    pub topic: Option<String>,
    /// That topic's score.
    pub score: Option<f32>,
    /// The nouns that set it apart, as they were heard, best first.
    pub keywords: Vec<String>,
}

impl Story {
    /// A story of which only the `span` is known.
    pub fn over(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    /// The place in `stories`, which are in order, of the one that holds `time` or is nearest to it.
    pub fn place_of(stories: &[Self], time: Time) -> Option<usize> {
        let next = stories.partition_point(|story| story.span.end <= time);
        let distance =
            |&place: &usize| time.clamp(stories[place].span.start, stories[place].span.end).distance(time);
        (next.saturating_sub(1)..stories.len().min(next + 1)).rev().min_by_key(distance)
    }
}

/// What is equal for names of one topic.
pub(crate) fn topic_key(name: &str) -> String {
    topic_name(name).to_lowercase()
}

/// `name` in ordinary widths and spacing, without a full stop.
pub(crate) fn topic_name(name: &str) -> String {
    let name = name.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    name.strip_suffix(['.', '。']).filter(|rest| !rest.contains('.')).unwrap_or(&name).to_owned()
}

/// Whether `typed` names `topic`, in any letter case or number: all of it, or a part, as "science" does "Science and technology".
pub fn is_topic(typed: &str, topic: &str) -> bool {
    let [typed, topic] = [typed, topic].map(|name| topic_key(name).replace(" & ", " and "));
    let mut parts = topic.split(" and ").flat_map(|part| part.split([',', '/'])).chain([&*topic]);
    parts.any(|part| part.trim().trim_end_matches('s') == typed.trim_end_matches('s'))
}

/// Whether any of `typed` [names](is_topic) `topic`.
pub fn is_among(typed: &[String], topic: &str) -> bool {
    typed.iter().any(|typed| is_topic(typed, topic))
}
