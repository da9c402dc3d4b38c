//! Follows one recording's lattice, slot by slot, and gives out hits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use earmark_audio::Length;
use earmark_lattice::{Block, Coverage, Slot, Vocabulary, Word, WordReader};

use crate::heard::Heard;
use crate::judge::{CONTEXT_WORDS, Candidate, Judge};
use crate::keyword::MOST_WORDS;
use crate::matcher::Matcher;
use crate::path::Steps;
use crate::track::Track;
use crate::{Attempt, Hit, Terms, Verdict};

/// The paths on which candidates are sought, by the nats that a token may trail the blank. The
/// best path alone drops many unfamiliar names altogether.
const EAGERNESS: [f32; 2] = [0.0, 3.0];
/// Context stops at a silence this long, so a hit waits no longer for it.
const LONGEST_PAUSE_IN_CONTEXT: Length = Length::from_millis(4000);

/// Finds [`Terms`] in one recording. Hits come in the order in which they end, a few words after
/// that, and do not depend on where blocks end. Memory does not grow with the recording.
pub struct Spotter {
    terms: Terms,
    /// The best path, then the eager ones.
    tracks: Vec<Track>,
    steps: Steps,
    /// For each keyword, its candidates that a later one may yet overlap.
    pending: BTreeMap<usize, Vec<Candidate>>,
    /// For each keyword, the slot at which its last hit ended.
    hit_ends: HashMap<usize, usize>,
    settled: Vec<Attempt>,
    keeps_misses: bool,
}

impl Spotter {
    /// A spotter at the start of a recording.
    pub fn new(terms: &Terms) -> Self {
        Self { keeps_misses: false, ..Self::keeping_misses(terms, true) }
    }

    pub(crate) fn keeping_misses(terms: &Terms, is_sieved: bool) -> Self {
        let track = |nats| Track {
            reader: WordReader::eager(nats),
            matcher: Matcher::new(&terms.0, is_sieved),
            words: Vec::new(),
        };
        let tracks = EAGERNESS.into_iter().map(track).collect();
        Self {
            terms: terms.clone(),
            tracks,
            steps: Steps::default(),
            pending: BTreeMap::new(),
            hit_ends: HashMap::new(),
            settled: Vec::new(),
            keeps_misses: true,
        }
    }

    /// All the hits in `blocks`, which are one whole recording.
    pub fn spot_all<'a>(terms: &Terms, blocks: impl IntoIterator<Item = &'a Block>) -> Vec<Hit> {
        let mut spotter = Self::new(terms);
        let mut hits: Vec<_> = blocks.into_iter().flat_map(|block| spotter.push(block)).collect();
        hits.extend(spotter.flush());
        hits
    }

    /// Takes the recording's next block, and returns the hits that it settles.
    pub fn push(&mut self, block: &Block) -> Vec<Hit> {
        self.attempts(Some(block)).into_iter().map(|attempt| attempt.hit).collect()
    }

    /// Returns the hits that were waiting for more words, as at the end of the recording.
    pub fn flush(&mut self) -> Vec<Hit> {
        self.attempts(None).into_iter().map(|attempt| attempt.hit).collect()
    }

    pub(crate) fn attempts(&mut self, block: Option<&Block>) -> Vec<Attempt> {
        match block.filter(|block| block.coverage == Coverage::Heard) {
            Some(block) => block.slots.iter().for_each(|slot| self.take_slot(slot, &block.vocabulary)),
            None => {
                self.take_words(WordReader::flush);
                self.start_afresh();
            }
        }
        std::mem::take(&mut self.settled)
    }

    fn take_slot(&mut self, slot: &Slot, vocabulary: &Vocabulary) {
        self.take_words(|reader| reader.push(slot, vocabulary));
        self.steps.push(slot, vocabulary);
        let is_long_over =
            |last: &Arc<Heard>| slot.span.start.since(last.word.span.end) > LONGEST_PAUSE_IN_CONTEXT;
        if self
            .tracks
            .iter()
            .all(|track| !track.reader.is_in_word() && track.words.last().is_none_or(is_long_over))
        {
            self.start_afresh();
        }
    }

    /// Settles everything, and forgets it: no phrase or context reaches across this point.
    fn start_afresh(&mut self) {
        self.settle(usize::MAX);
        self.tracks.iter_mut().for_each(|track| track.words.clear());
        self.steps.forget_before(usize::MAX);
    }

    /// Takes the word, if any, that `read` completes on each track.
    fn take_words(&mut self, read: impl Fn(&mut WordReader) -> Option<Word>) {
        let mut any = false;
        for track in 0..self.tracks.len() {
            if let Some(word) = read(&mut self.tracks[track].reader) {
                self.take_word(track, word);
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
            self.settle(settled);
        }
        if let Some(needed) = needed {
            self.tracks
                .iter_mut()
                .for_each(|track| track.words.retain(|heard| heard.word.slots.end > needed));
            self.steps.forget_before(needed);
        }
    }

    fn take_word(&mut self, index: usize, word: Word) {
        let previous = self.tracks[index].words.last().map(Arc::as_ref);
        let steps = self.steps.around(&word.slots, previous, None);
        let heard = Arc::new(Heard::new(word, previous, steps));
        self.tracks[index].words.push(heard);

        // Where an eager path agrees with the one before it, it has nothing to add.
        let (earlier, [track, ..]) = self.tracks.split_at_mut(index) else { unreachable!() };
        let agreed = earlier.last().map_or(0, |other| {
            let pairs = other.words.iter().rev().zip(track.words.iter().rev());
            pairs
                .take_while(|(a, b)| a.word.text == b.word.text && a.word.slots.end > b.word.slots.start)
                .count()
        });
        for found in track.matcher.push(&self.terms.0, &track.words, agreed + 1) {
            let forms = &self.terms.0.forms;
            let pending = self.pending.entry(forms[found.form].keyword).or_default();
            let competes = |rival: &Candidate| {
                forms[rival.found.form].spelling == forms[found.form].spelling && rival.found.overlaps(&found)
            };
            let beats = |rival: &Candidate| (found.remoteness, index) < (rival.found.remoteness, rival.track);
            if pending.iter().all(|rival| !competes(rival) || beats(rival)) {
                pending.retain(|rival| !competes(rival));
                pending.push(Candidate { found, track: index });
            }
        }
    }

    /// Scores the pending candidates that end by slot `end`. Of a keyword's overlapping ones, which
    /// come from different aliases, the best is kept.
    fn settle(&mut self, end: usize) {
        let judge = Judge { terms: &self.terms.0, tracks: &self.tracks, steps: &self.steps };
        let mut settled = Vec::new();
        self.pending.retain(|&keyword, pending| {
            while let Some(due) = (0..pending.len())
                .filter(|&at| pending[at].found.slots().end <= end)
                .min_by_key(|&at| pending[at].found.slots().end)
            {
                let candidate = pending.remove(due);
                let (slots, judgement) = (candidate.found.slots(), judge.weigh(&candidate));
                let is_better = |rival: &Candidate| {
                    rival.found.overlaps(&candidate.found) && judge.weigh(rival).score > judgement.score
                };
                let is_taken = self.hit_ends.get(&keyword).is_some_and(|&taken| slots.start < taken);
                if (judgement.verdict != Verdict::Hit && !self.keeps_misses)
                    || is_taken
                    || pending.iter().any(is_better)
                {
                    continue;
                }
                pending.retain(|rival| !rival.found.overlaps(&candidate.found));
                if judgement.verdict == Verdict::Hit {
                    self.hit_ends.insert(keyword, slots.end);
                }
                settled.push(((slots.end, slots.start), judge.describe(&candidate.found, judgement)));
            }
            !pending.is_empty()
        });
        settled.sort_by_key(|&(slots, _)| slots);
        self.settled.extend(settled.into_iter().map(|(_, attempt)| attempt));
    }
}
