//! Finds the keys that are near some run of heard words, so that the gate sees few forms.
//!
//! All keys advance together, a vector lane each, as words come in.

use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::distance::Costs;
use crate::gate::tolerance;

const LANES: usize = 32;
type Lanes = [u8; LANES];
/// Costs saturate here, far above any that passes.
const UNREACHED: Lanes = [u8::MAX; LANES];

/// Goes before a key that is shorter than its group's longest. It matches nothing, and is free to skip.
const PAD: u8 = 0;

/// Up to [`LANES`] keys of about one length.
struct Group {
    length: usize,
    /// The [`tolerance`] of each.
    limits: Lanes,
    ids: Vec<usize>,
}

pub(crate) struct Sieve {
    costs: &'static Costs,
    groups: Vec<Group>,
    /// Each group's symbols, position by position.
    symbols: Vec<Lanes>,
    /// For each of `symbols`: the cost of leaving it out; of leaving out its key up to it; and, for
    /// each heard symbol, of swapping the two.
    skips: Vec<Lanes>,
    fresh: Vec<Lanes>,
    swaps: Vec<OnceLock<Vec<Lanes>>>,
}

/// For each key and position, the cheapest match of the key up to there with a run of words that
/// ends now.
pub(crate) struct Progress(Vec<Lanes>);

impl Sieve {
    /// `keys` pairs a key, which is not empty, with the id to report it by.
    pub fn new(mut keys: Vec<(Vec<u8>, usize)>, costs: &'static Costs) -> Self {
        keys.sort_by_key(|(key, _)| key.len());
        let (mut groups, mut symbols, mut skips, mut fresh) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for keys in keys.chunks(LANES) {
            let (length, mut dropped) = (keys[keys.len() - 1].0.len(), [0; LANES]);
            for at in 0..length {
                let column: Lanes = std::array::from_fn(|lane| {
                    keys.get(lane)
                        .and_then(|(key, _)| Some(key[(at + key.len()).checked_sub(length)?]))
                        .unwrap_or(PAD)
                });
                let skip = column.map(|symbol| if symbol == PAD { 0 } else { costs.skip(symbol) });
                dropped = add(dropped, skip);
                symbols.push(column);
                skips.push(skip);
                fresh.push(dropped);
            }
            let limits =
                std::array::from_fn(|lane| keys.get(lane).map_or(0, |(key, _)| tolerance(key.len())));
            groups.push(Group { length, limits, ids: keys.iter().map(|&(_, id)| id).collect() });
        }
        Self { costs, groups, symbols, skips, fresh, swaps: (0..256).map(|_| OnceLock::new()).collect() }
    }

    /// The state before any word, or after a break that no phrase spans.
    pub fn start(&self) -> Progress {
        Progress(vec![UNREACHED; self.symbols.len()])
    }

    /// Takes the next word's key, and reports each key that is near a run of words ending with it.
    /// Edits cost double in a word that `is_sure`, since the recogniser is seldom far wrong there.
    pub fn push(&self, progress: &mut Progress, word: &[u8], is_sure: bool, mut report: impl FnMut(usize)) {
        let weighted = |cost: Lanes| if is_sure { add(cost, cost) } else { cost };
        let swaps_of = |&heard: &u8| {
            let build = || {
                self.symbols
                    .iter()
                    .map(|column| {
                        column.map(
                            |symbol| if symbol == PAD { u8::MAX } else { self.costs.swap(symbol, heard) },
                        )
                    })
                    .collect()
            };
            (self.swaps[usize::from(heard)].get_or_init(build), weighted([self.costs.skip(heard); LANES]))
        };
        let word: SmallVec<_, 16> = word.iter().map(swaps_of).collect();
        let mut first = 0;
        for group in &self.groups {
            let range = first..first + group.length;
            first = range.end;
            let (cells, skips) = (&mut progress.0[range.clone()], &self.skips[range.clone()]);
            // A match may begin at the start of any word, and only there.
            cells
                .iter_mut()
                .zip(&self.fresh[range.clone()])
                .for_each(|(cell, fresh)| *cell = least(*cell, weighted(*fresh)));
            let mut nothing_matched = [0; LANES];
            for (swaps, extra) in &word {
                let mut diagonal = nothing_matched;
                nothing_matched = add(nothing_matched, *extra);
                let mut left = nothing_matched;
                for ((cell, swap), skip) in cells.iter_mut().zip(&swaps[range.clone()]).zip(skips) {
                    left = least(
                        least(add(diagonal, weighted(*swap)), add(*cell, *extra)),
                        add(left, weighted(*skip)),
                    );
                    diagonal = std::mem::replace(cell, left);
                }
            }
            let mut excess = cells[group.length - 1];
            (0..LANES).for_each(|lane| excess[lane] = excess[lane].saturating_sub(group.limits[lane]));
            if excess.iter().fold(u8::MAX, |least, &excess| least.min(excess)) == 0 {
                group
                    .ids
                    .iter()
                    .zip(excess)
                    .filter(|&(_, excess)| excess == 0)
                    .for_each(|(&id, _)| report(id));
            }
        }
    }
}

#[inline(always)]
fn add(mut a: Lanes, b: Lanes) -> Lanes {
    (0..LANES).for_each(|lane| a[lane] = a[lane].saturating_add(b[lane]));
    a
}

#[inline(always)]
fn least(mut a: Lanes, b: Lanes) -> Lanes {
    (0..LANES).for_each(|lane| a[lane] = a[lane].min(b[lane]));
    a
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::english::LETTER_COSTS;

    #[test]
    fn the_sieve_passes_what_plain_edit_distance_would() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut text = |longest| -> Vec<u8> {
                (0..rng.usize(1..longest)).map(|_| b"aechkst"[rng.usize(..7)]).collect()
            };
            let keys: Vec<_> = (0..150).map(|id| (text(12), id)).collect();
            let words: Vec<_> = (0..12).map(|_| text(7)).collect();
            let sieve = Sieve::new(keys.clone(), &LETTER_COSTS);
            let mut progress = sieve.start();
            for last in 0..words.len() {
                let mut passed = Vec::new();
                sieve.push(&mut progress, &words[last], false, |id| passed.push(id));
                passed.sort();
                let is_near = |key: &[u8], first| {
                    (10.0 * LETTER_COSTS.distance(key, &words[first..=last].concat())).round()
                        <= f32::from(tolerance(key.len()))
                };
                let near = keys.iter().filter(|(key, _)| (0..=last).any(|first| is_near(key, first)));
                assert_eq!(passed, near.map(|&(_, id)| id).collect::<Vec<_>>(), "seed {seed}, word {last}");
            }
        }
    }
}
