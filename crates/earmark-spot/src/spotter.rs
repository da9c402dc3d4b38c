//! Follows one recording's lattice, slot by slot, and gives out hits.

use std::collections::{BTreeMap, HashMap};

use earmark_lattice::Block;

use crate::judge::{Candidate, Judge};
use crate::matcher::Matcher;
use crate::paths::{Follower, Paths};
use crate::{Attempt, Hit, Terms, Verdict};

/// Finds [`Terms`] in one recording. Hits come in the order in which they end, a few words after
/// that, and do not depend on where blocks end. Memory does not grow with the recording.
pub struct Spotter {
    paths: Paths,
    contest: Contest,
}

/// Gathers candidates, and picks among those that overlap.
struct Contest {
    terms: Terms,
    /// One for each track.
    matchers: [Matcher; 2],
    /// For each keyword, its candidates that a later one may yet overlap.
    pending: BTreeMap<usize, Vec<Candidate>>,
    /// For each keyword, the slot at which its last hit ended.
    hit_ends: HashMap<usize, usize>,
    settled: Vec<Attempt>,
    keeps_misses: bool,
    /// Whether the closer of two overlapping matches displaces the other.
    is_contested: bool,
}

impl Spotter {
    /// A spotter at the start of a recording.
    pub fn new(terms: &Terms) -> Self {
        let mut spotter = Self::keeping_misses(terms, true);
        spotter.contest.keeps_misses = false;
        spotter
    }

    pub(crate) fn keeping_misses(terms: &Terms, is_sieved: bool) -> Self {
        let contest = Contest {
            terms: terms.clone(),
            matchers: [(); 2].map(|()| Matcher::new(&terms.0, is_sieved)),
            pending: BTreeMap::new(),
            hit_ends: HashMap::new(),
            settled: Vec::new(),
            keeps_misses: true,
            is_contested: true,
        };
        Self { paths: Paths::default(), contest }
    }

    /// All the hits in `blocks`, which are one whole recording.
    pub fn spot_all<'a>(terms: &Terms, blocks: impl IntoIterator<Item = &'a Block>) -> Vec<Hit> {
        Self::new(terms).read_all(blocks)
    }

    /// Whether anything in `blocks` scores enough. Unlike a hit, that does not depend on words outside them.
    pub(crate) fn may_hit(terms: &Terms, blocks: &[Block]) -> bool {
        let mut spotter = Self::new(terms);
        spotter.contest.is_contested = false;
        !spotter.read_all(blocks).is_empty()
    }

    fn read_all<'a>(mut self, blocks: impl IntoIterator<Item = &'a Block>) -> Vec<Hit> {
        let mut hits: Vec<_> = blocks.into_iter().flat_map(|block| self.push(block)).collect();
        hits.extend(self.flush());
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
        self.paths.push(block, &mut self.contest);
        std::mem::take(&mut self.contest.settled)
    }
}

impl Follower for Contest {
    fn take_word(&mut self, paths: &Paths, track: usize) {
        let words = &paths.tracks[track].words;
        // Where an eager path agrees with the one before it, it has nothing to add.
        let agreed = paths.tracks[..track].last().map_or(0, |other| {
            let pairs = other.words.iter().rev().zip(words.iter().rev());
            pairs
                .take_while(|(a, b)| a.word.text == b.word.text && a.word.slots.end > b.word.slots.start)
                .count()
        });
        for found in self.matchers[track].push(&self.terms.0, words, agreed + 1) {
            let forms = &self.terms.0.forms;
            let pending = self.pending.entry(forms[found.form].keyword).or_default();
            let competes = |rival: &Candidate| {
                self.is_contested
                    && forms[rival.found.form].spelling == forms[found.form].spelling
                    && rival.found.overlaps(&found)
            };
            let beats = |rival: &Candidate| (found.remoteness, track) < (rival.found.remoteness, rival.track);
            if pending.iter().all(|rival| !competes(rival) || beats(rival)) {
                pending.retain(|rival| !competes(rival));
                pending.push(Candidate { found, track });
            }
        }
    }

    /// Scores the pending candidates that end by slot `end`. Of a keyword's overlapping ones, which
    /// come from different aliases, the best is kept.
    fn settle(&mut self, paths: &Paths, end: usize) {
        let judge = Judge { terms: &self.terms.0, paths };
        let mut settled = Vec::new();
        self.pending.retain(|&keyword, pending| {
            while let Some(due) = (0..pending.len())
                .filter(|&at| pending[at].found.slots().end <= end)
                .min_by_key(|&at| pending[at].found.slots().end)
            {
                let candidate = pending.remove(due);
                let slots = candidate.found.slots();
                if self.hit_ends.get(&keyword).is_some_and(|&taken| slots.start < taken) {
                    continue;
                }
                let Some(judgement) = judge.weigh(&candidate, self.keeps_misses) else { continue };
                let is_hit = judgement.verdict == Verdict::Hit;
                let overlaps = |rival: &Candidate| rival.found.overlaps(&candidate.found);
                let is_better = |rival: &Candidate| {
                    overlaps(rival)
                        && judge.weigh(rival, !is_hit).is_some_and(|rival| {
                            rival.score > judgement.score || (!is_hit && rival.verdict == Verdict::Hit)
                        })
                };
                if pending.iter().any(is_better) {
                    continue;
                }
                pending.retain(|rival| !overlaps(rival));
                if is_hit {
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
