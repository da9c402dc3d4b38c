//! What was heard: for each moment, the few tokens that might have been spoken.
//!
//! A recording is a sequence of [`Block`]s, each a run of [`Slot`]s. Blocks hold the lattice only
//! in its pruned, quantised form, so whatever reads a fresh block reads the same as a stored one.

mod block;
mod file;
mod packing;
mod reader;
mod seam;
pub mod synthetic;
mod vocabulary;
mod word;

pub use block::{Block, Choice, Coverage, MOST_CHOICES, Slot};
pub use file::{LatticeReader, LatticeWriter, ReadError};
pub use reader::WordReader;
pub use seam::join_overlap;
pub use vocabulary::{SlotKind, Token, Vocabulary};
pub use word::{SLOT, Word, is_katakana, is_unspaced};
