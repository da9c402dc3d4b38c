//! Finds typed terms in a lattice.
//!
//! A [`Keyword`] is expanded into the forms in which it may be spoken. Runs of heard words that
//! are near a form in spelling or sound are candidates. Each is weighed on two kinds of evidence,
//! the lattice and the sound, which a [`Calibration`] turns into the probability that it is right.

mod calibration;
mod distance;
mod english;
mod error;
mod evidence;
mod explainer;
mod form;
mod heard;
mod hit;
mod judge;
mod keyword;
mod keyword_file;
mod matcher;
mod path;
mod sieve;
mod spotter;
mod terms;
mod track;

pub use calibration::{Calibration, Scorer, Unit};
pub use english::dictionary_words;
pub use error::Error;
pub use evidence::{Evidence, Features, LATTICE_FEATURES};
pub use explainer::{Attempt, Explainer, Verdict};
pub use form::Forms;
pub use hit::Hit;
pub use keyword::Keyword;
pub use keyword_file::read_keyword_file;
pub use spotter::Spotter;
pub use terms::{DEFAULT_MIN_SCORE, SpotOptions, Terms};
