//! A broadcast as it arrives: ffmpeg both decodes it and hands over its packets as they were sent.

mod command;
mod reel;
mod relay;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crossbeam_channel::Receiver;
use parking_lot::Mutex;
use webm_iterable::matroska_spec::MatroskaSpec;

use crate::{Piece, Source, Span, Time};
pub use command::{RelayOptions, Route};
pub use reel::Reel;
pub use relay::{Break, Relay};

/// The numbers of the tracks that ffmpeg writes.
const AUDIO: u64 = 1;
const SAMPLES: u64 = 2;
const VIDEO: u64 = 3;

/// Where a [`Relay`] reads.
#[derive(Clone)]
pub enum Intake {
    /// Bytes that someone else fetches.
    Bytes(Bytes),
    /// A URL that ffmpeg fetches.
    Url(Source),
    /// A capture device: ffmpeg's name for its kind, such as `alsa`, and its own name.
    Device(String, String),
}

/// A stream of bytes, which one relay after another may read.
#[derive(Clone)]
pub struct Bytes {
    messages: Receiver<Result<Vec<u8>, String>>,
    /// What the next relay begins with: the latest message, which may be what stopped the last relay; or
    /// all that that was given, if it gave no audio.
    again: Arc<Mutex<Vec<u8>>>,
}

impl Bytes {
    /// The stream ends when the channel closes, or with an error that says why.
    pub fn new(messages: Receiver<Result<Vec<u8>, String>>) -> Self {
        Self { messages, again: Arc::default() }
    }
}

/// About a fifth of a second of a broadcast, or a gap in it.
pub struct Chunk {
    /// When, on its relay's clock. Each starts where the last one ends.
    pub span: Span,
    /// Its sound.
    pub piece: Piece,
    /// Descriptions of the tracks that its packets are in.
    tracks: Arc<Vec<MatroskaSpec>>,
    packets: Vec<Packet>,
}

struct Packet {
    track: u64,
    stamp: Time,
    is_key: bool,
    data: Vec<u8>,
}

impl Chunk {
    /// Whether a picture is being kept.
    pub fn has_video(&self) -> bool {
        self.tracks.len() > 1
    }

    /// A hash of each packet of its audio, by which the same bytes are known when a server sends them again.
    pub fn hashes(&self) -> impl Iterator<Item = u64> {
        self.packets.iter().filter(|packet| packet.track == AUDIO).map(|packet| hash_of(&packet.data))
    }
}

fn hash_of(packet: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    packet.hash(&mut hasher);
    hasher.finish()
}
