//! Dates, times of day and time zones.

mod moment;
mod pattern;

use earmark_audio::Time;
use jiff::fmt::temporal::{DateTimeParser, DateTimePrinter};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::Error;
pub use moment::Moment;
pub use pattern::Pattern;

/// When a recording was broadcast.
#[derive(Clone, Debug, PartialEq)]
pub struct Aired {
    /// Its start, in the zone where it was broadcast; or the start of its day.
    pub start: ZonedDateTime,
    /// Whether the time of day is known, and not only the date.
    pub has_clock: bool,
}

impl Aired {
    pub(crate) fn millis(&self) -> i64 {
        self.start.timestamp().as_millisecond()
    }

    pub(crate) fn clock_at(&self, time: Time, zone: Option<&TimeZone>) -> Option<ZonedDateTime> {
        let instant =
            self.start.timestamp().checked_add(SignedDuration::from_millis(time.millis() as i64)).ok()?;
        self.has_clock.then(|| instant.to_zoned_datetime(zone.unwrap_or(self.start.time_zone()).clone()))
    }

    /// The same reading of a clock in `zone`.
    pub(crate) fn read_in(&self, zone: &TimeZone) -> Self {
        let start = Moment::Clock(self.start.datetime()).start(zone).to_zoned_datetime(zone.clone());
        Self { start, has_clock: self.has_clock }
    }

    /// As the catalogue's `aired`, `zone` and `has_clock`.
    pub(crate) fn stored(aired: Option<&Self>) -> (Option<i64>, Option<String>, bool) {
        let zone = aired.map(|aired| zone_name(&aired.start));
        (aired.map(Self::millis), zone, aired.is_some_and(|aired| aired.has_clock))
    }

    pub(crate) fn restore(millis: i64, zone: &str, has_clock: bool) -> Option<Self> {
        Some(Self {
            start: Timestamp::from_millisecond(millis).ok()?.to_zoned_datetime(stored_zone(zone)),
            has_clock,
        })
    }
}

/// A zone that this machine lacks changes how an instant is shown, and no more.
pub(crate) fn stored_zone(name: &str) -> TimeZone {
    DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC)
}

/// A time as the catalogue holds it.
pub(crate) fn stored_time(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::UNIX_EPOCH)
}

/// The zone of `time`, as [`parse_zone`] reads it: its name, or else its offset.
pub fn zone_name(time: &ZonedDateTime) -> String {
    let name = time.time_zone().iana_name().map(str::to_owned);
    name.or_else(|| DateTimePrinter::new().time_zone_to_string(&TimeZone::fixed(time.offset())).ok())
        .unwrap_or_default()
}

/// Reads a name such as `Asia/Tokyo` or `UTC`, an offset such as `+09:00`, or `local`.
pub fn parse_zone(text: &str) -> Result<TimeZone, Error> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("local") {
        return Ok(TimeZone::system());
    }
    // "EST" is in the database, but as a zone that never has summer time, which is seldom what is meant.
    let is_abbreviation = ["EST", "MST", "CET", "EET", "WET", "MET"].contains(&text.to_uppercase().as_str());
    let is_rule = !text.contains('/')
        && text.starts_with(char::is_alphabetic)
        && text.contains(|c: char| c.is_ascii_digit());
    let zone = DateTimeParser::new()
        .parse_time_zone(text.replace(' ', "_"))
        .ok()
        .filter(|_| !is_abbreviation && !is_rule);
    zone.ok_or_else(|| {
        Error::usage(format!(
            "{text:?} is not a time zone; write a name such as Asia/Tokyo or UTC, or an offset such as +09:00"
        ))
    })
}
