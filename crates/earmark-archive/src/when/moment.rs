//! A date or a time, as people type it.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ToSpan};
use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::Aired;
use crate::Error;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Broadcasting is no older, and dates stay clear of the calendar's ends.
const YEARS: std::ops::RangeInclusive<i16> = 1850..=2999;

/// A day or a time. Most need a time zone to become an instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Moment {
    /// A whole day.
    Day(Date),
    /// Today, yesterday, and so on.
    DaysAgo(u8),
    /// What a clock showed.
    Clock(DateTime),
    /// One instant everywhere, and the offset that it was written with.
    Instant(Timestamp, Option<Offset>),
}

impl Moment {
    /// Whether it has a time of day.
    pub fn has_clock(self) -> bool {
        matches!(self, Self::Clock(_) | Self::Instant(..))
    }

    /// Its first instant. Where the clocks went back, a reading is its first; one that they skipped is that much later.
    pub fn start(self, zone: &TimeZone) -> Timestamp {
        let clock = match self {
            Self::Instant(instant, _) => return instant,
            Self::Clock(clock) => clock,
            Self::Day(day) => day.into(),
            Self::DaysAgo(count) => {
                zone.to_datetime(Timestamp::now()).date().saturating_sub(i32::from(count).days()).into()
            }
        };
        zone.to_timestamp(clock).unwrap_or(Timestamp::MAX)
    }

    /// The first instant after a day; otherwise the moment itself.
    pub fn end(self, zone: &TimeZone) -> Timestamp {
        match self.has_clock() {
            true => self.start(zone),
            false => Self::Day(zone.to_datetime(self.start(zone)).date().saturating_add(1.day())).start(zone),
        }
    }

    /// As a recording's start in `zone`; without one, at its own offset or in this machine's zone.
    pub(crate) fn aired(self, zone: Option<&TimeZone>) -> Aired {
        let zone = match (zone, self) {
            (Some(zone), _) => zone.clone(),
            (None, Self::Instant(_, Some(offset))) => TimeZone::fixed(offset),
            _ => TimeZone::system(),
        };
        Aired { start: self.start(&zone).to_zoned_datetime(zone), has_clock: self.has_clock() }
    }

    /// From the digits, or the month's name, of each part that is known.
    pub(super) fn from_parts(
        [year, month, day]: [&str; 3],
        clock: Option<[i8; 3]>,
        offset: Option<&str>,
    ) -> Option<Self> {
        let month = month.to_lowercase();
        let named = MONTHS.iter().position(|name| month.len() >= 3 && name.starts_with(&month));
        let month = named.map_or_else(|| month.parse().ok(), |index| Some(index as i8 + 1))?;
        let date =
            Date::new(year.parse().ok().filter(|year| YEARS.contains(year))?, month, day.parse().ok()?)
                .ok()?;
        let Some([hour, minute, second]) = clock else { return Some(Self::Day(date)) };
        let clock = match [hour, minute, second] {
            [24, 0, 0] => date.tomorrow().ok()?.into(),
            _ => date.to_datetime(Time::new(hour, minute, second, 0).ok()?),
        };
        let Some(offset) = offset else { return Some(Self::Clock(clock)) };
        let offset = match offset.starts_with(['+', '-']) {
            true => super::parse_zone(offset).ok()?.to_fixed_offset().ok()?,
            false => Offset::UTC,
        };
        Some(Self::Instant(offset.to_timestamp(clock).ok()?, Some(offset)))
    }
}

/// Reads `2021-03-04`, `4 March 2021` and the like, with any `18:30[:05]` and offset; `today` or
/// `yesterday`; or a time ago, such as `24h`, `90m`, `7d` or `2w`.
impl FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = with_plain_clock(&text.trim().nfkc().collect::<String>().to_lowercase());
        let found = match &*lower {
            "now" => Some(Self::Instant(Timestamp::now(), None)),
            "today" => Some(Self::DaysAgo(0)),
            "yesterday" => Some(Self::DaysAgo(1)),
            _ => ago(&lower).or_else(|| written(&lower)),
        };
        found.ok_or_else(|| {
            let parts: Vec<_> = lower.split([' ', '/', '.', '-']).take(3).map(str::len).collect();
            Error::usage(match parts[..] {
                [1 | 2, 1 | 2, 2 | 4] => {
                    format!("in {text:?} the day or the month could come first; write it as YYYY-MM-DD")
                }
                _ => format!(
                    "{text:?} is not a date or time; write 2021-03-04, \"2021-03-04 18:30\", yesterday or 24h"
                ),
            })
        })
    }
}

/// `text` with a Japanese or Korean time of day, such as 午後6時30分 or 오후 6시, as 6:30 pm.
fn with_plain_clock(text: &str) -> String {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r" *(?:(午前|오전)|(午後|오후))? *(\d\d?)[時시](?: *(\d\d?)[分분])?(?: *(\d\d?)[秒초])?$";
        Regex::new(clock).expect("the pattern is valid")
    });
    let plain = |parts: &regex_lite::Captures| {
        let [hour, minute, second] = [3, 4, 5].map(|part| parts.get(part).map_or("", |it| it.as_str()));
        let half = parts.get(1).map(|_| " am").or(parts.get(2).map(|_| " pm")).unwrap_or_default();
        format!(" {hour}:{minute:0>2}:{second:0>2}{half}")
    };
    CLOCK.replace(text, plain).into_owned()
}

fn ago(text: &str) -> Option<Moment> {
    let text = text.trim_end_matches(" ago");
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let seconds = match unit.strip_suffix('s').unwrap_or(unit) {
        "" | "sec" | "second" => 1.0,
        "m" | "min" | "minute" if unit != "ms" => 60.0,
        "h" | "hr" | "hour" => 3600.0,
        "d" | "day" => 86_400.0,
        "w" | "week" => 604_800.0,
        _ => return None,
    };
    let count = number.trim().parse::<f64>().ok().filter(|&count| count >= 0.0)?;
    let instant =
        Timestamp::now().checked_sub(SignedDuration::try_from_secs_f64(count * seconds).ok()?).ok()?;
    Some(Moment::Instant(instant, None))
}

fn written(text: &str) -> Option<Moment> {
    const CLOCK: &str = r"(?:(?:t|_|,?\s+(?:at\s+)?)(?<hour>\d\d?)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?<fraction>\.\d+)?)?)?\s*(?<half>[ap])?(?:\.?m\.?)?\s*(?<offset>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?";
    const DATES: [&str; 6] = [
        r"(?<year>\d{4})[-/.年년]\s*(?<month>\d\d?)[-/.月월]\s*(?<day>\d\d?)[.日일]?",
        r"(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)",
        r"(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-\s]*(?<month>[a-z]+)[-.,\s]*(?<year>\d{4})",
        r"(?<month>[a-z]+)\.?\s*(?<day>\d\d?)(?:st|nd|rd|th)?,?\s+(?<year>\d{4})",
        // Only a day can be over 12.
        r"(?<day>1[3-9]|[23]\d)[-/.](?<month>\d\d?)[-/.](?<year>\d{4})",
        r"(?<month>\d\d?)[-/.](?<day>1[3-9]|[23]\d)[-/.](?<year>\d{4})",
    ];
    static SPELLINGS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        DATES.map(|date| Regex::new(&format!("^{date}{CLOCK}$")).expect("the pattern is valid"))
    });
    let parts = SPELLINGS.iter().find_map(|spelling| spelling.captures(text))?;
    let part = |name| parts.name(name).map(|part| part.as_str());
    let number = |name| part(name).and_then(|digits| digits.parse::<i8>().ok());
    let hour = match (number("hour"), part("half")) {
        (Some(hour @ 1..=12), Some(half)) => Some(hour % 12 + if half == "p" { 12 } else { 0 }),
        (_, Some(_)) => return None,
        (hour, None) => hour,
    };
    let clock = hour.map(|hour| [hour, number("minute").unwrap_or(0), number("second").unwrap_or(0)]);
    let fraction = SignedDuration::from_millis(
        part("fraction")
            .map_or(Some(0.0), |part| part.parse::<f64>().ok())
            .map(|part| (part * 1000.0).round() as i64)?,
    );
    Some(match Moment::from_parts([&parts["year"], &parts["month"], &parts["day"]], clock, part("offset"))? {
        Moment::Clock(clock) => Moment::Clock(clock + fraction),
        Moment::Instant(instant, offset) => Moment::Instant(instant + fraction, offset),
        day => day,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_tokyo(text: &str) -> Result<String, Error> {
        let aired = text.parse::<Moment>()?.aired(Some(&TimeZone::get("Asia/Tokyo").unwrap()));
        Ok(if aired.has_clock { aired.start.datetime().to_string() } else { aired.start.date().to_string() })
    }

    #[test]
    fn a_date_reads_the_same_however_it_is_spelt() {
        let dates = [
            "2021-03-04",
            "2021/3/4",
            "2021.03.04",
            "20210304",
            "4 March 2021",
            "04-Mar-2021",
            "4th mar 2021",
            "March 4, 2021",
            "2021年3月4日",
            "2021년 3월 4일",
            "2021. 3. 4.",
            "２０２１／３／４",
        ];
        for date in dates {
            assert_eq!(in_tokyo(date).unwrap(), "2021-03-04", "{date}");
            for clock in [
                " 18:30",
                " 18時30分",
                " 오후 6시 30분",
                "T18:30:00",
                "T183000",
                " 6:30 PM",
                ", 6:30p.m.",
                "T09:30Z",
                " 04:30 -05:00",
            ] {
                assert_eq!(
                    in_tokyo(&format!("{date}{clock}")).unwrap(),
                    "2021-03-04T18:30:00",
                    "{date}{clock}"
                );
            }
        }
        assert_eq!(in_tokyo("2021-03-04T18:30:11.85+09:00").unwrap(), "2021-03-04T18:30:11.85");
    }

    #[test]
    fn what_is_not_one_date_is_refused() {
        assert!(["25.03.2021", "3/25/2021"].iter().all(|text| in_tokyo(text).unwrap() == "2021-03-25"));
        assert!(in_tokyo("03/04/2021").unwrap_err().to_string().contains("could come first"));
        for text in [
            "",
            "2021-02-30",
            "2021-03-04 25:00",
            "2021-03-04 18:30 am",
            "24",
            "-1h",
            "1e99d",
            "5ms",
            "3 months",
            "18:30",
        ] {
            assert!(in_tokyo(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_time_ago_counts_back_from_now() {
        for (text, hours) in [("24h", 24), ("90 minutes ago", 1), ("7d", 168), ("2W", 336)] {
            let start = text.parse::<Moment>().unwrap().start(&TimeZone::UTC);
            assert_eq!(Timestamp::now().duration_since(start).as_hours(), hours, "{text}");
        }
    }
}
