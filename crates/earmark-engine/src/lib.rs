//! Finds the moments where keywords are spoken, in files, folders and URLs.
//!
//! Load an [`Engine`] once, compile your [`Terms`] once, and iterate:
//!
//! ```no_run
//! use earmark_engine::{Engine, EngineOptions, Event, Input, Terms};
//!
//! let terms = Terms::parse(["Zelenskyy", "WHO = World Health Organization"])?;
//! let engine = Engine::load(&EngineOptions::default())?;
//! for event in engine.spot(Input::new(["news.mp3"]), &terms) {
//!     match event {
//!         Ok(Event::Found(recording, hit)) => {
//!             println!("{} {} {:.2} {}", recording.source, hit.span.start, hit.score, hit.context());
//!         }
//!         Ok(_) => {}
//!         // One recording was not wholly heard. The others still are.
//!         Err(error) => eprintln!("{error}"),
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Engine::transcribe`] gives words, [`Engine::explain`] the reasons for a miss, and
//! [`Engine::listen`] the lattice itself, which a [`Spotter`] can search for any terms later.
//! [`Engine::index`] keeps the lattice in an [`Archive`], which [`Archive::search`] searches with no model.
//! [`Engine::stories`] and [`Engine::topics`] say what the news is about, and [`Engine::watch`] follows live broadcasts.
//! A [`fleet`] of other machines can do the listening for an archive.

pub mod cautions;
mod clipping;
mod cues;
mod cutter;
mod denoising;
mod detection;
mod encoder;
mod engine;
mod enrolment;
mod error;
mod event;
mod explanation;
pub mod fleet;
pub mod inbox;
mod indexing;
mod input;
mod language;
mod listening;
mod models;
mod parts;
mod passage;
mod playback;
mod reading;
mod recognition;
mod records;
mod report;
mod routing;
mod segments;
mod shortfall;
mod spoken;
mod stories;
mod stream;
mod topic_models;
pub mod watch;
mod workers;

pub use clipping::ClipOptions;
pub use cues::{Cue, Cues, lines_in};
pub use cutter::Clip;
pub use denoising::denoise;
/// Everything about archives. The commonest names are also at the top level.
pub use earmark_archive as archive;
pub use earmark_archive::{Archive, Archived, Mention, Order, SearchOptions, Selection};
pub use earmark_audio::{ClipType, Length, MediaInfo, Source, Span, Time};
/// Scoring hits against a reference.
pub use earmark_eval as eval;
pub use earmark_lattice::{Block, Coverage, Word};
pub use earmark_models::{LoadEvent, LoadObserver};
pub use earmark_sound::{Combining, Confidence, MatchOptions, Segment, SoundClass, Waveform};
pub use earmark_spot::{
    Aliases, Attempt, Calibration, DEFAULT_MIN_SCORE, Error as TermError, Evidence, Forms, Hit, Keyword,
    Kwlist, Query, SpotOptions, Spotter, Terms, Tongue, Transcriber, Verdict, read_keyword_file,
};
/// Topic models, and what they find.
pub use earmark_topics as topics;
pub use engine::{Engine, EngineOptions, MOST_THREADS};
pub use enrolment::{Enrolled, Saying};
pub use error::{Error, ErrorKind};
pub use event::{Event, Recording};
pub use explanation::{Explanation, Focus};
pub use indexing::{IndexOptions, Indexing};
pub use input::Input;
pub use language::Language;
pub use passage::Passage;
pub use playback::{Player, Sound};
pub use records::{
    AttemptRecord, CountRecord, HitRecord, OutageRecord, RecordingRecord, SegmentRecord, StoryMentionsRecord,
    StoryRecord, WindowRecord, WordRecord, table,
};
pub use report::Report;
pub use spoken::SpokenTerms;
pub use topic_models::other_language;
