//! The few nouns, and runs of nouns, that set a story apart.

use std::collections::BTreeMap;

use earmark_spot::{Lexeme, Tongue};

use crate::pieces::Piece;

const MOST_KEYWORDS: usize = 6;
const LONGEST_RUN: usize = 3;
/// As a Zipf frequency. A rarer word may have been misheard, so it counts for no more.
const RAREST: f32 = 3.5;
/// Talk of any subject has these far oftener than their frequencies say.
const FILLERS: &str = "cent dollar month people percent week year 今日 今回 昨日 午前 午後 自分 \
    경우 그것 기자 때문 사람 어제 여러분 오늘 우리 이것 이번 저희 적인 정도 정말 지금 지난 진짜";
/// A run of nouns that recurs scores this share of what its nouns would. One that does not scores little more than one of them.
const RUN_SHARE: f32 = 0.8;

/// Nouns that are written in hiragana alone are nearly all grammar.
fn is_telling(word: &Lexeme) -> bool {
    word.is_noun
        && FILLERS.split(' ').all(|filler| filler != word.text)
        && !word.text.chars().all(|it| ('ぁ'..='ゖ').contains(&it))
}

/// Best first: by how often each is said, times the logarithm of how much oftener that is than usual.
pub(crate) fn keywords(pieces: &[Piece]) -> Vec<String> {
    let sentences: Vec<_> =
        pieces.iter().map(|piece| Tongue::of(&piece.language).lexemes(&piece.text)).collect();
    let length = sentences.iter().map(Vec::len).sum::<usize>() as f32;
    let mut runs = BTreeMap::<String, (&[Lexeme], f32)>::new();
    for run in sentences.iter().flat_map(|words| (1..=LONGEST_RUN).flat_map(|length| words.windows(length))) {
        if run.iter().all(is_telling) {
            let spaced = run.iter().flat_map(|word| [if word.is_joined { "" } else { " " }, &word.text]);
            runs.entry(spaced.skip(1).collect()).or_insert((run, 0.0)).1 += 1.0;
        }
    }
    // Nouns that meet once may have met by chance, unless they are written as one.
    let is_a_unit = |run: &[Lexeme], count: f32| count > 1.0 || run[1..].iter().all(|word| word.is_joined);
    let mut scored: Vec<_> = (runs.into_iter())
        .filter(|(text, (run, count))| text.chars().count() > 1 && is_a_unit(run, *count))
        .map(|(text, (run, count))| {
            let usual = |word: &Lexeme| length * 10f32.powf(word.zipf.max(RAREST) - 9.0);
            // One character is a prefix or a suffix, however rare it is alone.
            let surprise =
                |word: &Lexeme| if word.text.chars().count() > 1 { (count / usual(word)).ln() } else { 2.0 };
            let share = if run.len() > 1 && count > 1.0 { RUN_SHARE } else { (run.len() as f32).powf(-0.8) };
            ((count - 0.5) * share * run.iter().map(surprise).sum::<f32>(), text, run)
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut chosen, mut used) = (Vec::new(), Vec::new());
    for (score, text, run) in scored {
        if score > 0.0 && chosen.len() < MOST_KEYWORDS && run.iter().all(|word| !used.contains(&&word.text)) {
            used.extend(run.iter().map(|word| &word.text));
            chosen.push(text);
        }
    }
    chosen
}
