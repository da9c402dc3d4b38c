//! Compares a few of a term's keys with very many heard ones, which take a vector lane each.

use std::borrow::Cow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::Tongue;
use crate::gate::{Inside, KeyKind, lengths_agree, piece_tolerance, tolerance};

const LANES: usize = 64;
type Lanes = [u8; LANES];
const TONGUE_SHIFT: u32 = 24;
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

/// Keys in groups of up to [`LANES`] of one tongue and length.
pub(super) struct Columns<'a> {
    /// For each group, its length, with its tongue from [`TONGUE_SHIFT`] up.
    pub lengths: Cow<'a, [u32]>,
    /// For each group and lane, which key it is.
    pub ids: Cow<'a, [u32]>,
    /// For each group, position and lane, the symbol's [`code`].
    pub symbols: Cow<'a, [u8]>,
}

impl Columns<'_> {
    /// A key's id is its place in `keys`.
    pub fn of(keys: &[(Tongue, &[u8])]) -> Self {
        let key = |id: &u32| keys[*id as usize].1;
        let kind = |id: &u32| (keys[*id as usize].0 as u32) << TONGUE_SHIFT | key(id).len() as u32;
        let mut order: Vec<u32> = (0..keys.len() as u32).collect();
        order.sort_by_key(kind);
        let (mut lengths, mut ids, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        for group in order.chunk_by(|a, b| kind(a) == kind(b)).flat_map(|ids| ids.chunks(LANES)) {
            let (length, first) = (key(&group[0]).len(), symbols.len());
            lengths.push(kind(&group[0]));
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
    /// Those within [`piece_tolerance`] of a part of one, and how.
    pub pieces: Vec<(u32, Inside)>,
}

/// The keys of one kind that a term's forms have.
pub(super) struct Patterns {
    kind: KeyKind,
    tongue: Tongue,
    /// For each distinct symbol of the patterns, the cost of hearing each code for it.
    swaps: Vec<Lanes>,
    /// The cost of hearing each code for nothing.
    extras: Lanes,
    patterns: Vec<Pattern>,
}

/// A key, as places in [`Patterns::swaps`] and costs of going unheard; and the lengths at which it
/// or a shorter key ends. A term's forms mostly differ only in their endings.
type Pattern = (Vec<(usize, u8)>, Vec<usize>);

impl Patterns {
    pub fn new(mut keys: Vec<&[u8]>, kind: KeyKind, tongue: Tongue) -> Self {
        let (costs, mut alphabet) = (kind.costs(tongue), keys.concat());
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
            kind,
            tongue,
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
        for (&length, ids) in columns.lengths.iter().zip(columns.ids.chunks(LANES)) {
            let (tongue, length) = (length >> TONGUE_SHIFT, length as usize % (1 << TONGUE_SHIFT));
            let symbols = rest.split_off(..length).unwrap_or_default();
            let may_be_near = |ends: &[usize]| ends.iter().any(|&end| lengths_agree(end, length));
            let may_be_piece = |pattern: &[_]| wants_pieces && (1..=pattern.len()).contains(&length);
            if tongue != self.tongue as u32
                || !self.patterns.iter().any(|(pattern, ends)| may_be_near(ends) || may_be_piece(pattern))
            {
                continue;
            }
            group.load(self, symbols);
            let (mut near, mut pieces) = (0, 0);
            let [mut any, mut start, mut end] = [u8x64::splat(simd, u8::MAX); 3];
            for (pattern, ends) in &self.patterns {
                if may_be_piece(pattern) {
                    group.edit::<true>(
                        pattern,
                        #[inline(always)]
                        |done, costs| {
                            any = any.min(costs);
                            if done >= ends[0] && ends.contains(&done) {
                                end = end.min(costs);
                            }
                        },
                    );
                    pieces = any.simd_le(piece_tolerance(length)).to_bitmask();
                }
                if may_be_near(ends) || pieces != 0 {
                    group.edit::<false>(
                        pattern,
                        #[inline(always)]
                        |done, costs| {
                            start = start.min(costs);
                            if done >= ends[0] && ends.contains(&done) && lengths_agree(done, length) {
                                near |= costs.simd_le(tolerance(done)).to_bitmask();
                            }
                        },
                    );
                }
            }
            let each_key = |lanes: u64| set_bits(lanes).filter(|&lane| ids[lane] != NO_KEY);
            let inside = |lane| {
                Inside::from_costs(self.kind, length, [any, start, end].map(|costs| u32::from(costs[lane])))
            };
            found.near.extend(each_key(near).map(|lane| ids[lane]));
            found.pieces.extend(each_key(pieces).map(|lane| (ids[lane], inside(lane))));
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
    /// with `IS_PART` into any part that ends there. This is `Costs::edit`, in lanes.
    #[inline(always)]
    fn edit<const IS_PART: bool>(&mut self, pattern: &[(usize, u8)], report: impl FnMut(usize, u8x64<S>)) {
        let Self { simd, swaps, extras, cells } = self;
        let zero = u8x64::splat(*simd, 0);
        // With a length that is known, the cells stay in registers.
        macro_rules! unrolled {
            ($($length:literal)*) => {
                match extras.len() {
                    $($length => edit::<S, IS_PART>(*simd, pattern, swaps, &extras[..$length], &mut [zero; $length], report),)*
                    _ => edit::<S, IS_PART>(*simd, pattern, swaps, extras, cells, report),
                }
            };
        }
        unrolled!(4 5 6 7 8 9 10 11 12)
    }
}

#[inline(always)]
fn edit<S: Simd, const IS_PART: bool>(
    simd: S,
    pattern: &[(usize, u8)],
    swaps: &[u8x64<S>],
    extras: &[u8x64<S>],
    cells: &mut [u8x64<S>],
    mut report: impl FnMut(usize, u8x64<S>),
) {
    let (length, mut to_nothing) = (cells.len(), u8x64::splat(simd, 0));
    let mut left = to_nothing;
    for at in 0..length {
        left = left.saturating_add(extras[at]);
        cells[at] = left;
    }
    report(0, left);
    for (done, &(symbol, skip)) in pattern.iter().enumerate() {
        let (skip, mut diagonal) = (u8x64::splat(simd, skip), to_nothing);
        if !IS_PART {
            to_nothing = to_nothing.saturating_add(skip);
        }
        left = to_nothing;
        let swaps = &swaps[symbol * length..][..length];
        for at in 0..length {
            left = diagonal
                .saturating_add(swaps[at])
                .min(cells[at].saturating_add(skip))
                .min(left.saturating_add(extras[at]));
            diagonal = std::mem::replace(&mut cells[at], left);
        }
        report(done + 1, left);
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
            let columns = Columns::of(&keys.iter().map(|&key| (Tongue::English, key)).collect::<Vec<_>>());
            let mut found =
                Patterns::new(patterns.to_vec(), KeyKind::Spelling, Tongue::English).compare(&columns, true);
            found.near.sort();

            let is_near = |key: &[u8]| {
                let is_near =
                    |pattern: &&[u8]| LETTER_COSTS.between(pattern, key) <= tolerance(pattern.len()).into();
                patterns.iter().filter(|pattern| lengths_agree(pattern.len(), key.len())).any(is_near)
            };
            let near: Vec<u32> = (0..).zip(&keys).filter(|(_, key)| is_near(key)).map(|(id, _)| id).collect();
            assert_eq!(found.near, near, "seed {seed}");

            let found =
                Patterns::new(vec![&other], KeyKind::Spelling, Tongue::English).compare(&columns, true);
            for (id, key) in (0..).zip(&keys).filter(|(_, key)| (1..=other.len()).contains(&key.len())) {
                let expected =
                    Inside::from_costs(KeyKind::Spelling, key.len(), LETTER_COSTS.inside(key, &other));
                let piece = found.pieces.iter().find(|piece| piece.0 == id);
                assert_eq!(piece.map_or(Inside::default(), |piece| piece.1), expected, "seed {seed}");
            }
        }
    }
}
