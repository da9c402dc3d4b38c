//! Reads a station and a time from a file's name.

use std::str::FromStr;

use jiff::Timestamp;
use regex_lite::Regex;

use super::Moment;
use crate::Error;

const LONGEST_PATTERN: usize = 500;

/// What a pattern may hold, and the expression for it.
const FIELDS: [(&str, &str); 14] = [
    ("{station}", "(?<station>[^/]+?)"),
    ("*", "[^/]*?"),
    ("%Y", r"(?<year>\d{4})"),
    ("%y", r"(?<short_year>\d\d)"),
    ("%m", r"(?<month>\d\d?)"),
    ("%b", "(?<month>[a-z]{3,9})"),
    ("%B", "(?<month>[a-z]{3,9})"),
    ("%d", r"(?<day>\d\d?)"),
    ("%H", r"(?<hour>\d\d?)"),
    ("%M", r"(?<minute>\d\d)"),
    ("%S", r"(?<second>\d\d)"),
    ("%z", r"(?<offset>z|[+-]\d\d(?::?\d\d)?)"),
    ("%s", r"(?<unix>\d{9,10})"),
    ("%%", "%"),
];

/// The shape of file names, such as `{station}_%Y%m%d_%H%M`. It matches the end of a path, from the
/// start of a file's or folder's name, in any letter case, with or without the extension.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    shape: Regex,
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = |problem: &str| {
            Err(Error::usage(format!("{text:?} is not a pattern: {problem}; one is {{station}}_%Y%m%d_%H%M")))
        };
        if text.len() > LONGEST_PATTERN {
            return Err(Error::usage(format!("a pattern has at most {LONGEST_PATTERN} characters")));
        }
        let spelt_out = text.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace('\\', "/");
        let (mut rest, mut shape) = (spelt_out.trim_start_matches('/'), String::new());
        let mut follows_number = false;
        while let Some(first) = rest.chars().next() {
            let field = FIELDS.iter().find(|(name, _)| rest.starts_with(name));
            let (used, expression) = match field {
                Some(&(name, expression)) => (name.len(), expression.to_owned()),
                None if "%{".contains(first) => {
                    return refuse("its fields are {station}, *, %Y, %y, %m, %b, %d, %H, %M, %S, %z and %s");
                }
                None => (first.len_utf8(), regex_lite::escape(&rest[..first.len_utf8()])),
            };
            // Only a number that stands apart may drop its leading zero.
            let stands_apart =
                !follows_number && !shape.ends_with('?') && !rest[used..].starts_with(['%', '*']);
            shape += &if stands_apart { expression } else { expression.replace(r"\d\d?", r"\d\d") };
            (follows_number, rest) = (first == '%', &rest[used..]);
        }
        let has = |name: &str| shape.contains(&format!("<{name}>"));
        let date = [has("year") || has("short_year"), has("month"), has("day")];
        let needs_date = date.contains(&true) || ["hour", "minute", "second", "offset"].into_iter().any(has);
        if needs_date && date.contains(&false) {
            return refuse("a date needs a year, a month and a day");
        }
        if (has("minute") || has("offset")) && !has("hour") || (has("second") && !has("minute")) {
            return refuse("a time of day starts with %H, and then %M; a month is %m");
        }
        if !needs_date && !has("station") && !has("unix") {
            return refuse("it names neither a station nor a date");
        }
        // The shortest station wins, so that it does not take the extension too.
        match Regex::new(&format!(r"(?i)(?:^|/){shape}(?:\.[a-z][a-z0-9]{{0,4}}|\.3gp)?$")) {
            Ok(shape) => Ok(Self { text: text.to_owned(), shape }),
            Err(_) => refuse("each field may come once; put * for a repeat"),
        }
    }
}

impl Pattern {
    /// The station and the time in `path`, or why it has none.
    pub(crate) fn read(&self, path: &str) -> Result<(Option<String>, Option<Moment>), String> {
        let path = if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() };
        let parts = self
            .shape
            .captures(&path)
            .ok_or_else(|| format!("its name does not fit the pattern {}", self.text))?;
        let part = |name| parts.name(name).map(|part| part.as_str());
        let number = |name| part(name).and_then(|digits| digits.parse::<i8>().ok());
        // As POSIX has it.
        let century = number("short_year")
            .map(|year| (if year < 69 { 2000 } else { 1900 } + i16::from(year)).to_string());
        let time = match (part("year").or(century.as_deref()), part("unix")) {
            (_, Some(seconds)) => Some(
                seconds
                    .parse()
                    .ok()
                    .and_then(|seconds| Timestamp::from_second(seconds).ok())
                    .map(|at| Moment::Instant(at, None)),
            ),
            (Some(year), _) => {
                let clock = number("hour")
                    .map(|hour| [hour, number("minute").unwrap_or(0), number("second").unwrap_or(0)]);
                Some(Moment::from_parts([year, &parts["month"], &parts["day"]], clock, part("offset")))
            }
            _ => None,
        };
        let time = time.map(|time| {
            time.ok_or_else(|| {
                format!("its name fits the pattern {}, but as no real date or time", self.text)
            })
        });
        Ok((part("station").map(str::to_owned), time.transpose()?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_station_and_time() {
        let cases = [
            // (pattern, path, station, time)
            ("{station}_%Y%m%d_%H%M", "/in/BBC_World_20210304_1830.mp3", "BBC_World", "2021-03-04 18:30"),
            ("{station}/%Y/%m/%d/%H%M%S*", "/in/nhk/2021/3/04/183005 news.TS", "nhk", "2021-03-04 18:30:05"),
            ("*%F_%H.%M", "/in/news 2021-03-04_18.30", "", "2021-03-04 18:30"),
            ("%d%b%y-{station}.mp3", "/in/04MAR21-KBS 1.MP3", "KBS 1", "2021-03-04"),
            ("%FT%H%M%z", "/in/2021-03-04T1830+0900.ts", "", "2021-03-04 18:30+09:00"),
            ("{station}", "/in/Radio 97.3.mp3", "Radio 97.3", ""),
        ];
        for (pattern, path, station, time) in cases {
            let read = pattern.parse::<Pattern>().unwrap().read(path).unwrap();
            assert_eq!(
                read,
                (Some(station.to_owned()).filter(|name| !name.is_empty()), time.parse().ok()),
                "{pattern}"
            );
        }
    }

    #[test]
    fn a_name_that_does_not_fit_gives_nothing() {
        let pattern: Pattern = "{station}_%Y%m%d_%H%M".parse().unwrap();
        for path in [
            "/bbc_20210304_1830/x.mp3",
            "/bbc_2021034_1830.mp3",
            "/bbc_20211304_1830.mp3",
            "/bbc_20210304_183.mp3",
        ] {
            assert!(pattern.read(path).is_err(), "{path}");
        }
        for text in ["news", "%Y%m", "%Y%M%d", "%H%M", "{channel}", "%F %Q", "%F %F", "%F %M"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }
}
