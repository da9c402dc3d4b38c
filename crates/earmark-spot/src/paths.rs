//! Reads words along two paths through a recording's lattice, and keeps the latest of them.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::Length;
use earmark_lattice::{Block, Coverage, Slot, Vocabulary, Word, WordReader};
use serde::{Deserialize, Serialize};

use crate::Tongue;
use crate::fit::Steps;
use crate::heard::Heard;
use crate::keyword::MOST_WORDS;

/// For each path, the nats by which a token may trail the blank. The best path alone drops many
/// unfamiliar names altogether. Whisper has no blank; its second path has other readings of kanji.
const EAGERNESS: [f32; 2] = [0.0, 3.0];
/// Words of context on each side of a hit.
pub(crate) const CONTEXT_WORDS: usize = 6;
/// Context stops at a silence this long, so a hit waits no longer for it.
const LONGEST_PAUSE_IN_CONTEXT: Length = Length::from_millis(4000);

/// Who heard some blocks, and in what language. No phrase reaches across a change of either.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Voice {
    pub language: Arc<str>,
    pub model: Arc<str>,
}

impl Voice {
    pub fn tongue(&self) -> Tongue {
        Tongue::of(&self.language)
    }
}

/// The latest words on one path.
pub(crate) struct Track {
    reader: WordReader,
    pub words: Vec<Arc<Heard>>,
}

impl Track {
    /// The words that end before `extent`, those that overlap it, and those after.
    pub fn split(&self, extent: &Range<usize>) -> [&[Arc<Heard>]; 3] {
        let (before, rest) =
            self.words.split_at(self.words.partition_point(|heard| heard.word.extent.end <= extent.start));
        let (within, after) =
            rest.split_at(rest.partition_point(|heard| heard.word.extent.start < extent.end));
        [before, within, after]
    }
}

/// Told what [`Paths`] reads. What it is told does not depend on where blocks end.
pub(crate) trait Follower {
    /// The words from now on are in `voice`. All those before have been settled.
    fn change_voice(&mut self, voice: &Voice);

    /// The last word of `track` is new.
    fn take_word(&mut self, paths: &Paths, track: usize);

    /// The words that end by `extent` have all their context, and may be forgotten after this call.
    fn settle(&mut self, _paths: &Paths, _extent: usize) {}
}

pub(crate) struct Paths {
    /// The best path, then the eager one.
    pub tracks: [Track; 2],
    pub steps: Steps,
    voice: Option<Voice>,
    tongue: Tongue,
}

impl Default for Paths {
    fn default() -> Self {
        let tracks = EAGERNESS.map(|nats| Track { reader: WordReader::eager(nats), words: Vec::new() });
        Self { tracks, steps: Steps::default(), voice: None, tongue: Tongue::English }
    }
}

impl Paths {
    /// Takes the next block, or none at the end.
    pub fn push(&mut self, block: Option<&Block>, follower: &mut impl Follower) {
        let heard = block.filter(|block| block.coverage == Coverage::Heard && !block.language.is_empty());
        let is_in = |block: &Block, voice: &Voice| {
            voice.language == block.language && *voice.model == block.vocabulary.model
        };
        let goes_on = heard.zip(self.voice.as_ref()).is_some_and(|(block, voice)| is_in(block, voice));
        if !goes_on {
            self.take_words(WordReader::flush, follower);
            self.start_afresh(follower);
        }
        let Some(block) = heard else { return };
        if !goes_on {
            let voice = self
                .voice
                .insert(Voice { language: block.language.clone(), model: (*block.vocabulary.model).into() });
            self.tongue = voice.tongue();
            follower.change_voice(voice);
        }
        block.slots.iter().for_each(|slot| self.take_slot(slot, &block.vocabulary, follower));
    }

    fn take_slot(&mut self, slot: &Slot, vocabulary: &Vocabulary, follower: &mut impl Follower) {
        self.take_words(|reader| reader.push(slot, vocabulary), follower);
        self.steps.push(slot, vocabulary, self.tongue);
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
        let words = self.tracks.each_mut().map(|track| read(&mut track.reader));
        if words.iter().all(Option::is_none) {
            return;
        }
        if self.tongue == Tongue::English {
            for (index, word) in
                words.into_iter().enumerate().filter_map(|(index, word)| Some((index, word?)))
            {
                let previous = self.tracks[index].words.last().map(Arc::as_ref);
                let steps = self.steps.around(&word.extent, previous, None);
                self.add(index, Arc::new(Heard::new(word, previous, steps)), follower);
            }
            return self.move_on(follower);
        }
        for both in words[0].iter().flat_map(|phrase| Heard::all_in(phrase, self.tongue)).collect::<Vec<_>>()
        {
            both.into_iter().enumerate().for_each(|(index, heard)| self.add(index, heard, follower));
            self.move_on(follower);
        }
    }

    fn add(&mut self, track: usize, heard: Arc<Heard>, follower: &mut impl Follower) {
        self.tracks[track].words.push(heard);
        follower.take_word(self, track);
    }

    fn move_on(&mut self, follower: &mut impl Follower) {
        // On whichever track has most words, candidates have their context by now.
        let start_of_last = |count: usize| {
            let start = |track: &Track| Some(track.words.iter().nth_back(count - 1)?.word.extent.start);
            self.tracks.iter().map(start).max().flatten()
        };
        let (settled, needed) = (start_of_last(CONTEXT_WORDS), start_of_last(2 * MOST_WORDS));
        if let Some(settled) = settled {
            follower.settle(self, settled);
        }
        if let Some(needed) = needed {
            for words in self.tracks.iter_mut().map(|track| &mut track.words) {
                words.drain(..words.iter().take_while(|heard| heard.word.extent.end <= needed).count());
            }
            self.steps.forget_before(needed);
        }
    }
}
