//! Lays stamped packets out on the recording's clock.

use super::Piece;
use super::downmix::Downmix;
use crate::{Length, Time};

/// Timestamps wobble by up to this much with nothing lost.
const JITTER: Length = Length::from_millis(50);
/// Shorter gaps are filled with silence, so that the speech around them stays in one window.
const SHORTEST_GAP: Length = Length::from_millis(500);
/// A lag of up to this is two clocks drifting apart. A longer one is a clock that was reset.
const LONGEST_DRIFT: Length = Length::from_millis(150);
const PIECE: Length = Length::from_millis(400);

pub(crate) struct Timeline {
    /// How much is gathered into a piece.
    piece: Length,
    /// Where the next sample will fall.
    position: Time,
    previous_stamp: Time,
    held: Vec<[f32; 2]>,
    downmix: Downmix,
}

impl Default for Timeline {
    fn default() -> Self {
        Self::with_pieces_of(PIECE)
    }
}

impl Timeline {
    pub fn with_pieces_of(piece: Length) -> Self {
        let (position, previous_stamp, held, downmix) = Default::default();
        Self { piece, position, previous_stamp, held, downmix }
    }

    /// Takes stereo samples that start at `stamp`, and returns the pieces that are complete.
    pub fn push(&mut self, stamp: Time, mut packet: &[[f32; 2]]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let (gap, lag) = (stamp.since(self.position), self.position.since(stamp));
        // Once its input's clock runs backwards, ffmpeg holds the stamps still.
        let clock_runs = stamp > self.previous_stamp + Length::from_millis(1);
        if gap >= SHORTEST_GAP {
            pieces.extend(self.flush().into_iter().chain([Piece::Gap(gap)]));
            self.position = stamp;
        } else if gap > JITTER {
            self.held.resize(self.held.len() + gap.samples() as usize, [0.0; 2]);
            self.position = stamp;
        } else if clock_runs && lag > JITTER && lag <= LONGEST_DRIFT {
            // A millisecond at a time, which no word will miss.
            packet = &packet[packet.len().min(Length::from_millis(1).samples() as usize)..];
        }
        self.previous_stamp = stamp;
        self.position += Length::from_samples(packet.len() as u64);
        self.held.extend_from_slice(packet);
        if self.held.len() as u64 >= self.piece.samples() {
            pieces.extend(self.flush());
        }
        pieces
    }

    /// The samples still held.
    pub fn flush(&mut self) -> Option<Piece> {
        let mono = self.downmix.mix(&self.held);
        self.held.clear();
        (!mono.is_empty()).then_some(Piece::Samples(mono))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Milliseconds of samples and of gaps from 20 ms packets with these stamps.
    fn lay_out(stamps: impl IntoIterator<Item = u64>) -> (u64, u64) {
        let mut timeline = Timeline::default();
        let mut pieces: Vec<_> = stamps
            .into_iter()
            .flat_map(|ms| timeline.push(Time::from_millis(ms), &[[0.1; 2]; 320]))
            .collect();
        pieces.extend(timeline.flush());
        pieces.iter().fold((0, 0), |(heard, missing), piece| match piece {
            Piece::Samples(samples) => (heard + Length::of(samples).millis(), missing),
            Piece::Gap(gap) => (heard, missing + gap.millis()),
        })
    }

    #[test]
    fn samples_land_where_their_stamps_say() {
        assert_eq!(lay_out([0, 21, 39, 60]), (80, 0), "jitter changes nothing");
        assert_eq!(lay_out([0, 20, 240, 260]), (280, 0), "a short gap is filled");
        assert_eq!(lay_out([0, 20, 9040, 9060]), (80, 9000), "a long gap is reported");
        assert_eq!(lay_out((0..100).map(|n| n.min(10) * 20)), (2000, 0), "a stopped clock loses no audio");
        let (drifted, _) = lay_out((0..10_000).map(|n| n * 1998 / 100));
        assert!(drifted.abs_diff(199_800) <= 60, "drift is followed: {drifted}");
    }
}
