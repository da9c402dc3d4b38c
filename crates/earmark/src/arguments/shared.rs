//! Flags that several commands have.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use earmark_engine::archive::{self, Labels, Moment, Pattern, TimeZone, parse_zone};
use earmark_engine::{
    Aliases, Archive, Calibration, DEFAULT_MIN_SCORE, EngineOptions, Forms, Keyword, Language, Selection,
    SpotOptions, TermError, read_keyword_file,
};

use super::count;
use crate::output::tell;

#[derive(Args)]
pub struct Location {
    /// The archive's folder [default: EARMARK_ARCHIVE, or earmark in the platform's data folder]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Archive")]
    archive: Option<PathBuf>,
}

impl Location {
    pub fn path(&self) -> Result<PathBuf, archive::Error> {
        self.archive.clone().map_or_else(Archive::default_path, Ok)
    }

    pub fn open(&self) -> Result<Archive, archive::Error> {
        Archive::open(self.path()?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Archive")]
pub struct Recall {
    /// Use nothing from the archive: no aliases, and nothing that it has heard
    #[arg(long)]
    pub no_archive: bool,
}

impl Recall {
    /// The archive, if there is one to use, and its aliases.
    pub fn open(&self, location: &Location) -> Result<(Option<Archive>, Aliases)> {
        let opened =
            (!self.no_archive).then(|| location.open().and_then(|archive| Ok((archive.aliases()?, archive))));
        match opened {
            Some(Ok((aliases, archive))) => Ok((Some(archive), aliases)),
            Some(Err(error)) if error.kind() != archive::ErrorKind::Missing => {
                anyhow::bail!("{error}\nto go on without its aliases and recordings, pass --no-archive")
            }
            _ => Ok((None, Aliases::default())),
        }
    }
}

#[derive(Args)]
pub struct TermList {
    /// A word or phrase to find, or "TERM = ALIAS | ALIAS"; repeat for more
    #[arg(short, long = "keyword", value_name = "TERM")]
    pub keywords: Vec<String>,
    /// A file with a term on each line, or a NIST kwlist; repeat for more
    #[arg(short, long = "file", alias = "kwlist", value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl TermList {
    pub fn read(&self, aliases: &Aliases) -> Result<Vec<Keyword>, TermError> {
        let mut keywords: Vec<Keyword> =
            self.keywords.iter().map(|text| aliases.keyword(text)).collect::<Result<_, _>>()?;
        for keyword in keywords.iter().filter(|keyword| keyword.looks_like_a_list()) {
            tell(format!(
                "{:?} is searched as one phrase; for several terms, give each its own -k",
                keyword.label()
            ));
        }
        for name in self.keywords.iter().filter(|text| text.contains('.') && Path::new(text).is_file()) {
            tell(format!("{name:?} is searched as a term; to read terms from that file, use -f"));
        }
        for file in &self.files {
            keywords.extend(read_keyword_file(file, aliases)?);
        }
        Ok(keywords)
    }
}

#[derive(Args)]
pub struct HitOutput {
    /// Stop after this many results
    #[arg(long, value_name = "N", value_parser = count)]
    pub limit: Option<NonZeroUsize>,
    /// How to print hits
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: HitFormat,
    /// In a kwslist, mark hits below this score NO [default: every hit is YES]
    #[arg(long, value_name = "P", value_parser = probability)]
    pub decide: Option<f32>,
}

pub(super) fn probability(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("a score is from 0 to 1")
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum HitFormat {
    #[default]
    Text,
    Jsonl,
    Csv,
    Kwslist,
}

#[derive(Args)]
#[command(next_help_heading = "Choosing recordings")]
pub struct Choosing {
    /// Only this station; repeat for more
    #[arg(long = "station", value_name = "NAME")]
    stations: Vec<String>,
    /// Only what was broadcast from then on: 2021-03-04, "2021-03-04 18:30", yesterday, 24h or 7d
    #[arg(long, value_name = "WHEN")]
    since: Option<Moment>,
    /// Only what was broadcast before then, or by the end of that day
    #[arg(long, value_name = "WHEN")]
    until: Option<Moment>,
    /// The zone of dates and times, such as Asia/Tokyo, UTC or local [default: each recording's own]
    #[arg(long, alias = "tz", value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    timezone: Option<TimeZone>,
    /// Also recordings whose files have since been written over
    #[arg(long)]
    superseded: bool,
}

impl Choosing {
    pub fn selection(&self) -> Result<Selection, archive::Error> {
        let mut selection = Selection::default();
        (selection.stations, selection.since, selection.until) =
            (self.stations.clone(), self.since, self.until);
        (selection.timezone, selection.superseded) = (self.timezone.clone(), self.superseded);
        selection.validate().map(|()| selection)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Station and time")]
pub struct Labelling {
    /// Who broadcast it
    #[arg(long, value_name = "NAME")]
    station: Option<String>,
    /// When it starts, such as "2021-03-04 18:30"; or only its date
    #[arg(long, value_name = "WHEN")]
    time: Option<Moment>,
    /// Read either or both from file names, such as "{station}_%Y%m%d_%H%M"; * stands for anything
    #[arg(long)]
    pattern: Option<Pattern>,
    /// The zone of those times, such as Asia/Tokyo or UTC [default: this machine's]
    #[arg(long, alias = "tz", value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    timezone: Option<TimeZone>,
}

impl Labelling {
    pub fn labels(self) -> Labels {
        let mut labels = Labels::default();
        (labels.station, labels.time) = (self.station, self.time);
        (labels.pattern, labels.timezone) = (self.pattern, self.timezone);
        labels
    }
}

#[derive(Args)]
#[command(next_help_heading = "Matching")]
pub struct Matching {
    /// The least probability of being right that makes a hit, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = DEFAULT_MIN_SCORE, allow_negative_numbers = true)]
    pub min_score: f32,
    /// Match by spelling only, not by sound
    #[arg(long)]
    exact: bool,
    /// Which forms of a term count besides its possessive: none, its plurals, or all inflections
    #[arg(long, default_value = "plural", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["none", "plural", "all"]).try_map(|text| text.parse::<Forms>()))]
    forms: Forms,
    /// Score its language with this file from earmark-calibrate, not the built-in one; repeat for more
    #[arg(long = "calibration", value_name = "FILE")]
    calibrations: Vec<PathBuf>,
}

impl Matching {
    pub fn options(&self) -> Result<SpotOptions, TermError> {
        let mut options = SpotOptions::default();
        (options.min_score, options.exact, options.forms) = (self.min_score, self.exact, self.forms);
        for path in &self.calibrations {
            options.calibrations.push(Arc::new(Calibration::read(path)?));
        }
        Ok(options)
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Listening")]
pub struct Listening {
    /// The audio track to hear, counted from 1 [default: 1]
    #[arg(long, value_name = "N", value_parser = count)]
    pub track: Option<NonZeroUsize>,
    /// Listen to music and noise too, and so find sung words
    #[arg(long)]
    pub hear_music: bool,
    /// Reduce steady noise first
    #[arg(long)]
    pub denoise: bool,
    #[command(flatten)]
    pub model: Model,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Listening")]
pub struct Model {
    /// The language spoken, such as en, ja or ko; auto detects it, and follows it as it changes
    #[arg(long, default_value = "auto", value_parser = language)]
    pub language: std::option::Option<Language>,
    /// A Parakeet-CTC or Whisper model for the languages that it knows: a hub name or a folder; repeat
    /// for others [default: nvidia/parakeet-ctc-0.6b for English, else openai/whisper-large-v3-turbo]
    #[arg(long = "model", value_name = "MODEL", value_hint = ValueHint::DirPath)]
    pub names: Vec<String>,
    /// The Whisper that detects the language [default: openai/whisper-tiny]
    #[arg(long, value_name = "MODEL", value_hint = ValueHint::DirPath)]
    pub detector: Option<String>,
    /// A folder that holds the sentence encoder, for topics and stories [default: it is downloaded]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub encoder: Option<PathBuf>,
    /// Threads for the recogniser [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    pub threads: Option<NonZeroUsize>,
}

impl Model {
    pub fn options(&self) -> EngineOptions {
        let mut options = EngineOptions::default();
        (options.models, options.detector) = (self.names.clone(), self.detector.clone());
        (options.language, options.threads) = (self.language.clone(), self.threads);
        options.encoder = self.encoder.clone();
        options
    }
}

pub(super) fn language(text: &str) -> Result<Option<Language>, earmark_engine::Error> {
    (!text.eq_ignore_ascii_case("auto")).then(|| text.parse()).transpose()
}
