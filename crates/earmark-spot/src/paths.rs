//! Reads words along two paths through a recording's lattice, and keeps the latest of them.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::Length;
use earmark_lattice::{Block, Coverage, Slot, Vocabulary, Word, WordReader};

use crate::fit::Steps;
use crate::heard::Heard;
use crate::keyword::MOST_WORDS;

/// For each path, the nats by which a token may trail the blank. The best path alone drops many
/// unfamiliar names altogether.
const EAGERNESS: [f32; 2] = [0.0, 3.0];
/// Words of context on each side of a hit.
pub(crate) const CONTEXT_WORDS: usize = 6;
/// Context stops at a silence this long, so a hit waits no longer for it.
const LONGEST_PAUSE_IN_CONTEXT: Length = Length::from_millis(4000);

/// The latest words on one path.
pub(crate) struct Track {
    reader: WordReader,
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

/// Told what [`Paths`] reads. What it is told does not depend on where blocks end.
pub(crate) trait Follower {
    /// The last word of `track` is new.
    fn take_word(&mut self, paths: &Paths, track: usize);

    /// The words that end by `slot` have all their context, and may be forgotten after this call.
    fn settle(&mut self, _paths: &Paths, _slot: usize) {}
}

pub(crate) struct Paths {
    /// The best path, then the eager one.
    pub tracks: [Track; 2],
    pub steps: Steps,
}

impl Default for Paths {
    fn default() -> Self {
        let tracks = EAGERNESS.map(|nats| Track { reader: WordReader::eager(nats), words: Vec::new() });
        Self { tracks, steps: Steps::default() }
    }
}

impl Paths {
    /// Takes the next block, or none at the end.
    pub fn push(&mut self, block: Option<&Block>, follower: &mut impl Follower) {
        match block.filter(|block| block.coverage == Coverage::Heard) {
            Some(block) => {
                block.slots.iter().for_each(|slot| self.take_slot(slot, &block.vocabulary, follower))
            }
            None => {
                self.take_words(WordReader::flush, follower);
                self.start_afresh(follower);
            }
        }
    }

    fn take_slot(&mut self, slot: &Slot, vocabulary: &Vocabulary, follower: &mut impl Follower) {
        self.take_words(|reader| reader.push(slot, vocabulary), follower);
        self.steps.push(slot, vocabulary);
        let is_long_over =
            |last: &Arc<Heard>| slot.span.start.since(last.word.span.end) > LONGEST_PAUSE_IN_CONTEXT;
        let is_silent =
            |track: &Track| !track.reader.is_in_word() && track.words.last().is_none_or(is_long_over);
        if self.tracks.iter().all(is_silent) {
            self.start_afresh(follower);
        }
    }

    /// Settles everything, and forgets it: no phrase or context reaches across this point.
    fn start_afresh(&mut self, follower: &mut impl Follower) {
        follower.settle(self, usize::MAX);
        self.tracks.iter_mut().for_each(|track| track.words.clear());
        self.steps.forget_before(usize::MAX);
    }

    /// Takes the word, if any, that `read` completes on each track.
    fn take_words(&mut self, read: impl Fn(&mut WordReader) -> Option<Word>, follower: &mut impl Follower) {
        let mut any = false;
        for index in 0..self.tracks.len() {
            let track = &mut self.tracks[index];
            if let Some(word) = read(&mut track.reader) {
                let previous = track.words.last().map(Arc::as_ref);
                let steps = self.steps.around(&word.slots, previous, None);
                track.words.push(Arc::new(Heard::new(word, previous, steps)));
                follower.take_word(self, index);
                any = true;
            }
        }
        if !any {
            return;
        }
        // On whichever track has most words, candidates have their context by now.
        let start_of_last = |count: usize| {
            let start = |track: &Track| Some(track.words.iter().nth_back(count - 1)?.word.slots.start);
            self.tracks.iter().map(start).max().flatten()
        };
        let (settled, needed) = (start_of_last(CONTEXT_WORDS), start_of_last(2 * MOST_WORDS));
        if let Some(settled) = settled {
            follower.settle(self, settled);
        }
        if let Some(needed) = needed {
            for words in self.tracks.iter_mut().map(|track| &mut track.words) {
                words.drain(..words.iter().take_while(|heard| heard.word.slots.end <= needed).count());
            }
            self.steps.forget_before(needed);
        }
    }
}
