//! Scores hits against what was really said, by the rules of NIST's keyword-search evaluations.
//!
//! Read a [`Reference`] and some [`Detection`]s, pair them in an [`Alignment`], and ask that for
//! [`Figures`] or a plot.

mod alignment;
mod detections;
mod error;
mod figures;
mod kwslist;
mod nist;
mod plot;
mod quotes;
mod reference;
mod rows;
mod tables;
mod text;

pub use alignment::Alignment;
pub use detections::{Detection, read_detections};
pub use error::Error;
pub use figures::Figures;
pub use kwslist::KwslistWriter;
pub use nist::{Transcript, nist_name};
pub use plot::Plot;
pub use reference::{Reference, TOLERANCE, Term};
pub use rows::{Row, Rows};
pub use text::read_text;
