//! The commands and their flags. Doc comments here are the `--help` text.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use earmark_engine::{Calibration, DEFAULT_MIN_SCORE, Forms, SpotOptions, TermError, Time};

use crate::output::{Format, tell};

fn count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "it must be a whole number from 1 up")
}

/// Finds the moments where a keyword is spoken in broadcast news.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find terms in recordings
    #[command(after_help = "Example:\n  earmark spot news.mp3 -k Zelenskyy -k \"interest rates\"\n\n\
        Exits with 0 if there were hits, 1 if there were none, and 2 if anything could not be heard.")]
    Spot(Spot),
    /// Print what was heard
    Transcript(Transcript),
    /// Show why a term did or did not hit
    Explain(Explain),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Spot {
    /// Audio or video files, folders, URLs, or - for standard input
    #[arg(required = true, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,
    /// A word or phrase to find, or "TERM = ALIAS | ALIAS"; repeat for more
    #[arg(short, long = "keyword", value_name = "TERM", required_unless_present = "files")]
    pub keywords: Vec<String>,
    /// A file with a term on each line; repeat for more
    #[arg(short, long = "file", value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Stop after this many hits
    #[arg(long, value_name = "N", value_parser = count)]
    pub limit: Option<NonZeroUsize>,
    /// How to print hits
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub listening: Listening,
}

#[derive(Args)]
pub struct Transcript {
    /// An audio or video file, a folder, a URL, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    pub source: OsString,
    /// How to print the words
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: TranscriptFormat,
    #[command(flatten)]
    pub listening: Listening,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TranscriptFormat {
    #[default]
    Text,
    Jsonl,
    Csv,
    Srt,
    #[value(alias = "webvtt")]
    Vtt,
    Ctm,
}

#[derive(Args)]
pub struct Explain {
    /// A word or phrase, or "TERM = ALIAS | ALIAS"
    pub term: String,
    /// An audio or video file, a folder, a URL, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    pub source: OsString,
    /// Where you heard it, as 83.5, 1:23.5 or 0:01:23. Without this, the nearest misses are listed
    #[arg(long, value_name = "TIME")]
    pub at: Option<Time>,
    /// How many nearest misses to list
    #[arg(long, value_name = "N", value_parser = count, default_value = "5", conflicts_with = "at")]
    pub limit: NonZeroUsize,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub listening: Listening,
}

#[derive(Args)]
#[command(next_help_heading = "Matching")]
pub struct Matching {
    /// The least probability of being right that makes a hit, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = DEFAULT_MIN_SCORE, allow_negative_numbers = true)]
    min_score: f32,
    /// Match by spelling only, not by sound
    #[arg(long)]
    exact: bool,
    /// Which forms of a term count besides its possessive: none, its plurals, or all inflections
    #[arg(long, default_value = "plural", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["none", "plural", "all"]).try_map(|text| text.parse::<Forms>()))]
    forms: Forms,
    /// Score with this file from earmark-calibrate, instead of the built-in calibration
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
}

impl Matching {
    pub fn options(&self, listening: &Listening) -> Result<SpotOptions, TermError> {
        let mut options = SpotOptions::default();
        (options.min_score, options.exact, options.forms) = (self.min_score, self.exact, self.forms);
        if let Some(path) = &self.calibration {
            options.calibration = Arc::new(Calibration::read(path)?);
        }
        if let Some(model) = listening.model.as_ref().filter(|model| !options.calibration.suits(model)) {
            tell(format!(
                "warning: scores are calibrated for {}, and may mean little for {model}",
                options.calibration.model
            ));
        }
        Ok(options)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Listening")]
pub struct Listening {
    /// The audio track to hear, counted from 1 [default: 1]
    #[arg(long, value_name = "N", value_parser = count)]
    pub track: Option<NonZeroUsize>,
    /// The language spoken
    #[arg(long, default_value = "en", value_parser = ["en"], ignore_case = true)]
    language: String,
    /// A Parakeet-CTC model: a hub name or a folder [default: nvidia/parakeet-ctc-0.6b]
    #[arg(long, value_hint = ValueHint::DirPath)]
    pub model: Option<String>,
    /// Threads for the recogniser [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    pub threads: Option<NonZeroUsize>,
}
