//! Giving recordings their station and broadcast time.

use earmark_audio::Source;
use jiff::tz::TimeZone;

use crate::media::located;
use crate::{Aired, Archived, Error, Moment, Pattern};

/// Characters in a station's name.
const LONGEST_STATION: usize = 200;

/// How to tell a recording's station and time. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Labels {
    /// The station. It overrides the pattern's.
    pub station: Option<String>,
    /// When the recording starts. It overrides the pattern's time.
    pub time: Option<Moment>,
    /// Reads either or both from a file's name.
    pub pattern: Option<Pattern>,
    /// The zone of those times. By default this machine's.
    pub timezone: Option<TimeZone>,
}

/// One recording's station and time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Who broadcast it.
    pub station: Option<String>,
    /// When.
    pub aired: Option<Aired>,
}

impl Labels {
    /// Refuses labels that cannot suit `count` recordings.
    pub fn validate(&self, count: usize) -> Result<(), Error> {
        let station = self.station.as_deref().map(str::trim);
        if station.is_some_and(|station| !(1..=LONGEST_STATION).contains(&station.chars().count())) {
            return Err(Error::usage(format!("a station's name has from 1 to {LONGEST_STATION} characters")));
        }
        if count > 1 && self.time.is_some_and(Moment::has_clock) {
            return Err(Error::usage(format!(
                "--time is one recording's start, but there are {count}; read each one's from its name with --pattern"
            )));
        }
        Ok(())
    }

    /// `recording` as these would have it, with whatever they say nothing of kept. A time zone alone
    /// keeps the reading of the clock, and changes the zone that it was read in.
    pub fn applied_to(&self, recording: &Archived) -> Result<Archived, Error> {
        let zone = recording.aired.as_ref().map(|aired| aired.start.time_zone());
        let (Details { station, aired }, misfit) = self.details(&recording.source, zone);
        let kept = recording
            .aired
            .as_ref()
            .map(|aired| self.timezone.as_ref().map_or(aired.clone(), |zone| aired.read_in(zone)));
        let (station, aired) = (station.or(recording.station.clone()), aired.or(kept));
        misfit.map_or(Ok(Archived { station, aired, ..recording.clone() }), Err)
    }

    /// The details of `source`, and why the pattern gave none, if it did not. `zone` is that of a
    /// recording that has one already.
    pub fn details(&self, source: &Source, zone: Option<&TimeZone>) -> (Details, Option<Error>) {
        let name = match source {
            Source::File(path) => Source::File(located(path)),
            _ => source.clone(),
        };
        let read = self.pattern.as_ref().map(|pattern| pattern.read(&name.to_string()));
        let ((station, time), fault) = match read.transpose() {
            Ok(read) => (read.unwrap_or_default(), None),
            Err(problem) => ((None, None), Some(Error::usage(format!("{source}: {problem}")))),
        };
        let zone = self.timezone.as_ref().or(zone);
        let station = self.station.clone().or(station).map(|station| station.trim().to_owned());
        (Details { station, aired: self.time.or(time).map(|time| time.aired(zone)) }, fault)
    }
}
