//! What was heard: words, and kinds of sound.

use earmark_audio::Time;
use earmark_lattice::Word;
use earmark_sound::{Segment, SoundClass};
use serde::Serialize;

use super::{Whence, rounded};
use crate::Recording;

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
