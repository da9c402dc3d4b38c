//! The flags of the commands that listen and store nothing.

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::{ArgGroup, Args, ValueEnum, ValueHint};
use earmark_engine::Time;

use super::{Acoustic, HitOutput, Listening, Matching, Recall, TermList, count};
use crate::output::Format;

#[derive(Args)]
#[command(group = ArgGroup::new("wanted").args(["keywords", "files"]).multiple(true).required(true))]
pub struct Spot {
    /// Audio or video files, folders, URLs, or - for standard input
    #[arg(required = true, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,
    #[command(flatten)]
    pub terms: TermList,
    /// Leave out hits in audio that has aired before, such as adverts
    #[arg(long)]
    pub no_repeats: bool,
    #[command(flatten)]
    pub output: HitOutput,
    #[command(flatten)]
    pub acoustic: Acoustic,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub listening: Listening,
    #[command(flatten)]
    pub recall: Recall,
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
    #[command(flatten)]
    pub recall: Recall,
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
    /// How many nearest misses to list, if there is no --at
    #[arg(long, value_name = "N", value_parser = count, default_value = "5", conflicts_with = "at")]
    pub limit: NonZeroUsize,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub matching: Matching,
    #[command(flatten)]
    pub listening: Listening,
    #[command(flatten)]
    pub recall: Recall,
}
