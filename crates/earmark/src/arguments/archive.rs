//! The flags of the commands that keep and search an archive.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand, ValueEnum, ValueHint};

use super::{
    Acoustic, Choosing, HitOutput, Labelling, Listening, Matching, TermList, TopicChoice, TopicFilter, count,
    ending_in,
};
use crate::output::Format;

#[derive(Args)]
pub struct Printing {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Args)]
pub struct Threads {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Index {
    /// Audio or video files, folders, URLs, or - for standard input
    #[arg(required = true, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,
    /// Listen again to what the archive has, as with another --model; stations and times are kept
    #[arg(long)]
    pub redo: bool,
    /// Do not divide recordings into stories, and so go without the sentence encoder
    #[arg(long, conflicts_with_all = ["topic_model", "method"])]
    pub no_stories: bool,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub labelling: Labelling,
    #[command(flatten)]
    pub listening: Listening,
    #[command(flatten)]
    pub topics: TopicChoice,
    #[command(flatten)]
    pub dispatching: super::Dispatching,
}

#[derive(Args)]
#[command(group = ArgGroup::new("wanted").args(["query", "keywords", "files"]).multiple(true).required(true))]
pub struct Sought {
    /// A word or phrase, or several joined by AND, OR, NOT, NEAR/30s and brackets
    pub query: Vec<String>,
    #[command(flatten)]
    pub terms: TermList,
    /// Leave out hits in audio that has aired before, such as adverts
    #[arg(long)]
    pub no_repeats: bool,
    /// Also hits that were marked wrong on the web page
    #[arg(long)]
    pub with_wrong: bool,
    /// What AND and NOT span
    #[arg(long, value_enum, default_value = "story", ignore_case = true)]
    pub within: Within,
    /// Earliest broadcast first, latest first, or best score first
    #[arg(long, alias = "sort", value_enum, default_value = "time", ignore_case = true)]
    pub order: SearchOrder,
    #[command(flatten)]
    pub topics: TopicFilter,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub choosing: Choosing,
    #[command(flatten)]
    pub matching: Matching,
}

#[derive(Args)]
pub struct Search {
    /// Give the whole stories that have hits
    #[arg(long, conflicts_with = "count_by")]
    pub stories: bool,
    /// Count the mentions, beside the hours listened
    #[arg(long, value_enum, value_name = "GROUP", ignore_case = true, conflicts_with_all = ["limit", "order"])]
    pub count_by: Option<CountBy>,
    #[command(flatten)]
    pub output: HitOutput,
    #[command(flatten)]
    pub sought: Sought,
    #[command(flatten)]
    pub acoustic: Acoustic,
    /// With hmm, search music and noise too
    #[arg(long, requires = "method")]
    pub hear_music: bool,
}

#[derive(Args)]
pub struct Report {
    /// Write the page here [default: standard output]
    #[arg(short, long, value_name = "FILE.html", value_parser = ending_in(&["html", "htm"]))]
    pub output: Option<PathBuf>,
    /// The page's heading
    #[arg(long)]
    pub title: Option<String>,
    /// The page; or its stories, as `search --stories` prints them
    #[arg(long, value_enum, default_value = "html", ignore_case = true)]
    pub format: ReportFormat,
    #[command(flatten)]
    pub sought: Sought,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReportFormat {
    Html,
    Text,
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Within {
    Story,
    Recording,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SearchOrder {
    Time,
    Newest,
    Score,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CountBy {
    Day,
    Station,
    Recording,
}

#[derive(Args)]
pub struct List {
    /// Print only this many
    #[arg(long, value_name = "N", value_parser = count)]
    pub limit: Option<NonZeroUsize>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub choosing: Choosing,
}

#[derive(Args)]
pub struct Recordings {
    /// Ids from `earmark list`, paths, folders or URLs; the media need not exist
    #[arg(required = true, value_name = "RECORDING", value_hint = ValueHint::AnyPath)]
    pub names: Vec<OsString>,
    /// Let paths and folders take in recordings whose files have since been written over
    #[arg(long)]
    pub superseded: bool,
    /// Only show what would be done
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
#[command(group = ArgGroup::new("change").args(["station", "time", "pattern", "timezone", "clear"]).multiple(true).required(true))]
pub struct Edit {
    #[command(flatten)]
    pub recordings: Recordings,
    /// Forget the station, or the time; repeat for both
    #[arg(long, value_enum, ignore_case = true)]
    pub clear: Vec<Detail>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub labelling: Labelling,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Detail {
    Station,
    Time,
}

#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    pub recordings: Recordings,
    #[command(flatten)]
    pub printing: Printing,
}

#[derive(Subcommand)]
pub enum Alias {
    /// Save aliases
    #[command(after_help = "Example:\n  earmark alias add \"Kyiv = Kiev | keev\"")]
    Add {
        /// "TERM = ALIAS | ALIAS"
        #[arg(value_name = "TERM", required_unless_present = "files")]
        terms: Vec<String>,
        /// A keyword file, whose aliases are all saved
        #[arg(short, long = "file", value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        printing: Printing,
    },
    /// Print the saved aliases; as text, they make a keyword file
    List(Printing),
    /// Forget aliases
    Remove {
        /// "TERM" for all of its aliases, or "TERM = ALIAS"
        #[arg(value_name = "TERM", required = true)]
        terms: Vec<String>,
    },
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Args)]
pub struct Backup {
    /// A new or empty folder. The copy is an archive like any other
    #[arg(value_hint = ValueHint::DirPath)]
    pub destination: PathBuf,
    #[command(flatten)]
    pub printing: Printing,
}
