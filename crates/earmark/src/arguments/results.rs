//! The flags of the commands that take hits.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use earmark_engine::{ClipType, Length};

use super::{Model, Printing, Recall, TermList, ending_in};

#[derive(Args)]
pub struct Clip {
    /// Hits or stories as JSON lines [default: standard input]
    #[arg(value_name = "HITS", value_hint = ValueHint::FilePath)]
    pub hits: Option<PathBuf>,
    /// The folder for the clips; nothing in it is overwritten [default: clips]
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub output: Option<PathBuf>,
    /// What to keep before each hit, such as 10s or 1m [default: 5s; for a story, nothing]
    #[arg(long, alias = "lead-in", value_name = "LENGTH")]
    pub lead: Option<Length>,
    /// What to keep after it [default: 5s; for a story, nothing]
    #[arg(long, value_name = "LENGTH")]
    pub tail: Option<Length>,
    /// Join clips that are at most this far apart [default: 2s; stories are not joined]
    #[arg(long, value_name = "LENGTH")]
    pub merge: Option<Length>,
    /// The type of file [default: mp4 where there is a picture, otherwise mp3]
    #[arg(long = "as", value_name = "TYPE", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(ClipType::ALL.map(ClipType::ending)).try_map(|text| text.parse::<ClipType>()))]
    pub kind: Option<ClipType>,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub model: Model,
    #[command(flatten)]
    pub recall: Recall,
}

#[derive(Args)]
pub struct Eval {
    /// Hits as JSON lines, CSV or a NIST kwslist [default: standard input]
    #[arg(value_name = "HITS", value_hint = ValueHint::FilePath)]
    pub hits: Option<PathBuf>,
    /// What was said: an RTTM or CTM file, or a folder of tables
    #[arg(short, long, aliases = ["rttm", "ctm"], value_name = "PATH")]
    pub reference: PathBuf,
    /// A NIST ecf, which says what audio is scored and so how long it is
    #[arg(long, value_name = "FILE")]
    pub ecf: Option<PathBuf>,
    #[command(flatten)]
    pub terms: TermList,
    /// Accept the hits that score at least this [default: all, or those that a kwslist marks YES]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub min_score: Option<f64>,
    /// Print each term's figures too
    #[arg(long)]
    pub by_term: bool,
    /// Write a DET plot, as SVG
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in(&["svg"]))]
    pub det: Option<PathBuf>,
    /// Write a ROC plot, as SVG
    #[arg(long, value_name = "FILE.svg", value_parser = ending_in(&["svg"]))]
    pub roc: Option<PathBuf>,
    #[command(flatten)]
    pub printing: Printing,
}
