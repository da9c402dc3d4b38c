//! Hits, and attempts at them.

use earmark_archive::{Mark, Mention, TimeZone};
use earmark_audio::{Source, Time};
use earmark_spot::{Attempt, Hit, Verdict};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Whence, rounded};
use crate::Recording;

/// A [`Hit`], as `earmark spot` and `earmark search` print it.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct HitRecord {
    query: String,
    recording: String,
    #[schema(value_type = f64)]
    start: Time,
    #[schema(value_type = f64)]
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
    /// `right` or `wrong`, if a user has marked it.
    #[schema(value_type = Option<String>)]
    mark: Option<Mark>,
}

impl HitRecord {
    /// The record of a hit that spotting found.
    pub fn new(recording: &Recording, hit: &Hit) -> Self {
        let whence = Whence::new(recording.archived.as_ref(), hit.span.start, None);
        Self {
            repeat: recording.is_repeat(hit.span),
            mark: recording.archived.as_ref().and_then(|archived| archived.mark_on(hit)),
            ..Self::with(&hit.query, recording.source.to_string(), recording.info.track, hit, whence)
        }
    }

    /// The record of one that a search found, with its time in `zone` or else where it was broadcast.
    pub fn of_mention(Mention { recording, query, hit, .. }: &Mention, zone: Option<&TimeZone>) -> Self {
        let whence = Whence::new(Some(recording), hit.span.start, zone);
        Self {
            repeat: recording.is_repeat(hit.span),
            mark: recording.mark_on(hit),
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

    /// What a user has said of it.
    pub fn mark(&self) -> Option<Mark> {
        self.mark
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
            mark: None,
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
