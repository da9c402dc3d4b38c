//! The commands and their flags. Doc comments here are the `--help` text.

mod archive;
mod hearing;
mod queueing;
mod results;
mod serving;
mod shared;
mod sounds;
mod topics;
mod watching;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Parser, Subcommand};

pub use archive::*;
pub use hearing::*;
pub use queueing::{Dispatching, Work};
pub use results::*;
pub use serving::*;
pub use shared::*;
pub use sounds::*;
pub use topics::*;
pub use watching::*;

fn count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "it must be a whole number from 1 up")
}

/// A path with one of `endings`, so that a slip cannot write over a reference or a recording.
fn ending_in(endings: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let has = |ending: &&str| path.extension().is_some_and(|its| its.eq_ignore_ascii_case(ending));
        if endings.iter().any(has) { Ok(path) } else { Err(format!("its name must end in .{}", endings[0])) }
    })
}

/// Finds the moments where a keyword is spoken in broadcast news.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find terms in recordings
    #[command(after_help = "Example:\n  earmark spot news.mp3 -k Zelenskyy -k \"interest rates\"\n\n\
        Exits with 0 if there were hits, 1 if there were none, and 2 if anything could not be heard.")]
    Spot(Spot),
    /// Listen to recordings once, and keep what was heard in the archive
    #[command(
        after_help = "Example:\n  earmark index recordings/ --pattern \"{station}_%Y%m%d_%H%M\" --timezone Europe/London\n\n\
        Run it again at any time: it skips what it has, and completes what was interrupted."
    )]
    Index(Index),
    /// Find terms, or a query, in the archive
    #[command(after_help = "Examples:\n  earmark search Zelenskyy --since 24h\n  \
        earmark search '(Fed OR central bank) NEAR/30s interest rates' --count-by day\n\n\
        AND and NOT span a story; NEAR/30s spans 30 seconds between the two mentions.\n\
        Exits with 0 if there were hits, 1 if there were none, and 2 if anything could not be read.")]
    Search(Search),
    /// Watch a live stream for terms, or run a desk of stations that records and sends alerts
    #[command(
        after_help = "Examples:\n  earmark watch https://radio.example/live -k Zelenskyy\n  earmark watch stations.toml\n\n\
        It reconnects however a stream ends, and stops cleanly on Ctrl-C or SIGTERM."
    )]
    Watch(Watch),
    /// Open the archive in a browser, and serve the HTTP API
    #[command(after_help = "Examples:\n  earmark serve\n  \
        EARMARK_TOKEN=$(openssl rand -hex 16) earmark serve --listen 0.0.0.0:8642 --watch stations.toml")]
    Serve(Serve),
    /// Listen to recordings for `earmark index --queue` on another machine
    #[command(after_help = "Example:\n  earmark worker --queue nats://queue.example")]
    Worker(Work),
    /// List the alerts that a watch has raised
    Alerts(Alerts),
    /// List the times when a station that is watched was not listened to
    Outages(Outages),
    /// Keep what a watch recorded from being deleted
    Hold(Hold),
    /// List the stories of recordings, or of the archive, with their topics and keywords
    #[command(after_help = "Examples:\n  earmark stories bulletin.mp3\n  \
        earmark stories --topic health --since 7d --format jsonl | earmark clip")]
    Stories(Stories),
    /// Say what the news is about from moment to moment, and train topics of your own
    #[command(subcommand)]
    Topics(Topics),
    /// Write a watchlist's mentions as one HTML page, grouped by story
    #[command(after_help = "Example:\n  earmark report -f watchlist.txt --since 7d -o report.html")]
    Report(Report),
    /// Cut hits or stories out as audio or video
    #[command(after_help = "Example:\n  earmark search Zelenskyy --format jsonl | earmark clip -o clips")]
    Clip(Clip),
    /// Print what was heard
    Transcript(Transcript),
    /// Show why a term did or did not hit
    Explain(Explain),
    /// Label speech, music, noise and silence, and what has aired before
    Segment(Segment),
    /// Write a recording without its steady noise
    Denoise(Denoise),
    /// Teach a keyword by voice; it is then the term @NAME
    #[command(
        alias = "enroll",
        after_help = "Example:\n  earmark enrol mayor clip.wav news.mp3@1:23.5-1:24.2\n  earmark search @mayor"
    )]
    Enrol(Enrol),
    /// List the recordings in the archive
    List(List),
    /// Change the station or time of recordings
    Edit(Edit),
    /// Forget recordings; their media is never touched
    Remove(Remove),
    /// Save aliases and sounds-like spellings, for every command
    #[command(subcommand)]
    Alias(Alias),
    /// Verify the archive's checksums, and rebuild its search index
    Check(Check),
    /// Copy the archive, without any media, even while it is in use
    Backup(Backup),
    /// Score hits against a reference
    #[command(
        after_help = "Example:\n  earmark eval hits.jsonl --reference words.rttm --ecf test.ecf.xml -f kwlist.xml --det det.svg"
    )]
    Eval(Eval),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}
