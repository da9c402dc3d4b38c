//! Divides what Korean writes between spaces into nouns, particles and endings.
//!
//! It errs towards dividing, since a term may span any run of words but cannot end inside one.

use std::ops::Range;

use super::{NUMERALS, is_unit};
use crate::morpheme::{Morpheme, is_said};
use crate::pronounced::Marks;
use crate::table;

/// Sorted lines of a word and its marks, which `tools/build_korean_words.py` describes.
const WORDS: &str = include_str!("../../data/ko-words.tsv");
/// In syllables.
const LONGEST_WORD: usize = 8;
/// The bytes of a syllable.
const SYLLABLE: usize = 3;
/// What follows a noun, whatever else the dictionary could make of the whole: particles that come
/// last, and those that may have more after them.
const LAST_PARTICLES: &str = "은 는 이 가 을 를 의 도 나 요 야 이다 입니다 이지 이고 라는 이라는 이란 이며";
const PARTICLES: &str = "에 만 과 와 로 께 랑 으로 에서 에게 부터 까지 보다 처럼 마저 조차 이나 이랑 하고 라고 이라고 로서 로써 들 님 씨 측";
/// The first syllables of what makes another word of a noun.
const SUFFIXES: &str = "적성화상장하한할했합해되된될됐됩돼인일였";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Noun,
    /// A verb, an adverb or the like.
    Other,
    Suffix,
    /// A particle or an ending.
    Tail,
}

const KINDS: [Kind; 4] = [Kind::Noun, Kind::Other, Kind::Suffix, Kind::Tail];

#[derive(Clone, Copy)]
struct Choice {
    cost: usize,
    /// In syllables.
    start: usize,
    previous: Option<Kind>,
    entry: &'static str,
}

pub(crate) fn divide(phrase: &str) -> Vec<Morpheme> {
    let (mut words, mut start) = (Vec::new(), 0);
    while let Some(first) = phrase[start..].chars().next() {
        let rest = &phrase[start..];
        let run = |belongs: &dyn Fn(usize, char) -> bool| {
            start
                ..rest
                    .char_indices()
                    .find(|&(at, it)| at > 0 && !belongs(at, it))
                    .map_or(phrase.len(), |(at, _)| start + at)
        };
        let is_in_number = |at: usize, it: char| {
            it.is_numeric()
                || NUMERALS.myriads.contains(&it)
                // 19백신 is a vaccine, not 1,900.
                || (NUMERALS.tens.contains(&it) && rest[..at].chars().rev().take_while(|it| it.is_numeric()).count() == 1)
                || (".,".contains(it) && rest[at + 1..].starts_with(char::is_numeric))
        };
        let (bytes, marks, zipf) = match first {
            _ if is_hangul(first) => (run(&|_, it| is_hangul(it)), Marks::empty(), 0),
            _ if first.is_numeric() => (run(&is_in_number), Marks::NUMBER, 50),
            _ if first.is_alphabetic() => {
                (run(&|_, it| is_said(it) && !is_hangul(it) && !it.is_numeric()), Marks::UNKNOWN, 0)
            }
            _ => (start..start + first.len_utf8(), Marks::empty(), 50),
        };
        start = bytes.end;
        match is_hangul(first) {
            true => {
                words.extend(divide_hangul(phrase, bytes.clone(), phrase[..bytes.start].contains(is_said)))
            }
            false => words.push(Morpheme::new(bytes, marks, zipf)),
        }
    }
    words
}

pub(crate) fn is_hangul(character: char) -> bool {
    ('가'..='힣').contains(&character)
}

fn divide_hangul(phrase: &str, bytes: Range<usize>, follows_word: bool) -> Vec<Morpheme> {
    let (text, mut words) = (&phrase[bytes.clone()], Vec::new());
    let reading = cheapest_reading(text, follows_word);
    let noun_starts: Vec<_> = reading
        .iter()
        .filter(|(_, kind, _)| matches!(kind, Kind::Noun | Kind::Other))
        .map(|word| word.0.start)
        .collect();
    let entry_of = |syllables: Range<usize>| {
        table::find(WORDS, &text[syllables.start * SYLLABLE..syllables.end * SYLLABLE])
    };
    let ends_noun = |at: usize| {
        let mut starts = noun_starts.iter().filter(|&&start| start + 1 < at && at - start <= LONGEST_WORD);
        starts.any(|&start| entry_of(start..at).is_some_and(|entry| entry.contains(['n', 'p'])))
    };
    for (syllables, kind, entry) in reading {
        let marks = match kind {
            Kind::Suffix | Kind::Tail => Marks::GRAMMAR,
            Kind::Other => Marks::NOT_NOUN,
            _ if entry.is_empty() => Marks::UNKNOWN,
            _ if entry.starts_with('p') => Marks::NAME,
            _ => Marks::empty(),
        };
        let zipf = match entry.matches('+').count() {
            _ if entry.is_empty() => 0,
            _ if kind == Kind::Noun && syllables.len() == 1 => 15,
            uses => [25, 40, 50][uses],
        };
        // One syllable before a joint is a prefix: 소리 is not in 목소리.
        let joints = entry
            .chars()
            .filter_map(|mark| mark.to_digit(10))
            .filter(|&joint| joint > 1 && kind == Kind::Noun);
        let is_joint = |at: usize| joints.clone().any(|joint| syllables.start + joint as usize == at);
        // Whatever the cheapest reading, a noun may end before a particle, and may begin a verb: 말씀드리다.
        let may_end_noun = |at: usize| {
            let rest = &text[at * SYLLABLE..];
            ((at > 1 || rest.len() > 2 * SYLLABLE || is_unit(&text[..SYLLABLE])) && are_particles(rest, 3))
                || ((kind == Kind::Other || starts_grammar(rest)) && ends_noun(at))
        };
        let cuts = (syllables.start + 1..syllables.end).filter(|&at| is_joint(at) || may_end_noun(at));
        let mut start = syllables.start;
        for end in cuts.chain([syllables.end]) {
            words.push(Morpheme::new(
                bytes.start + start * SYLLABLE..bytes.start + end * SYLLABLE,
                marks,
                zipf,
            ));
            start = end;
        }
    }
    words
}

/// Whether `text` is at most `count` particles.
fn are_particles(text: &str, count: usize) -> bool {
    let mut rests = PARTICLES.split(' ').filter_map(|first| text.strip_prefix(first));
    text.is_empty()
        || LAST_PARTICLES.split(' ').any(|last| last == text)
        || (count > 0 && rests.any(|rest| are_particles(rest, count - 1)))
}

fn starts_grammar(text: &str) -> bool {
    text.starts_with(|first| SUFFIXES.contains(first)) || are_particles(text, 3)
}

/// The syllables, kind and entry of each word. Few and common words, in a grammatical order, are cheapest.
fn cheapest_reading(text: &str, follows_word: bool) -> Vec<(Range<usize>, Kind, &'static str)> {
    let count = text.len() / SYLLABLE;
    // For each syllable, and each kind of word that ends before it.
    let mut best = vec![[None::<Choice>; KINDS.len()]; count + 1];
    for (start, end) in (0..count)
        .flat_map(|start| (start + 1..=count.min(start + LONGEST_WORD)).map(move |end| (start, end)))
    {
        let entry = table::find(WORDS, &text[start * SYLLABLE..end * SYLLABLE]).unwrap_or_default();
        let before: Vec<_> = match start {
            0 => vec![(follows_word.then_some(Kind::Noun), 0)],
            _ => KINDS
                .into_iter()
                .zip(best[start])
                .filter_map(|(kind, it)| Some((Some(kind), it?.cost)))
                .collect(),
        };
        for (kind, (previous, so_far)) in
            KINDS.into_iter().flat_map(|kind| before.iter().map(move |&it| (kind, it)))
        {
            let known = &mut best[end][kind as usize];
            if let Some(cost) = cost(kind, previous, entry, end - start).map(|cost| so_far + cost)
                && known.is_none_or(|known| cost < known.cost)
            {
                *known = Some(Choice { cost, start, previous, entry });
            }
        }
    }
    let last = KINDS.into_iter().filter(|&kind| best[count][kind as usize].is_some());
    let (mut kind, mut end, mut words) =
        (last.min_by_key(|&kind| best[count][kind as usize].map(|it| it.cost)), count, Vec::new());
    while let Some((its, Choice { start, previous, entry, .. })) =
        kind.and_then(|kind| Some((kind, best[end][kind as usize]?)))
    {
        words.push((start..end, its, entry));
        (kind, end) = (previous, start);
    }
    words.reverse();
    words
}

fn cost(kind: Kind, previous: Option<Kind>, entry: &str, length: usize) -> Option<usize> {
    let (uses, is_short) = (entry.matches('+').count(), usize::from(length == 1));
    let after_grammar = if matches!(previous, Some(Kind::Tail | Kind::Other)) { 7 } else { 0 };
    match kind {
        Kind::Noun if entry.is_empty() => Some(9 + 6 * length + after_grammar),
        Kind::Noun if entry.contains(['n', 'p']) => Some(11 - 2 * uses + 4 * is_short + after_grammar),
        Kind::Other if entry.contains('w') => {
            Some(11 - 2 * uses + 2 * is_short + if previous.is_some() { 4 } else { 0 })
        }
        Kind::Suffix if entry.contains('s') && matches!(previous, Some(Kind::Noun | Kind::Suffix)) => {
            Some(7 - uses)
        }
        Kind::Tail if entry.contains(['j', 'e']) && previous.is_some() => Some(7 - uses),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_part_from_each_other_and_from_their_particles() {
        for expected in [
            "대통령/께서/는",
            "말씀/드렸",
            "인공/지능/기술/을",
            "목소리/가",
            "고양이/에게",
            "2만3천/명/이",
            "KBS/가",
        ] {
            let phrase = expected.replace('/', "");
            let words: Vec<_> = divide(&phrase).into_iter().map(|word| &phrase[word.bytes]).collect();
            assert_eq!(words.join("/"), expected);
        }
    }
}
