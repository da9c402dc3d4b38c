//! Follows one recording's lattice, slot by slot, and gives out hits.

use std::collections::BTreeMap;
use std::sync::Arc;

use earmark_audio::{Length, Span};
use earmark_lattice::{Block, Coverage, Slot, Vocabulary, Word, WordReader};

use crate::english::{continues_number, is_scale};
use crate::form::{Ending, Form};
use crate::heard::Heard;
use crate::keyword::MOST_WORDS;
use crate::matcher::{Match, Matcher};
use crate::path::Steps;
use crate::track::Track;
use crate::{Attempt, Evidence, Hit, Terms, Verdict};

/// The paths on which candidates are sought, by the nats that a token may trail the blank. The
/// best path alone drops many unfamiliar names altogether.
const EAGERNESS: [f32; 2] = [0.0, 3.0];
/// Words of context on each side of a hit.
const CONTEXT_WORDS: usize = 6;
/// Context stops at a silence this long, so a hit waits no longer for it.
const LONGEST_PAUSE_IN_CONTEXT: Length = Length::from_millis(4000);
/// A number goes on only if its next word comes this soon.
const LONGEST_PAUSE_IN_NUMBER: Length = Length::from_millis(250);

/// A match, and the index of the track that it is on.
type Candidate = (Match, usize);

/// Finds [`Terms`] in one recording. Hits come in the order in which they end, a few words after
/// that, and do not depend on where blocks end. Memory does not grow with the recording.
pub struct Spotter {
    terms: Terms,
    /// The best path, then the eager ones.
    tracks: Vec<Track>,
    steps: Steps,
    /// For each keyword, its candidates that a later one may yet overlap.
    pending: BTreeMap<usize, Vec<Candidate>>,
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
            let rivals = self.pending.entry(self.terms.0.forms[found.form].keyword).or_default();
            let slots = found.slots();
            let overlaps = |rival: &Match| rival.slots().end > slots.start && slots.end > rival.slots().start;
            let beats = |(rival, track): &Candidate| (found.remoteness, index) < (rival.remoteness, *track);
            if rivals.iter().all(|rival| !overlaps(&rival.0) || beats(rival)) {
                rivals.retain(|(rival, _)| !overlaps(rival));
                rivals.push((found, index));
            }
        }
    }

    /// Scores the pending candidates that end by slot `end`.
    fn settle(&mut self, end: usize) {
        let mut due = Vec::new();
        self.pending.retain(|_, candidates| {
            due.extend(candidates.extract_if(.., |(found, _)| found.slots().end <= end));
            !candidates.is_empty()
        });
        due.sort_by_key(|(found, _)| (found.slots().end, found.slots().start));
        let attempts: Vec<_> = due.iter().filter_map(|candidate| self.judge(candidate)).collect();
        self.settled.extend(attempts);
    }

    fn judge(&self, (found, track): &Candidate) -> Option<Attempt> {
        let (form, options, slots) = (&self.terms.0.forms[found.form], self.terms.options(), found.slots());
        let [own_before, _, own_after] = self.tracks[*track].split(&slots);
        let (previous, next) = (own_before.last().map(Arc::as_ref), own_after.first().map(Arc::as_ref));
        let [before, within, after] = self.tracks[0].split(&slots);
        let evidence =
            Evidence::gather(form, &found.words, within, self.steps.around(&slots, previous, next));
        let (verdict, score) = match options.calibration.score(&evidence, options.exact) {
            _ if form.ending == Ending::Unwanted => (Verdict::UnwantedForm, 0.0),
            _ if is_part_of_longer_number(form, previous, &found.words, next) => (Verdict::LongerNumber, 0.0),
            None => (Verdict::NotInLattice, 0.0),
            Some(score) if score < options.min_score => (Verdict::LowScore, score),
            Some(score) => (Verdict::Hit, score),
        };
        if verdict != Verdict::Hit && !self.keeps_misses {
            return None;
        }
        let text = |words: &[Arc<Heard>]| {
            words.iter().map(|heard| heard.word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        let hit = Hit {
            query: self.terms.0.labels[form.keyword].clone(),
            span: Span::new(found.words[0].word.span.start, found.words[found.words.len() - 1].word.span.end),
            score,
            heard: text(&found.words),
            before: text(&before[before.len().saturating_sub(CONTEXT_WORDS)..]),
            after: text(&after[..after.len().min(CONTEXT_WORDS)]),
            form: form.to_string(),
            evidence,
        };
        Some(Attempt { hit, verdict })
    }
}

fn is_part_of_longer_number(
    form: &Form,
    previous: Option<&Heard>,
    heard: &[Arc<Heard>],
    next: Option<&Heard>,
) -> bool {
    let joins = |a: &Heard, b: &Heard| {
        a.pause_before(b) <= LONGEST_PAUSE_IN_NUMBER
            && continues_number(&a.said[a.said.len() - 1].text, &b.said[0].text)
    };
    // "Million" and "million people" are found in any amount.
    let starts_with_scale = is_scale(&form.words[0].text);
    let joins_previous = previous.is_some_and(|previous| joins(previous, &heard[0]));
    let joins_next = next.is_some_and(|next| joins(&heard[heard.len() - 1], next));
    !starts_with_scale && (joins_previous || joins_next)
}
