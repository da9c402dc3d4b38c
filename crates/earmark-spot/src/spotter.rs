//! Follows one recording's lattice, slot by slot, and gives out hits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use earmark_lattice::Block;

use crate::judge::{Candidate, Judge};
use crate::matcher::Matcher;
use crate::paths::{Follower, Paths, Voice};
use crate::terms::Compiled;
use crate::{Attempt, Calibration, Hit, Terms, Verdict};

/// Finds [`Terms`] in one recording. Hits come in the order in which they end, a few words after
/// that, and do not depend on where blocks end. Memory does not grow with the recording.
pub struct Spotter {
    paths: Paths,
    contest: Contest,
}

/// Gathers candidates, and picks among those that overlap.
struct Contest {
    terms: Terms,
    /// Those for the voice in hand, once there is one.
    tools: Option<Tools>,
    is_sieved: bool,
    /// For each keyword, its candidates that a later one may yet overlap.
    pending: BTreeMap<usize, Vec<Candidate>>,
    /// For each keyword, the place in the lattice at which its last hit ended.
    hit_ends: HashMap<usize, usize>,
    settled: Vec<Attempt>,
    keeps_misses: bool,
    /// Whether the closer of two overlapping matches displaces the other.
    is_contested: bool,
}

struct Tools {
    terms: Arc<Compiled>,
    calibration: Arc<Calibration>,
    language: Arc<str>,
    /// One for each track.
    matchers: [Matcher; 2],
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
            tools: None,
            is_sieved,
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
    fn change_voice(&mut self, voice: &Voice) {
        let terms = self.terms.in_tongue(voice.tongue()).clone();
        self.tools = Some(Tools {
            matchers: [(); 2].map(|()| Matcher::new(&terms, self.is_sieved)),
            calibration: terms.options.calibration(&voice.language, &voice.model),
            language: voice.language.clone(),
            terms,
        });
    }

    fn take_word(&mut self, paths: &Paths, track: usize) {
        let Some(Tools { terms, matchers, .. }) = &mut self.tools else { return };
        let words = &paths.tracks[track].words;
        // Where an eager path agrees with the one before it, it has nothing to add.
        let agreed = paths.tracks[..track].last().map_or(0, |other| {
            let pairs = other.words.iter().rev().zip(words.iter().rev());
            pairs
                .take_while(|(a, b)| {
                    a.word.text == b.word.text
                        && a.spoken.reading == b.spoken.reading
                        && a.word.extent.end > b.word.extent.start
                })
                .count()
        });
        for found in matchers[track].push(terms, words, agreed + 1) {
            let forms = &terms.forms;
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

    /// Scores the pending candidates that end by `end`. Of a keyword's overlapping ones, which
    /// come from different aliases, the best is kept.
    fn settle(&mut self, paths: &Paths, end: usize) {
        let Some(Tools { terms, calibration, language, .. }) = &self.tools else { return };
        let judge = Judge { terms, paths, calibration, language };
        let mut settled = Vec::new();
        self.pending.retain(|&keyword, pending| {
            while let Some(due) = (0..pending.len())
                .filter(|&at| pending[at].found.extent().end <= end)
                .min_by_key(|&at| pending[at].found.extent().end)
            {
                let candidate = pending.remove(due);
                let extent = candidate.found.extent();
                if self.hit_ends.get(&keyword).is_some_and(|&taken| extent.start < taken) {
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
                    self.hit_ends.insert(keyword, extent.end);
                }
                settled.push(((extent.end, extent.start), judge.describe(&candidate.found, judgement)));
            }
            !pending.is_empty()
        });
        settled.sort_by_key(|&(extent, _)| extent);
        self.settled.extend(settled.into_iter().map(|(_, attempt)| attempt));
    }
}
