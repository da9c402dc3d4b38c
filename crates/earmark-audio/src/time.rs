//! Time as a count of samples. Seconds are for input and display only.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Samples in a second of all audio inside earmark.
pub const SAMPLE_RATE: u32 = 16_000;
const PER_MILLI: u64 = SAMPLE_RATE as u64 / 1000;

/// A position in a recording, as a player shows it. Serialises as seconds, to the millisecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u64);

/// A stretch of time with no position. Serialises as samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Length(u64);

/// The time from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The first instant inside the span.
    pub start: Time,
    /// The first instant after it.
    pub end: Time,
}

macro_rules! counts_samples {
    ($name:ident) => {
        impl $name {
            /// No time at all.
            pub const ZERO: Self = Self(0);

            /// From a count of 16 kHz samples.
            pub const fn from_samples(samples: u64) -> Self {
                Self(samples)
            }

            /// From milliseconds.
            pub const fn from_millis(millis: u64) -> Self {
                Self(millis * PER_MILLI)
            }

            /// From seconds, to the nearest sample. Negative values become zero.
            pub fn from_seconds(seconds: f64) -> Self {
                Self((seconds * f64::from(SAMPLE_RATE)).round() as u64)
            }

            /// As a count of 16 kHz samples.
            pub const fn samples(self) -> u64 {
                self.0
            }

            /// Whole milliseconds, rounded down.
            pub const fn millis(self) -> u64 {
                self.0 / PER_MILLI
            }

            /// Seconds, rounded down to the millisecond.
            pub fn seconds(self) -> f64 {
                self.millis() as f64 / 1000.0
            }
        }

        impl Add<Length> for $name {
            type Output = Self;
            fn add(self, length: Length) -> Self {
                Self(self.0.saturating_add(length.0))
            }
        }

        impl AddAssign<Length> for $name {
            fn add_assign(&mut self, length: Length) {
                *self = *self + length;
            }
        }

        /// Stops at zero.
        impl Sub<Length> for $name {
            type Output = Self;
            fn sub(self, length: Length) -> Self {
                Self(self.0.saturating_sub(length.0))
            }
        }
    };
}
counts_samples!(Time);
counts_samples!(Length);

impl Length {
    /// How long `samples` play for.
    pub fn of(samples: &[f32]) -> Self {
        Self(samples.len() as u64)
    }

    /// In hours.
    pub fn hours(self) -> f64 {
        self.seconds() / 3600.0
    }
}

impl From<Duration> for Length {
    fn from(duration: Duration) -> Self {
        Self::from_seconds(duration.as_secs_f64())
    }
}

/// In whole milliseconds.
impl From<Length> for Duration {
    fn from(length: Length) -> Self {
        Self::from_millis(length.millis())
    }
}

impl Sum for Length {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::ZERO, Add::add)
    }
}

impl Time {
    /// How long after `earlier` this is; zero if it is not after it.
    pub fn since(self, earlier: Time) -> Length {
        Length(self.0.saturating_sub(earlier.0))
    }

    /// How far apart two times are, whichever comes first.
    pub fn distance(self, other: Time) -> Length {
        Length(self.0.abs_diff(other.0))
    }

    /// `hh:mm:ss`, then `mark` and three digits of milliseconds, as subtitle formats want.
    pub fn clock(self, mark: char) -> String {
        let (seconds, millis) = (self.millis() / 1000, self.millis() % 1000);
        format!("{:02}:{:02}:{:02}{mark}{millis:03}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

impl Span {
    /// The whole of any recording.
    pub const ALL: Self = Self { start: Time::ZERO, end: Time(u64::MAX) };

    /// The span from `start` to `end`.
    pub fn new(start: Time, end: Time) -> Self {
        Self { start, end }
    }

    /// How long the span lasts.
    pub fn length(self) -> Length {
        self.end.since(self.start)
    }

    /// The instant halfway through.
    pub fn middle(self) -> Time {
        Time(self.start.0.midpoint(self.end.0))
    }

    /// Whether `time` is in it. Its end is not.
    pub fn holds(self, time: Time) -> bool {
        (self.start..self.end).contains(&time)
    }

    /// Whether the two spans share an instant.
    pub fn overlaps(self, other: Span) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The time that both spans hold, which may be none.
    pub fn within(self, other: Span) -> Span {
        let start = self.start.max(other.start);
        Span::new(start, self.end.min(other.end).max(start))
    }

    /// This span with `margin` added on each side.
    pub fn widened(self, margin: Length) -> Span {
        Span::new(self.start - margin, self.end + margin)
    }
}

/// `hh:mm:ss.cc`, which [`FromStr`] reads back.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = self.clock('.');
        f.pad(&clock[..clock.len() - 1])
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.start, self.end)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.seconds())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(Self::from_seconds)
    }
}

/// Reads `30s`, `2m`, `2min` or `1.5h`, and whatever [`Time`] reads.
impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let refusal = || format!("{text:?} is not a length of time; write 30s, 2m or 1h");
        let factor = match unit {
            "" | "s" | "sec" | "secs" | "second" | "seconds" | "秒" | "초" => 1,
            "m" | "min" | "mins" | "minute" | "minutes" | "分" | "분" => 60,
            "h" | "hour" | "hours" | "時間" | "시간" => 3600,
            _ => return Err(refusal()),
        };
        Ok(Self(number.parse::<Time>().map_err(|_| refusal())?.0.saturating_mul(factor)))
    }
}

/// Reads `83.5`, `83.5s`, `1:23.5` or `0:01:23.5`; the decimal mark may be a comma, as in SRT.
impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let refusal = || format!("{text:?} is not a time; write seconds (83.5), m:ss (1:23.5) or h:mm:ss");
        let plain = text.trim().trim_end_matches('s');
        let plain = if plain.contains(':') { plain.replace(',', ".") } else { plain.to_owned() };
        let mut seconds = 0.0;
        for (place, part) in plain.split(':').enumerate() {
            let is_decimal = part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            let value: f64 = part.parse().ok().filter(|_| is_decimal).ok_or_else(refusal)?;
            if place > 2 || (place > 0 && value >= 60.0) {
                return Err(refusal());
            }
            seconds = seconds * 60.0 + value;
        }
        Ok(Time::from_seconds(seconds))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them() {
        let cases = [
            ("83.5", Some(83_500)),
            ("83s", Some(83_000)),
            ("1:23.5", Some(83_500)),
            ("00:01:23,500", Some(83_500)),
            ("90:00", Some(5_400_000)),
            ("1,500", None),
            ("1:75", None),
            ("-3", None),
            ("nan", None),
            ("1:2:3:4", None),
            ("", None),
        ];
        for (text, millis) in cases {
            assert_eq!(text.parse::<Time>().ok().map(Time::millis), millis, "{text:?}");
        }
    }

    #[test]
    fn lengths_take_a_unit() {
        let cases = [
            ("30s", Some(30)),
            ("5", Some(5)),
            ("2 min", Some(120)),
            ("1.5H", Some(5400)),
            ("1:30", Some(90)),
        ];
        for (text, seconds) in cases.into_iter().chain(["5ms", "-1s", "m", "2m30"].map(|text| (text, None))) {
            assert_eq!(
                text.parse().ok(),
                seconds.map(|seconds| Length::from_millis(1000 * seconds)),
                "{text:?}"
            );
        }
    }

    #[test]
    fn a_shown_time_reads_back() {
        let time = Time::from_millis(36_061_230);
        assert_eq!(time.to_string(), "10:01:01.23");
        assert_eq!(time.to_string().parse(), Ok(time));
    }
}
