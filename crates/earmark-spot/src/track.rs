//! The latest words on one path through the lattice.

use std::ops::Range;
use std::sync::Arc;

use earmark_lattice::WordReader;

use crate::heard::Heard;
use crate::matcher::Matcher;

pub(crate) struct Track {
    pub reader: WordReader,
    pub matcher: Matcher,
    pub words: Vec<Arc<Heard>>,
}

impl Track {
    /// The words that end before `slots`, those that share a slot with it, and those after.
    pub fn split(&self, slots: &Range<usize>) -> [&[Arc<Heard>]; 3] {
        let (before, rest) =
            self.words.split_at(self.words.partition_point(|heard| heard.word.slots.end <= slots.start));
        let (within, after) = rest.split_at(rest.partition_point(|heard| heard.word.slots.start < slots.end));
        [before, within, after]
    }
}
