//! Gives a run's audio its time of day: the time at which it could first have arrived.

use std::time::Duration;

use earmark_audio::Time;
use jiff::{SignedDuration, Timestamp};

/// The least lag is taken over this long, and as long again. No HLS segment in use is longer.
const SPELL: SignedDuration = SignedDuration::from_secs(20);
/// With more lag than this, audio has been lost though no timestamp said so.
const SLIPPED: SignedDuration = SignedDuration::from_secs(10);
/// Less is jitter.
const DRIFTED: SignedDuration = SignedDuration::from_secs(2);
/// No server's first burst is longer. A source that gets so far ahead is not live.
pub(super) const LONGEST_BURST: Duration = Duration::from_secs(60);

fn offset(time: Time) -> SignedDuration {
    SignedDuration::from_millis(time.millis().cast_signed())
}

pub(super) struct Clock {
    /// The time of day at the run's zero.
    origin: Timestamp,
    /// By how little audio came after its time: in the last spell, and in this one.
    least_lags: (Option<SignedDuration>, SignedDuration),
    spell_began: Timestamp,
    lag: SignedDuration,
    /// Whether the last two spells had the same least lag, so that the audio comes as fast as it airs.
    is_steady: bool,
}

impl Clock {
    /// A clock on which `position` is `time`.
    pub fn new(position: Time, time: Timestamp) -> Self {
        let origin = time.round(jiff::Unit::Millisecond).unwrap_or(time) - offset(position);
        Self {
            origin,
            least_lags: (None, SignedDuration::MAX),
            spell_began: Timestamp::now(),
            lag: SignedDuration::ZERO,
            is_steady: false,
        }
    }

    pub fn time_of(&self, position: Time) -> Timestamp {
        self.origin + offset(position)
    }

    /// Notes that the audio up to `position` had come by `now`.
    pub fn observe(&mut self, position: Time, now: Timestamp) {
        self.lag = now.duration_since(self.time_of(position));
        self.least_lags.1 = self.least_lags.1.min(self.lag);
        if now.duration_since(self.spell_began).abs() >= SPELL {
            self.is_steady =
                self.least_lags.0.is_some_and(|earlier| (earlier - self.least_lags.1).abs() < DRIFTED);
            (self.least_lags, self.spell_began) = ((Some(self.least_lags.1), self.lag), now);
        }
    }

    fn least_lag(&self) -> SignedDuration {
        self.least_lags.0.map_or(SignedDuration::ZERO, |earlier| earlier.min(self.least_lags.1))
    }

    pub fn is_ahead(&self) -> bool {
        self.is_early() && !self.is_steady
    }

    fn is_early(&self) -> bool {
        self.lag.is_negative() && self.lag.unsigned_abs() > LONGEST_BURST
    }

    /// Whether its times are far out: audio was lost, its burst was very long, or our own clock was set.
    pub fn has_slipped(&self) -> bool {
        self.least_lag() > SLIPPED || (self.is_early() && self.is_steady)
    }

    /// Takes up any drift between the sender's clock and ours. It is for between tapes, since a tape has one start.
    pub fn correct(&mut self) {
        if self.least_lag().abs() > DRIFTED && !self.is_ahead() {
            self.origin += SignedDuration::from_millis(self.least_lag().as_millis() as i64);
            (self.least_lags, self.lag, self.is_steady) =
                ((None, SignedDuration::MAX), SignedDuration::ZERO, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A clock after `seconds` of audio, of which each second took `pace` to come, in pieces of `piece`.
    fn after(seconds: u64, pace: f64, piece: usize) -> (Clock, f64) {
        let start = Timestamp::now();
        let mut clock = Clock::new(Time::ZERO, start);
        for second in (0..=seconds).step_by(piece) {
            clock.observe(
                Time::from_millis(1000 * second),
                start + SignedDuration::from_secs_f64(second as f64 * pace),
            );
        }
        let before = clock.origin;
        let has_slipped = clock.has_slipped();
        clock.correct();
        assert_eq!(has_slipped, pace > 1.1);
        let moved = clock.origin.duration_since(before).as_secs_f64();
        (clock, moved)
    }

    #[test]
    fn a_live_stream_does_not_stay_in_the_future() {
        let start = Timestamp::now();
        let mut clock = Clock::new(Time::ZERO, start);
        for second in 0..50 {
            clock.observe(Time::from_millis(1000 * (180 + second)), start + Duration::from_secs(second));
        }
        assert!(clock.has_slipped() && !clock.is_ahead());
        clock.correct();
        assert!(
            clock.time_of(Time::from_millis(180_000)).duration_since(start).as_millis() == 0
                && !clock.has_slipped()
        );
    }

    #[test]
    fn drift_is_taken_up_and_a_file_keeps_its_own_time() {
        for (pace, piece, wanted) in
            [(1.0, 10, 0.0), (1.001, 1, 3.6), (0.999, 6, -3.6), (1.2, 1, 715.0), (0.01, 1, 0.0)]
        {
            let (clock, moved) = after(3600, pace, piece);
            assert!((moved - wanted).abs() <= 0.02 * f64::abs(wanted), "{pace}: {moved}");
            assert_eq!(clock.is_ahead(), pace < 0.5);
        }
    }
}
