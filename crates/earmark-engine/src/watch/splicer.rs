//! Knows the end of what has been recorded again, in the burst with which a server begins a connection.

use std::collections::VecDeque;
use std::path::Path;

use earmark_archive::Tape;
use earmark_audio::live::{Chunk, Reel};
use jiff::Timestamp;

/// Packets that are matched, and later ones that are not, since a connection may break inside one.
const MATCHED: usize = 8;
const UNSURE: usize = 2;

#[derive(Default)]
pub(super) struct Splicer(VecDeque<u64>);

impl Splicer {
    /// One that goes on from `tape`, which an earlier watch left in `folder`; and when that ends.
    pub fn after(tape: &Tape, folder: &Path) -> Option<(Self, Timestamp)> {
        let (hashes, end) = Reel::tail(&folder.join(&tape.location), MATCHED + UNSURE).ok()?;
        Some((Self(hashes), tape.clock_at(end).timestamp()))
    }

    pub fn push(&mut self, chunk: &Chunk) {
        self.0.extend(chunk.hashes());
        self.0.drain(..self.0.len().saturating_sub(MATCHED + UNSURE));
    }

    /// How many chunks of `burst` have been had before, if it reaches back to them.
    pub fn repeated(&self, burst: &[Chunk]) -> Option<usize> {
        let wanted: Vec<_> = self.0.iter().copied().take(MATCHED).collect();
        let (places, hashes): (Vec<_>, Vec<_>) = burst
            .iter()
            .enumerate()
            .flat_map(|(place, chunk)| chunk.hashes().map(move |hash| (place, hash)))
            .unzip();
        let mut matches = hashes.windows(MATCHED).enumerate().filter(|(_, run)| *run == wanted);
        // Silence matches anywhere.
        let (first, _) = matches.next().filter(|_| matches.next().is_none())?;
        Some(places.get(first + MATCHED + UNSURE).copied().unwrap_or(burst.len()))
    }
}
