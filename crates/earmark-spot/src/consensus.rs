//! The spellings that stand for a keyword which was taught by voice, from what the recogniser made of its examples.

use std::collections::BTreeMap;

use crate::{Keyword, Tongue};

/// A word of no more phonemes than this, at the edge of a longer reading, is a scrap of a neighbour.
const SCRAP: usize = 2;
/// In errors for each phoneme: the furthest that another spelling may be from the main one, and that an example may.
const VARIANT: f32 = 0.35;
const UNLIKE: f32 = 0.5;
/// As a Zipf frequency. A commoner word would be found wherever it is said, so it needs this share of the readings.
const COMMON: (f32, f32) = (2.5, 0.3);
/// What an example's mean distance counts for beside its least, and what a phoneme of length is worth.
const USUAL: f32 = 0.3;
const LENGTH: f32 = 0.01;
const MOST_SPELLINGS: usize = 6;
const MOST_CANDIDATES: usize = 60;

/// What the examples of one keyword come to.
#[derive(Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Consensus {
    /// To be searched for, best first. There are none if nothing was heard.
    pub spellings: Vec<String>,
    /// For each example, whether it was heard as something else.
    pub is_unlike: Vec<bool>,
}

#[derive(Clone)]
struct Reading {
    text: String,
    sound: Vec<u8>,
    /// That of its rarest word.
    zipf: f32,
}

/// `text`, and that without its first word, its last, or both. A clip may take in a neighbour.
fn trimmings(tongue: Tongue, text: &str) -> Vec<Reading> {
    let word = |text: &str| {
        let lexemes = tongue.lexemes(text);
        let text = text.trim_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
        Reading {
            sound: tongue.phonemes(&text),
            zipf: lexemes.iter().map(|it| it.zipf).fold(9.0, f32::min),
            text,
        }
    };
    let words: Vec<_> = text.split_whitespace().map(word).filter(|word| !word.sound.is_empty()).collect();
    let has_body = words.iter().any(|word| word.sound.len() > 2 * SCRAP);
    let is_scrap =
        |word: Option<&Reading>| usize::from(has_body && word.is_some_and(|word| word.sound.len() <= SCRAP));
    let words = &words[is_scrap(words.first())..words.len() - is_scrap(words.last())];
    let joined = |words: &[Reading]| Reading {
        text: words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "),
        sound: words.iter().flat_map(|word| word.sound.clone()).collect(),
        zipf: words.iter().map(|word| word.zipf).fold(9.0, f32::min),
    };
    let (whole, parts) = (joined(words).sound.len(), [(0, 0), (1, 0), (0, 1), (1, 1)]);
    let parts = parts
        .into_iter()
        .filter_map(|(front, back)| words.get(front..words.len().checked_sub(back)?))
        .map(joined);
    parts.filter(|part| 3 * part.sound.len() >= 2 * whole && Keyword::new(&part.text, &[]).is_ok()).collect()
}

impl Consensus {
    /// From the ways in which each of some `examples` was heard, in one `tongue`. The first `settled` have
    /// the casting vote: the main spelling is near one of theirs.
    pub fn of(tongue: Tongue, examples: &[&[String]], settled: usize) -> Self {
        let heard = |texts: &&[String]| {
            texts.iter().map(|text| trimmings(tongue, text)).filter(|it| !it.is_empty()).collect()
        };
        let examples: Vec<Vec<Vec<Reading>>> = examples.iter().map(heard).collect();
        let apart = |a: &Reading, b: &Reading| {
            tongue.phoneme_errors(&a.sound, &b.sound) / a.sound.len().max(b.sound.len()) as f32
        };
        let nearest = |ways: &[Reading], to: &Reading| {
            let each = ways.iter().map(|way| (apart(way, to), way.clone()));
            each.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a way")
        };
        let all = || examples.iter().flatten();
        let candidates = most_first(all().flatten().cloned());
        // The one that each example comes nearest to at its best; then at its usual; and then the longest.
        let cost = |it: &Reading| {
            let of_example = |readings: &Vec<Vec<Reading>>| {
                let each = || readings.iter().map(|ways| nearest(ways, it).0.min(UNLIKE));
                each().fold(UNLIKE, f32::min) + USUAL * each().sum::<f32>() / readings.len().max(1) as f32
            };
            examples.iter().map(of_example).sum::<f32>() - LENGTH * it.sound.len() as f32
        };
        let firsts: Vec<_> = examples.iter().take(settled).flatten().collect();
        let is_true_to_them = |(it, _): &&(Reading, usize)| {
            firsts.is_empty() || firsts.iter().any(|ways| nearest(ways, it).0 <= UNLIKE)
        };
        let costs =
            candidates.iter().filter(is_true_to_them).take(MOST_CANDIDATES).map(|(it, _)| (cost(it), it));
        let Some((_, main)) = costs.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Self { spellings: Vec::new(), is_unlike: vec![true; examples.len()] };
        };
        let is_unlike =
            |readings: &Vec<Vec<Reading>>| readings.iter().all(|ways| nearest(ways, main).0 > UNLIKE);
        let is_wanted = |(it, count): &(Reading, usize)| {
            let is_near = apart(it, main) <= VARIANT;
            it.text != main.text
                && is_near
                && (it.zipf < COMMON.0 || *count as f32 >= COMMON.1 * all().count() as f32)
        };
        let others = most_first(all().map(|ways| nearest(ways, main).1))
            .into_iter()
            .filter(is_wanted)
            .map(|(it, _)| it.text);
        Self {
            spellings: [main.text.clone()].into_iter().chain(others).take(MOST_SPELLINGS).collect(),
            is_unlike: examples.iter().map(is_unlike).collect(),
        }
    }
}

/// Each distinct reading, and how often it comes.
fn most_first(readings: impl Iterator<Item = Reading>) -> Vec<(Reading, usize)> {
    let mut counts = BTreeMap::new();
    readings.for_each(|reading| counts.entry(reading.text.clone()).or_insert((reading, 0)).1 += 1);
    let mut counts: Vec<_> = counts.into_values().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_come_to_their_shared_spellings() {
        let cases = [
            // (each example's readings, spellings, which are unlike)
            ("the vaccine", "vaccine", "."),
            ("new president|president|president says", "president", "..."),
            ("health care|health care|health care", "health care", "..."),
            ("zelensky,zalensky|zelensky|banana|", "zelensky,zalensky", "..xx"),
            ("ukraine|inflation|inflation", "ukraine", ".xx"),
            ("country|country|country|contrary|country", "country", "....."),
        ];
        for (heard, spellings, unlike) in cases {
            let examples: Vec<Vec<_>> =
                heard.split('|').map(|it| it.split(',').map(String::from).collect()).collect();
            let found =
                Consensus::of(Tongue::English, &Vec::from_iter(examples.iter().map(Vec::as_slice)), 1);
            let marks: String = found.is_unlike.iter().map(|&it| if it { 'x' } else { '.' }).collect();
            assert_eq!((&*found.spellings.join(","), &*marks), (spellings, unlike), "{heard}");
        }
    }
}
