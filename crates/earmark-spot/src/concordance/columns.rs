//! Compares a few of a term's keys with very many heard ones, which take a vector lane each.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::distance::Costs;
use crate::gate::{piece_tolerance, tolerance};

const LANES: usize = 64;
type Lanes = [u8; LANES];
const NO_KEY: u32 = u32::MAX;

/// A symbol as a place in a table of one vector. Those outside the alphabets share the last place,
/// at the least of their costs, so a comparison can pass too much but never too little.
fn code(symbol: u8) -> u8 {
    symbol.wrapping_sub(b'@').min(LANES as u8 - 1)
}

fn table(cost: impl Fn(u8) -> u8) -> Lanes {
    let mut table = [u8::MAX; LANES];
    for symbol in 0..=u8::MAX {
        let least = &mut table[usize::from(code(symbol))];
        *least = cost(symbol).min(*least);
    }
    table
}

/// Keys in groups of up to [`LANES`] of one length.
pub(super) struct Columns<'a> {
    /// For each group.
    pub lengths: Cow<'a, [u32]>,
    /// For each group and lane, which key it is.
    pub ids: Cow<'a, [u32]>,
    /// For each group, position and lane, the symbol's [`code`].
    pub symbols: Cow<'a, [u8]>,
}

impl Columns<'_> {
    /// A key's id is its place in `keys`.
    pub fn of(keys: &[&[u8]]) -> Self {
        let key = |id: &u32| keys[*id as usize];
        let mut order: Vec<u32> = (0..keys.len() as u32).collect();
        order.sort_by_key(|id| key(id).len());
        let (mut lengths, mut ids, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        for group in order.chunk_by(|a, b| key(a).len() == key(b).len()).flat_map(|ids| ids.chunks(LANES)) {
            let (length, first) = (key(&group[0]).len(), symbols.len());
            lengths.push(length as u32);
            ids.extend(group);
            ids.resize(lengths.len() * LANES, NO_KEY);
            symbols.resize(first + length * LANES, 0);
            for (lane, id) in group.iter().enumerate() {
                let column = symbols[first..].iter_mut().skip(lane).step_by(LANES);
                column.zip(key(id)).for_each(|(cell, &symbol)| *cell = code(symbol));
            }
        }
        Self { lengths: lengths.into(), ids: ids.into(), symbols: symbols.into() }
    }
}

/// What [`Patterns::compare`] found, by ids.
#[derive(Default)]
pub(super) struct Found {
    /// The keys within [`tolerance`] of a pattern.
    pub near: Vec<u32>,
    /// Those within [`piece_tolerance`] of a part of one, and whether they are exactly that part.
    pub pieces: Vec<(u32, bool)>,
}

/// The keys of one kind that a term's forms have.
pub(super) struct Patterns {
    /// For each distinct symbol of the patterns, the cost of hearing each code for it.
    swaps: Vec<Lanes>,
    /// The cost of hearing each code for nothing.
    extras: Lanes,
    /// Each pattern, as places in `swaps` and costs of going unheard, with the lengths at which a
    /// shorter pattern ends inside it. A term's forms mostly differ only in their endings.
    patterns: Vec<(Vec<(usize, u8)>, Vec<usize>)>,
}

impl Patterns {
    pub fn new(mut keys: Vec<&[u8]>, costs: &Costs) -> Self {
        let mut alphabet = keys.concat();
        alphabet.sort_unstable();
        alphabet.dedup();
        keys.sort_unstable();
        keys.dedup();
        let is_longest = |key: &&&[u8]| !keys.iter().any(|other| other != *key && other.starts_with(key));
        let pattern = |key: &&[u8]| {
            let step = |&symbol: &u8| (alphabet.partition_point(|&other| other < symbol), costs.skip(symbol));
            let ends = keys.iter().filter(|other| key.starts_with(other)).map(|other| other.len());
            (key.iter().map(step).collect(), ends.collect())
        };
        Self {
            swaps: alphabet.iter().map(|&wanted| table(|heard| costs.swap(wanted, heard))).collect(),
            extras: table(|heard| costs.skip(heard)),
            patterns: keys.iter().filter(is_longest).map(pattern).collect(),
        }
    }

    pub fn compare(&self, columns: &Columns, wants_pieces: bool) -> Found {
        dispatch!(Level::new(), simd => self.compare_with(simd, columns, wants_pieces))
    }

    #[inline(always)]
    fn compare_with<S: Simd>(&self, simd: S, columns: &Columns, wants_pieces: bool) -> Found {
        let (mut found, mut rest) = (Found::default(), columns.symbols.as_chunks::<LANES>().0);
        let mut group = Group { simd, swaps: Vec::new(), extras: Vec::new(), cells: Vec::new() };
        let longest = self.patterns.iter().map(|(pattern, _)| pattern.len()).max().unwrap_or(0);
        for (&length, ids) in columns.lengths.iter().zip(columns.ids.chunks(LANES)) {
            let symbols = rest.split_off(..length as usize).unwrap_or_default();
            group.load(self, symbols);
            let each_key = |lanes: u64| set_bits(lanes).filter(|&lane| ids[lane] != NO_KEY);
            let (mut near, mut inside) = (0, u8x64::splat(simd, u8::MAX));
            for (pattern, ends) in &self.patterns {
                let mut ends = ends.iter().copied().peekable();
                group.edit::<false>(
                    pattern,
                    #[inline(always)]
                    |length, costs| {
                        if ends.next_if(|&end| end <= length).is_some() {
                            near |= costs.simd_le(tolerance(length)).to_bitmask();
                        }
                    },
                );
                if wants_pieces && (1..=2 * longest + 4).contains(&symbols.len()) {
                    group.edit::<true>(
                        pattern,
                        #[inline(always)]
                        |_, costs| inside = inside.min(costs),
                    );
                }
            }
            found.near.extend(each_key(near).map(|lane| ids[lane]));
            let pieces = inside.simd_le(piece_tolerance(symbols.len())).to_bitmask();
            found.pieces.extend(each_key(pieces).map(|lane| (ids[lane], inside[lane] == 0)));
        }
        found
    }
}

fn set_bits(bits: u64) -> impl Iterator<Item = usize> {
    let nonzero = |bits: u64| Some(bits).filter(|&bits| bits != 0);
    std::iter::successors(nonzero(bits), move |bits| nonzero(bits & (bits - 1)))
        .map(|bits| bits.trailing_zeros() as usize)
}

/// One group of keys, as the costs of their symbols.
struct Group<S: Simd> {
    simd: S,
    /// For each of [`Patterns::swaps`], and each position.
    swaps: Vec<u8x64<S>>,
    /// For each position.
    extras: Vec<u8x64<S>>,
    cells: Vec<u8x64<S>>,
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    fn load(&mut self, patterns: &Patterns, symbols: &[Lanes]) {
        let (simd, length) = (self.simd, symbols.len());
        let zero = u8x64::splat(simd, 0);
        self.swaps.resize(patterns.swaps.len() * length, zero);
        self.extras.resize(length, zero);
        self.cells.resize(length, zero);
        let rows = self.swaps.chunks_mut(length.max(1)).zip(&patterns.swaps);
        for (row, table) in rows.chain([(&mut self.extras[..], &patterns.extras)]) {
            let table = u8x64::from_slice(simd, table);
            for (costs, codes) in row.iter_mut().zip(symbols) {
                *costs = table.swizzle_dyn(u8x64::from_slice(simd, codes));
            }
        }
    }

    /// Reports the cost of editing the keys into each prefix of `pattern`, from the empty one, or
    /// with `IS_PART` into any part that ends there. This is [`Costs::between`], in lanes.
    #[inline(always)]
    fn edit<const IS_PART: bool>(
        &mut self,
        pattern: &[(usize, u8)],
        mut report: impl FnMut(usize, u8x64<S>),
    ) {
        let (length, mut to_nothing) = (self.extras.len(), u8x64::splat(self.simd, 0));
        let mut left = to_nothing;
        for (cell, &extra) in self.cells.iter_mut().zip(&self.extras) {
            left = left.saturating_add(extra);
            *cell = left;
        }
        report(0, left);
        for (done, &(symbol, skip)) in pattern.iter().enumerate() {
            let (skip, mut diagonal) = (u8x64::splat(self.simd, skip), to_nothing);
            if !IS_PART {
                to_nothing = to_nothing.saturating_add(skip);
            }
            left = to_nothing;
            let swaps = &self.swaps[symbol * length..][..length];
            for ((cell, &swap), &extra) in self.cells.iter_mut().zip(swaps).zip(&self.extras) {
                left = diagonal
                    .saturating_add(swap)
                    .min(cell.saturating_add(skip))
                    .min(left.saturating_add(extra));
                diagonal = std::mem::replace(cell, left);
            }
            report(done + 1, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::english::LETTER_COSTS;

    #[test]
    fn lanes_find_what_plain_edit_distance_does() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut text = |lengths: std::ops::Range<usize>| -> Vec<u8> {
                (0..rng.usize(lengths)).map(|_| b"aechkst"[rng.usize(..7)]).collect()
            };
            let (stem, other) = (text(1..9), text(1..12));
            let patterns = [&stem[..], &[&stem[..], b"es"].concat(), &other];
            let keys: Vec<_> = (0..2000).map(|_| text(0..12)).collect();
            let keys: Vec<&[u8]> = keys.iter().map(Vec::as_slice).collect();
            let mut found =
                Patterns::new(patterns.to_vec(), &LETTER_COSTS).compare(&Columns::of(&keys), true);
            found.near.sort();
            found.pieces.sort();

            let is_near =
                |key| patterns.iter().any(|p| LETTER_COSTS.between(p, key) <= tolerance(p.len()).into());
            let piece = |(id, key): (u32, &&[u8])| {
                let cost = patterns.iter().map(|pattern| LETTER_COSTS.inside(key, pattern)).min()?;
                (!key.is_empty() && cost <= piece_tolerance(key.len()).into()).then_some((id, cost == 0))
            };
            let near: Vec<u32> = (0..).zip(&keys).filter(|(_, key)| is_near(key)).map(|(id, _)| id).collect();
            assert_eq!(found.near, near, "seed {seed}");
            assert_eq!(found.pieces, (0..).zip(&keys).filter_map(piece).collect::<Vec<_>>(), "seed {seed}");
        }
    }
}
