//! Weighted edit distance between strings of phones or letters.

use smallvec::SmallVec;

/// The cost of a plain error. Cheaper ones are mistakes that are easily made.
pub(crate) const ERROR: u8 = 10;

/// What each edit costs. A symbol is a byte.
pub(crate) struct Costs {
    swap: Vec<[u8; 256]>,
    skip: [u8; 256],
}

impl Costs {
    /// Every edit costs [`ERROR`], except swaps inside a group of `swaps` and skips of the symbols
    /// in `skips`. Later entries override earlier ones.
    pub fn new(swaps: &[(&str, u8)], skips: &[(&str, u8)]) -> Self {
        let mut costs = Self { swap: vec![[ERROR; 256]; 256], skip: [ERROR; 256] };
        for &(group, cost) in swaps {
            for (a, b) in group.bytes().flat_map(|a| group.bytes().map(move |b| (a, b))) {
                costs.swap[usize::from(a)][usize::from(b)] = cost;
            }
        }
        for (symbol, swaps) in costs.swap.iter_mut().enumerate() {
            swaps[symbol] = 0;
        }
        for &(symbols, cost) in skips {
            symbols.bytes().for_each(|symbol| costs.skip[usize::from(symbol)] = cost);
        }
        costs
    }

    pub fn swap(&self, a: u8, b: u8) -> u8 {
        self.swap[usize::from(a)][usize::from(b)]
    }

    /// The cost of a symbol that only one of the strings has.
    pub fn skip(&self, symbol: u8) -> u8 {
        self.skip[usize::from(symbol)]
    }

    /// The cheapest edit of `a` into `b`, in plain errors.
    pub fn distance(&self, a: &[u8], b: &[u8]) -> f32 {
        self.between(a, b) as f32 / f32::from(ERROR)
    }

    /// The cost of the cheapest edit of `a` into `b`.
    pub fn between(&self, a: &[u8], b: &[u8]) -> u32 {
        if a == b { 0 } else { self.edit::<false>(a, b).0 }
    }

    /// The costs of the cheapest edits of `piece` into any part of `whole`, into a start of it, and
    /// into an end of it.
    pub fn inside(&self, piece: &[u8], whole: &[u8]) -> [u32; 3] {
        let ((end, any), (_, start)) = (self.edit::<true>(piece, whole), self.edit::<false>(piece, whole));
        [any, start, end]
    }

    /// The cost of `a` against all of `b`, and against any start of it. With `IS_PART`, any of the
    /// front of `b` may be left out.
    fn edit<const IS_PART: bool>(&self, a: &[u8], b: &[u8]) -> (u32, u32) {
        let mut dropped = 0;
        let drop_next = |&symbol: &u8| {
            dropped += u32::from(self.skip(symbol));
            dropped
        };
        // The cost of matching `b` so far to each prefix of `a`, and to none of it.
        let (mut row, mut to_nothing): (SmallVec<u32, 32>, u32) = (a.iter().map(drop_next).collect(), 0);
        let (row, mut cost, mut least) = (&mut row[..], dropped, dropped);
        for &symbol in b {
            let (swaps, extra) = (&self.swap[usize::from(symbol)], u32::from(self.skip(symbol)));
            let mut diagonal = to_nothing;
            to_nothing += if IS_PART { 0 } else { extra };
            let mut left = to_nothing;
            for (cell, &wanted) in row.iter_mut().zip(a) {
                let swapped = diagonal + u32::from(swaps[usize::from(wanted)]);
                left = swapped.min(*cell + extra).min(left + u32::from(self.skip(wanted)));
                diagonal = std::mem::replace(cell, left);
            }
            (cost, least) = (left, least.min(left));
        }
        (cost, least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn easy_mistakes_cost_less() {
        let costs = Costs::new(&[("ck", 2)], &[("h", 4)]);
        let cases = [
            ("cat", "cat", 0.0),
            ("cat", "khat", 0.6),
            ("cat", "cab", 1.0),
            ("", "ab", 2.0),
            ("cart", "at", 2.0),
        ];
        for (a, b, expected) in cases {
            assert_eq!(costs.distance(a.as_bytes(), b.as_bytes()), expected, "{a} and {b}");
            assert_eq!(costs.distance(b.as_bytes(), a.as_bytes()), expected, "{b} and {a}");
        }
        let pieces = [&b"at"[..], b"sk", b"ther"].map(|piece| costs.inside(piece, b"scatter"));
        assert_eq!(pieces, [[0, 20, 20], [2, 2, 20], [4, 34, 4]]);
    }
}
