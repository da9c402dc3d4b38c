//! Finds typed terms in a lattice.
//!
//! A [`Keyword`] is expanded into the forms in which it may be spoken. Runs of heard words that
//! are near a form in spelling or sound are candidates. Each is weighed on two kinds of evidence,
//! the lattice and the sound, which a [`Calibration`] turns into the probability that it is right.
//!
//! A [`Spotter`] reads a whole recording. A [`Concordance`] of many recordings tells it where to read.

mod aliases;
mod calibration;
mod concordance;
mod consensus;
mod distance;
mod english;
mod error;
mod evidence;
mod explainer;
mod fit;
mod fold;
mod form;
mod gate;
mod heard;
mod hit;
mod japanese;
mod judge;
mod keyword;
mod keyword_file;
mod korean;
mod kwlist;
mod lexeme;
mod likeness;
mod matcher;
mod morpheme;
mod numerals;
mod paths;
mod pronounced;
mod query;
mod script;
mod sieve;
mod spoken;
mod spotter;
mod table;
mod terms;
mod tongue;
mod transcriber;

pub use aliases::{Aliases, is_same_term};
pub use calibration::{Calibration, Scorer, Unit};
pub use concordance::{Concordance, ConcordanceBuilder, Damaged, Outline, Outliner, Place, Probe, Store};
pub use consensus::Consensus;
pub use english::dictionary_words;
pub use error::Error;
pub use evidence::{ALL_FEATURES, Evidence, Features, LATTICE_FEATURES, WORD_FEATURES};
pub use explainer::{Attempt, Explainer, Verdict};
pub use form::Forms;
pub use hit::Hit;
pub use keyword::Keyword;
pub use keyword_file::read_keyword_file;
pub use kwlist::Kwlist;
pub use lexeme::Lexeme;
pub use likeness::SHORTEST_NAME;
pub use query::{Query, is_same_mention};
pub use spotter::Spotter;
pub use terms::{DEFAULT_MIN_SCORE, SpotOptions, Terms};
pub use tongue::Tongue;
pub use transcriber::Transcriber;
