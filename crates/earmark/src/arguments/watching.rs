//! The flags of live broadcasts.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::{Args, ValueEnum, ValueHint};
use earmark_engine::Length;

use super::{Choosing, HitOutput, Matching, Model, Printing, Recall, TermList, count};

#[derive(Args)]
pub struct Watch {
    /// A stream's URL, a playlist, a device such as alsa:default, or - for standard input; or a .toml file of stations
    #[arg(value_hint = ValueHint::AnyPath)]
    pub source: String,
    #[command(flatten)]
    pub terms: TermList,
    /// Keep the stream, and what is heard, in the archive; a file of stations always does
    #[arg(long, conflicts_with = "no_archive")]
    pub record: bool,
    /// The stream's station [default: its address]
    #[arg(long, value_name = "NAME")]
    pub station: Option<String>,
    /// The audio track to hear, counted from 1 [default: 1]
    #[arg(long, value_name = "N", value_parser = count)]
    pub track: Option<NonZeroUsize>,
    /// The longest that audio waits to be heard, from 4s to 40s [default: 7s for English, more under load]
    #[arg(long, value_name = "LENGTH")]
    pub window: Option<Length>,
    /// Listen to music and noise too, and so find sung words
    #[arg(long)]
    pub hear_music: bool,
    /// Check the file of stations, and exit
    #[arg(long)]
    pub check: bool,
    /// Send a test alert to each recipient in the file of stations, and exit
    #[arg(long)]
    pub test_alert: bool,
    /// How to write the log on standard error
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub log: LogFormat,
    #[command(flatten)]
    pub output: HitOutput,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub recall: Recall,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum LogFormat {
    #[default]
    Text,
    #[value(alias = "jsonl")]
    Json,
}

#[derive(Args)]
pub struct Alerts {
    /// Only the alerts that have these ids
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// Only those that have yet to reach a recipient
    #[arg(long)]
    pub undelivered: bool,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub choosing: Choosing,
}

#[derive(Args)]
pub struct Outages {
    /// Say that this station is no longer meant to be watched, so that searches do not miss it
    #[arg(long, value_name = "STATION")]
    pub retire: Option<String>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub choosing: Choosing,
}

#[derive(Args)]
pub struct Hold {
    /// Ids from `earmark list`, or paths; with none, those that are held are listed
    #[arg(value_name = "RECORDING", value_hint = ValueHint::AnyPath)]
    pub names: Vec<OsString>,
    /// Let retention delete them again
    #[arg(long, requires = "names")]
    pub release: bool,
    #[command(flatten)]
    pub printing: Printing,
}
