//! Lattice evidence: how well a spelling fits a stretch of the lattice.

use std::collections::VecDeque;
use std::collections::vec_deque::Iter;
use std::ops::Range;
use std::sync::LazyLock;

use arrayvec::ArrayVec;
use earmark_lattice::{MOST_CHOICES, SLOT, Slot, Token, Vocabulary};
use smallvec::SmallVec;

use crate::Tongue;
use crate::distance::ERROR;
use crate::english::LETTER_COSTS;
use crate::fold::fold;
use crate::heard::Heard;
use crate::morpheme::{hiragana, is_said};

/// Slots on each side of a candidate's words in which a rival path may begin or end.
const MARGIN_SLOTS: usize = 3;

/// A slot, with its tokens as folded letters.
pub(crate) struct Step {
    options: ArrayVec<Alternative, MOST_CHOICES>,
    /// Of the best token.
    log_prob: f32,
    /// Its bytes, where words may share it.
    token: Letters,
}

impl Step {
    /// Whether one of its tokens could be the first of `key`.
    pub fn may_begin(&self, key: &[u8]) -> bool {
        self.options.iter().any(|option| !option.letters.is_empty() && key.starts_with(&option.letters))
    }
}

type Letters = SmallVec<u8, 16>;

struct Alternative {
    /// Set where the same token in the next slot would be this one going on.
    merges: Option<Token>,
    /// Lower-case letters, and a space for each word boundary.
    letters: Letters,
    /// Its log probability less that of the slot's best.
    log_odds: f32,
}

/// A recording's latest slots, as [`Step`]s. In English, a character that is split over tokens falls
/// in its last slot. Elsewhere most are split, and it is their bytes that are compared.
#[derive(Default)]
pub(crate) struct Steps {
    recent: VecDeque<Step>,
    /// How many slots came before those.
    earlier: usize,
    /// The bytes of a character that the best path has begun.
    unfinished: Vec<u8>,
}

impl Steps {
    pub fn push(&mut self, slot: &Slot, vocabulary: &Vocabulary, tongue: Tongue) {
        let before = std::mem::take(&mut self.unfinished);
        let options = slot.choices.iter().enumerate().map(|(rank, choice)| {
            let (token, mut letters) = (&vocabulary.tokens[choice.token as usize], Letters::new());
            if before.is_empty() && token.iter().all(|&byte| byte == b' ' || byte.is_ascii_lowercase()) {
                letters.extend(token);
            } else if tongue != Tongue::English {
                letters = bytes_of(token);
            } else {
                for chunk in [&before[..], token].concat().utf8_chunks() {
                    letters.extend(english_letters(chunk.valid()));
                    if rank == 0 {
                        self.unfinished = chunk.invalid().to_vec();
                    }
                }
            }
            let merges = vocabulary.merges_repeats().then_some(choice.token);
            Alternative { merges, letters, log_odds: choice.log_prob() - slot.best().log_prob() }
        });
        let token =
            if tongue == Tongue::English { &[][..] } else { &vocabulary.tokens[slot.best().token as usize] };
        self.recent.push_back(Step {
            options: ArrayVec::new(),
            log_prob: slot.best().log_prob(),
            token: token.into(),
        });
        self.recent.back_mut().expect("it was just added").options.extend(options);
    }

    /// Drops the steps that nothing from `extent` on can need.
    pub fn forget_before(&mut self, extent: usize) {
        let count =
            (extent / SLOT).saturating_sub(self.earlier).min(self.recent.len()).saturating_sub(MARGIN_SLOTS);
        self.earlier += self.recent.drain(..count).count();
    }

    /// The steps of `extent`, and those beside them that the neighbouring words do not use.
    pub fn around(
        &self,
        extent: &Range<usize>,
        previous: Option<&Heard>,
        next: Option<&Heard>,
    ) -> Iter<'_, Step> {
        let start = extent
            .start
            .saturating_sub(MARGIN_SLOTS * SLOT)
            .max(previous.map_or(0, |heard| heard.word.extent.end));
        let end =
            (extent.end + MARGIN_SLOTS * SLOT).min(next.map_or(usize::MAX, |heard| heard.word.extent.start));
        self.within(&(start..end))
    }

    pub fn within(&self, extent: &Range<usize>) -> Iter<'_, Step> {
        let index = |slot: usize| slot.saturating_sub(self.earlier).min(self.recent.len());
        self.recent.range(index(extent.start / SLOT)..index(extent.end.div_ceil(SLOT)))
    }

    /// `letters`, between what the neighbours of `extent` have of its first and last tokens.
    pub fn padded(&self, letters: &[u8], extent: &Range<usize>) -> Vec<u8> {
        let (first, last) = (self.within(extent).next(), self.within(extent).next_back());
        let before = first.and_then(|step| step.token.get(..extent.start % SLOT));
        let after = last
            .and_then(|step| step.token.get(extent.end % SLOT..))
            .filter(|_| !extent.end.is_multiple_of(SLOT));
        let [before, after] = [before, after].map(|bytes| bytes_of(bytes.unwrap_or_default()));
        [&before[..], letters, &after].concat()
    }
}

/// The bytes of a token's folded letters, with those of any part of a character as they are.
fn bytes_of(token: &[u8]) -> Letters {
    let mut letters = Letters::new();
    for chunk in token.utf8_chunks() {
        for letter in
            chunk.valid().chars().filter(|&it| is_said(it)).flat_map(char::to_lowercase).map(hiragana)
        {
            letters.extend(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
        letters.extend(chunk.invalid());
    }
    letters
}

/// Where the best path first leaves `key`: the probability of the rivals that keep to it, and of
/// the token that does not. Whisper's later steps assume the best token, so this is all that it says of `key`.
pub(crate) fn parting<'a>(mut key: &[u8], steps: impl Iterator<Item = &'a Step>) -> [f32; 2] {
    for step in steps {
        let keeps_to =
            |option: &Alternative| key.starts_with(&option.letters) || option.letters.starts_with(key);
        if !keeps_to(&step.options[0]) {
            let rivals = step.options.iter().filter(|option| !option.letters.is_empty() && keeps_to(option));
            return [rivals.map(|option| (step.log_prob + option.log_odds).exp()).sum(), step.log_prob.exp()];
        }
        key = key.get(step.options[0].letters.len()..).unwrap_or_default();
    }
    [0.0, 1.0]
}

fn english_letters(text: &str) -> Vec<u8> {
    let folded = if text.is_ascii() { text.to_owned() } else { fold(text) };
    folded.to_lowercase().replace('\'', "").replace(|c: char| !c.is_alphanumeric(), " ").into_bytes()
}

/// How a spelling fits some steps, as natural logs of probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    /// The best path of all, whatever it spells.
    pub best_path: f32,
    /// All the paths that spell the key, together.
    pub exact: f32,
    /// Those and the paths that misspell it, each discounted strictly, or leniently, for its errors.
    pub strict: f32,
    pub lenient: f32,
}

/// Nats for each spelling error. The three fits are computed side by side in one vector.
const PENALTIES: [f32; 4] = [f32::INFINITY, 6.0, 3.0, f32::INFINITY];
type Odds = [f32; 4];
/// Odds against the best path stop here, which keeps clear of slow subnormal numbers.
const NEGLIGIBLE: Odds = [1e-25; 4];

/// The discount for each cost that an edit can have.
static DISCOUNTS: LazyLock<Vec<Odds>> = LazyLock::new(|| {
    let discount = |cost: u8| {
        PENALTIES.map(|nats| if cost == 0 { 1.0 } else { (-nats * f32::from(cost) / f32::from(ERROR)).exp() })
    };
    (0..=ERROR).map(discount).collect()
});

fn each(a: Odds, b: Odds, combine: impl Fn(f32, f32) -> f32) -> Odds {
    std::array::from_fn(|lane| combine(a[lane], b[lane]))
}

fn times(a: Odds, b: Odds) -> Odds {
    each(a, b, |a, b| a * b)
}

fn greater(a: Odds, b: Odds) -> Odds {
    each(a, b, |a, b| if a > b { a } else { b })
}

/// Fits `key` to the whole of `steps`. Any tokenisation will do, and spaces are free unless the
/// key has some. Paths are summed, because a model unsure of *when* spreads one token over frames.
pub(crate) fn fit<'a>(key: &[u8], steps: impl Iterator<Item = &'a Step>) -> Fit {
    let (costs, discounts) = (&*LETTER_COSTS, &*DISCOUNTS);
    let (width, keeps_spaces) = (key.len() + 1, key.contains(&b' '));
    let skips: Vec<Odds> = key.iter().map(|&letter| discounts[usize::from(costs.skip(letter))]).collect();
    // `row[n]` is the odds that the path so far has spelt the key's first `n` letters.
    let append = |row: &mut [Odds], letter: u8| {
        let (extra, mut diagonal) = (discounts[usize::from(costs.skip(letter))], row[0]);
        let mut left = times(row[0], extra);
        row[0] = greater(left, NEGLIGIBLE);
        for ((cell, &wanted), &skip) in row[1..].iter_mut().zip(key).zip(&skips) {
            let swapped = times(diagonal, discounts[usize::from(costs.swap(letter, wanted))]);
            left = greater(greater(greater(swapped, times(*cell, extra)), NEGLIGIBLE), times(left, skip));
            diagonal = std::mem::replace(cell, left);
        }
    };

    // A row for each token that the last slot may have held.
    let mut rows = vec![[1.0; 4]];
    skips.iter().for_each(|&skip| rows.push(greater(times(rows[rows.len() - 1], skip), NEGLIGIBLE)));
    let (mut tokens, mut next_rows, mut best_path) = (vec![None], Vec::new(), 0.0);
    for step in steps {
        best_path += step.log_prob;
        next_rows.clear();
        next_rows.resize(step.options.len() * width, [0.0; 4]);
        for (option, row) in step.options.iter().zip(next_rows.chunks_exact_mut(width)) {
            let goes_on = tokens.iter().position(|token| token.is_some() && *token == option.merges);
            let odds = option.log_odds.exp();
            let add = |row: &mut [Odds], from: usize| {
                let terms = row.iter_mut().zip(&rows[from * width..]);
                terms.for_each(|(cell, other)| *cell = each(*cell, *other, |a, b| a + b * odds));
            };
            (0..tokens.len()).filter(|&from| Some(from) != goes_on).for_each(|from| add(row, from));
            option
                .letters
                .iter()
                .filter(|&&letter| keeps_spaces || letter != b' ')
                .for_each(|&letter| append(row, letter));
            goes_on.into_iter().for_each(|from| add(row, from));
        }
        std::mem::swap(&mut rows, &mut next_rows);
        tokens.clear();
        tokens.extend(step.options.iter().map(|option| option.merges));
    }
    let total = rows.chunks_exact(width).fold(NEGLIGIBLE, |sum, row| each(sum, row[key.len()], |a, b| a + b));
    let [exact, strict, lenient, _] = total.map(|odds| (odds.ln() + best_path).min(0.0));
    Fit { best_path, exact, strict, lenient }
}

#[cfg(test)]
mod tests {
    use super::*;
    use earmark_lattice::synthetic;

    #[test]
    fn a_fit_is_the_probability_of_the_paths_that_spell_the_key() {
        let cases = [
            // (key, lattice, exact probability, lenient probability)
            ("healthcare", "health care", 1.0, 1.0),
            ("beyonce", "Beyoncé,", 1.0, 1.0),
            ("beyonce", "Bey oncé", 1.0, 1.0),
            ("rain", "[t|:0.2]rain", 0.2, 0.2 + 0.8 * (-3f32).exp()),
            ("rain", "[r|:0.5][|r:0.5]ain", 0.5, 0.5 + 0.5 * (-3f32).exp()),
            ("raid", "rain", 0.0, (-3f32).exp()),
            (" u s", "u[s|-s:0.2]", 0.2, 0.2 + 0.8 * (-3f32).exp()),
        ];
        for (key, text, exact, lenient) in cases {
            for block in [synthetic::frames(text), synthetic::steps(text)] {
                let mut steps = Steps::default();
                block.slots.iter().for_each(|slot| steps.push(slot, &block.vocabulary, Tongue::English));
                let found = fit(key.as_bytes(), steps.recent.iter());
                let error = (found.exact.exp() - exact).abs() + (found.lenient.exp() - lenient).abs();
                assert!(error < 0.05, "{key:?} in {text:?}: {found:?}");
            }
        }
    }
}
