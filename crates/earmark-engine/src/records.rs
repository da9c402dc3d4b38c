//! Results as flat records with the documented field names, for JSON lines and CSV.

use earmark_audio::Time;
use earmark_lattice::Word;
use earmark_spot::{Attempt, Hit, Verdict};
use serde::Serialize;

use crate::Recording;

/// Three decimals, which widening an `f32` would otherwise bury in digits.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1000.0).round() / 1000.0
}

/// A [`Hit`], as `earmark spot` prints it.
#[derive(Debug, Default, Serialize)]
pub struct HitRecord {
    query: String,
    recording: String,
    start: Time,
    end: Time,
    score: f64,
    heard: String,
    context: String,
    track: usize,
}

impl HitRecord {
    /// The record of `hit`.
    pub fn new(recording: &Recording, hit: &Hit) -> Self {
        Self {
            query: hit.query.to_string(),
            recording: recording.source.to_string(),
            start: hit.span.start,
            end: hit.span.end,
            score: rounded(hit.score),
            heard: hit.heard.clone(),
            context: hit.context(),
            track: recording.info.track,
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
