//! The flags of the commands for sound classes, noise, and keywords taught by voice.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use earmark_engine::{Combining, MatchOptions};

use super::{Model, Printing, Recall, count};

#[derive(Args)]
pub struct Track {
    /// The audio track, counted from 1 [default: 1]
    #[arg(long, value_name = "N", value_parser = count)]
    pub track: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct Segment {
    /// Audio or video files, folders, URLs, or - for standard input
    #[arg(required = true, value_name = "SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,
    #[command(flatten)]
    pub track: Track,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub recall: Recall,
}

#[derive(Args)]
pub struct Denoise {
    /// An audio or video file, a URL, or - for standard input
    #[arg(value_name = "IN", value_hint = ValueHint::FilePath)]
    pub source: OsString,
    /// The file to write, in mono at 16 kHz: .wav, .flac, .mp3 or .m4a
    #[arg(value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// Write over OUT if it is there; IN is never written over
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub track: Track,
}

#[derive(Args)]
pub struct Enrol {
    /// The keyword's name; it is then the term @NAME
    #[arg(required_unless_present = "list")]
    pub name: Option<String>,
    /// Clips of it, folders of clips, or spans of recordings such as news.mp3@1:23.5-1:24.2
    #[arg(value_name = "EXAMPLE", value_hint = ValueHint::AnyPath)]
    pub examples: Vec<OsString>,
    /// With hmm, no recogniser is loaded, and the examples serve only searches with --method hmm
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: SpotMethod,
    /// List the keywords that have been enrolled
    #[arg(long, conflicts_with_all = ["name", "remove"])]
    pub list: bool,
    /// Forget the keyword and its examples
    #[arg(long, conflicts_with = "examples")]
    pub remove: bool,
    #[command(flatten)]
    pub printing: Printing,
    #[command(flatten)]
    pub model: Model,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum SpotMethod {
    #[default]
    #[value(alias = "default")]
    Lattice,
    Hmm,
}

#[derive(Args)]
#[command(next_help_heading = "Keywords taught by voice")]
pub struct Acoustic {
    /// Search the lattice; or for @NAME terms only, the audio itself with whole-word HMMs
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: SpotMethod,
    /// With hmm, how the best hypotheses give a confidence [default: ratio]
    #[arg(long, value_enum, ignore_case = true)]
    confidence: Option<Confidence>,
    /// With hmm, how DTW combines its distances from the examples [default: minimum]
    #[arg(long, value_enum, ignore_case = true)]
    verify: Option<Verify>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Confidence {
    Ratio,
    Difference,
}

#[derive(Clone, Copy, ValueEnum)]
enum Verify {
    None,
    #[value(alias = "min")]
    Minimum,
    Mean,
    Trimmed,
}

impl Acoustic {
    /// The options, if the method is the HMM.
    pub fn options(&self, min_score: f32) -> anyhow::Result<Option<MatchOptions>> {
        if self.method != SpotMethod::Hmm {
            anyhow::ensure!(
                self.confidence.is_none() && self.verify.is_none(),
                "--confidence and --verify are for --method hmm"
            );
            return Ok(None);
        }
        anyhow::ensure!(
            (0.0..=1.0).contains(&min_score),
            "a score is from 0 to 1, so the least cannot be {min_score}"
        );
        let mut options = MatchOptions::default();
        options.min_score = min_score;
        if let Some(Confidence::Difference) = self.confidence {
            options.confidence = earmark_engine::Confidence::Difference;
        }
        options.verification = self.verify.map_or(options.verification, |verify| match verify {
            Verify::None => None,
            Verify::Minimum => Some(Combining::Minimum),
            Verify::Mean => Some(Combining::Mean),
            Verify::Trimmed => Some(Combining::TrimmedMean),
        });
        Ok(Some(options))
    }
}
