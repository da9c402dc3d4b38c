//! Results as flat records with the documented field names, for JSON lines and CSV.

use earmark_archive::{
    Archived, Count, Grouping, Mention, Outage, Outcome, StoryMentions, Taken, TimeZone, zone_name,
};
use earmark_audio::{Length, Source, Span, Time};
use earmark_lattice::Word;
use earmark_sound::{Segment, SoundClass};
use earmark_spot::{Attempt, Hit, Verdict};
use earmark_topics::{Story, TopicWindow};
use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde::Serialize;

use crate::Recording;

/// Three decimals, which widening an `f32` would otherwise bury in digits.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}

fn hours(length: Length) -> f64 {
    (length.hours() * 1e6).round() / 1e6
}

/// As lines give a time of day.
pub(crate) fn zoned(clock: &ZonedDateTime) -> String {
    format!("{:.3}", clock.timestamp().display_with_offset(clock.offset())).replace(".000", "")
}

/// What lines about archived audio add, where it is known.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Whence {
    recording_id: Option<String>,
    station: Option<String>,
    date: Option<Date>,
    time: Option<String>,
}

impl Whence {
    pub fn new(recording: Option<&Archived>, at: Time, zone: Option<&TimeZone>) -> Self {
        recording.map_or_else(Self::default, |recording| Self {
            recording_id: Some(recording.id.clone()),
            station: recording.station.clone(),
            date: recording.date_at(at, zone),
            time: recording.clock_at(at, zone).as_ref().map(zoned),
        })
    }

    /// For what is heard live at `clock`. It has an id if it is being recorded.
    pub fn live(recording_id: Option<&str>, station: &str, clock: &ZonedDateTime) -> Self {
        let (recording_id, station) = (recording_id.map(str::to_owned), Some(station.to_owned()));
        Self { recording_id, station, date: Some(clock.date()), time: Some(zoned(clock)) }
    }
}

/// A [`Hit`], as `earmark spot` and `earmark search` print it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct HitRecord {
    query: String,
    recording: String,
    start: Time,
    end: Time,
    score: f64,
    heard: String,
    context: String,
    track: usize,
    term: String,
    language: String,
    repeat: bool,
    hmm: Option<f64>,
    dtw: Option<f64>,
    #[serde(flatten)]
    whence: Whence,
}

impl HitRecord {
    /// The record of a hit that spotting found.
    pub fn new(recording: &Recording, hit: &Hit) -> Self {
        let whence = Whence::new(recording.archived.as_ref(), hit.span.start, None);
        Self {
            repeat: recording.is_repeat(hit.span),
            ..Self::with(&hit.query, recording.source.to_string(), recording.info.track, hit, whence)
        }
    }

    /// The record of one that a search found, with its time in `zone` or else where it was broadcast.
    pub fn of_mention(Mention { recording, query, hit, .. }: &Mention, zone: Option<&TimeZone>) -> Self {
        let whence = Whence::new(Some(recording), hit.span.start, zone);
        Self {
            repeat: recording.is_repeat(hit.span),
            ..Self::with(query, recording.source.to_string(), recording.track, hit, whence)
        }
    }

    pub(crate) fn live(
        query: &str,
        source: &Source,
        track: usize,
        hit: &Hit,
        repeat: bool,
        whence: Whence,
    ) -> Self {
        Self { repeat, ..Self::with(query, source.to_string(), track, hit, whence) }
    }

    /// Whether it is in audio that has aired before.
    pub fn is_repeat(&self) -> bool {
        self.repeat
    }

    fn with(query: &str, recording: String, track: usize, hit: &Hit, whence: Whence) -> Self {
        Self {
            query: query.to_owned(),
            recording,
            start: hit.span.start,
            end: hit.span.end,
            score: rounded(hit.score),
            heard: hit.heard.clone(),
            context: hit.context(),
            track,
            term: hit.query.to_string(),
            language: hit.language.to_string(),
            repeat: false,
            hmm: hit.acoustic.map(|(confidence, _)| rounded(confidence)),
            dtw: hit.acoustic.and_then(|(_, verification)| verification).map(rounded),
            whence,
        }
    }
}

/// A [`Word`], as `earmark transcript` prints it.
#[derive(Debug, Default, Serialize)]
pub struct WordRecord {
    recording: String,
    start: Time,
    end: Time,
    word: String,
    confidence: f64,
    joined: bool,
    #[serde(flatten)]
    whence: Whence,
}

impl WordRecord {
    /// The record of `word`.
    pub fn new(recording: &Recording, word: &Word) -> Self {
        Self {
            recording: recording.source.to_string(),
            start: word.span.start,
            end: word.span.end,
            word: word.text.clone(),
            confidence: rounded(word.confidence),
            joined: word.is_joined,
            whence: Whence::new(recording.archived.as_ref(), word.span.start, None),
        }
    }
}

/// A [`Segment`], as `earmark segment` prints it.
#[derive(Debug, Default, Serialize)]
pub struct SegmentRecord {
    recording: String,
    start: Time,
    end: Time,
    class: SoundClass,
    repeat: bool,
    #[serde(flatten)]
    whence: Whence,
}

impl SegmentRecord {
    /// The record of `segment`.
    pub fn new(recording: &Recording, &Segment { span, class, is_repeat, .. }: &Segment) -> Self {
        let whence = Whence::new(recording.archived.as_ref(), span.start, None);
        Self {
            recording: recording.source.to_string(),
            start: span.start,
            end: span.end,
            class,
            repeat: is_repeat,
            whence,
        }
    }
}

/// A [`Story`], as `earmark stories` prints it.
#[derive(Debug, Default, Serialize)]
pub struct StoryRecord {
    recording: String,
    start: Time,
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
#[derive(Debug, Default, Serialize)]
pub struct WindowRecord {
    recording: String,
    start: Time,
    end: Time,
    topic: Option<String>,
    topics: Vec<ScoreRecord>,
    #[serde(flatten)]
    whence: Whence,
}

#[derive(Debug, Serialize)]
struct ScoreRecord {
    topic: String,
    score: f64,
}

impl WindowRecord {
    /// The record of `window`.
    pub fn new(recording: &Recording, TopicWindow { span, topics, .. }: &TopicWindow) -> Self {
        Self {
            recording: recording.source.to_string(),
            start: span.start,
            end: span.end,
            topic: topics.first().map(|best| best.topic.clone()),
            topics: topics
                .iter()
                .map(|it| ScoreRecord { topic: it.topic.clone(), score: rounded(it.score) })
                .collect(),
            whence: Whence::new(recording.archived.as_ref(), span.start, None),
        }
    }
}

/// An [`Archived`] recording, as `earmark list`, `index`, `edit` and `remove` print it.
#[derive(Debug, Default, Serialize)]
pub struct RecordingRecord {
    recording: String,
    #[serde(flatten)]
    whence: Whence,
    timezone: Option<String>,
    duration: f64,
    listened: f64,
    track: usize,
    language: Option<String>,
    languages: String,
    model: Option<String>,
    sha256: Option<String>,
    problem: Option<String>,
    superseded: bool,
    outcome: Option<&'static str>,
}

impl RecordingRecord {
    /// The record of `recording`, with its time in `zone` or else where it was broadcast.
    pub fn new(recording: &Archived, zone: Option<&TimeZone>) -> Self {
        let start = recording
            .clock_at(Time::ZERO, zone)
            .or(recording.aired.as_ref().map(|aired| aired.start.clone()));
        Self {
            recording: recording.source.to_string(),
            whence: Whence::new(Some(recording), Time::ZERO, zone),
            timezone: start.as_ref().map(zone_name),
            duration: recording.length.seconds(),
            listened: recording.listened(Span::ALL).seconds(),
            track: recording.track,
            language: recording.languages().next().map(str::to_owned),
            languages: recording.languages().collect::<Vec<_>>().join(" "),
            model: recording.models().next().map(str::to_owned),
            sha256: recording.sha256.clone(),
            problem: recording.problem.clone(),
            superseded: recording.is_superseded,
            outcome: None,
        }
    }

    /// The record of a recording that was just indexed.
    pub fn of_taken(Taken { recording, outcome, .. }: &Taken) -> Self {
        Self { outcome: Some(Outcome::name(outcome)), ..Self::new(recording, None) }
    }
}

/// A [`Count`], as `earmark search --count-by` prints it.
#[derive(Debug, Default, Serialize)]
pub struct CountRecord {
    query: String,
    day: Option<Date>,
    timezone: Option<String>,
    station: Option<String>,
    recording: Option<String>,
    recording_id: Option<String>,
    mentions: usize,
    hours: f64,
    recordings: usize,
    unread: usize,
}

impl CountRecord {
    /// The record of `count`, which was made by `grouping`.
    pub fn new(count: &Count, grouping: Grouping) -> Self {
        let recording = Some(&count.first).filter(|_| grouping == Grouping::Recording);
        Self {
            query: count.query.to_string(),
            day: count.day,
            timezone: Some(count.zones.join(" ")).filter(|zones| !zones.is_empty()),
            station: count.first.station.clone().filter(|_| grouping != Grouping::Day),
            recording: recording.map(|recording| recording.source.to_string()),
            recording_id: recording.map(|recording| recording.id.clone()),
            mentions: count.mentions,
            hours: hours(count.listened),
            recordings: count.recordings,
            unread: count.unread,
        }
    }
}

/// An [`Outage`], as `earmark outages` prints it.
#[derive(Debug, Default, Serialize)]
pub struct OutageRecord {
    station: String,
    since: String,
    until: String,
    duration: f64,
    cause: &'static str,
    detail: String,
}

impl OutageRecord {
    /// The record of `outage`.
    pub fn new(outage: &Outage) -> Self {
        Self {
            station: outage.station.clone(),
            since: zoned(&outage.start),
            until: zoned(&outage.end.to_zoned_datetime(outage.start.time_zone().clone())),
            duration: outage.length().as_millis() as f64 / 1000.0,
            cause: outage.cause.name(),
            detail: outage.detail.clone(),
        }
    }
}

/// An [`Attempt`], as `earmark explain` prints it.
#[derive(Debug, Default, Serialize)]
pub struct AttemptRecord {
    #[serde(flatten)]
    hit: HitRecord,
    verdict: Option<Verdict>,
    form: String,
    lattice: f64,
    letter_errors: f64,
    sound_errors: f64,
    confidence: f64,
}

impl AttemptRecord {
    /// The record of `attempt`.
    pub fn new(recording: &Recording, Attempt { hit, verdict }: &Attempt) -> Self {
        Self {
            hit: HitRecord::new(recording, hit),
            verdict: Some(*verdict),
            form: hit.form.clone(),
            lattice: rounded(hit.evidence.lattice),
            letter_errors: rounded(hit.evidence.letter_errors),
            sound_errors: rounded(hit.evidence.sound_errors),
            confidence: rounded(hit.evidence.confidence),
        }
    }
}
