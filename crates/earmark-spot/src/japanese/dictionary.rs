//! Divides Japanese into words, with IPADIC.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use earmark_lattice::is_katakana;
use lindera_core::dictionary::Dictionary;
use lindera_core::viterbi::{Lattice, Mode, Penalty};
use lindera_core::word_entry::WordId;

use super::is_kanji;
use crate::morpheme::Morpheme;
use crate::pronounced::Marks;

/// The field of an entry that holds its reading.
const READING: usize = 7;
/// In tenths of a Zipf frequency: the least that a word in the dictionary is given.
pub(super) const RAREST: u8 = 25;
/// Compounds of four kanji or more come apart where they have words inside, so that 新聞 is in 朝日新聞.
const MODE: Mode = Mode::Decompose(Penalty {
    kanji_penalty_length_threshold: 3,
    kanji_penalty_length_penalty: 6000,
    other_penalty_length_threshold: 7,
    other_penalty_length_penalty: 1700,
});
/// In characters. A shorter word inside a longer one in katakana is there by chance.
const SHORTEST_LOAN: usize = 4;

static IPADIC: LazyLock<Dictionary> =
    LazyLock::new(|| lindera_ipadic::load_dictionary().expect("the built-in dictionary is whole"));
thread_local!(static PATHS: RefCell<Lattice> = RefCell::default());

/// The part of speech in four fields, the inflection in two, the base form, and the reading.
fn fields(word: WordId) -> Vec<&'static str> {
    let read = || {
        let start = u32::from_le_bytes(*IPADIC.words_idx_data.as_chunks().0.get(word.0 as usize)?);
        bincode::deserialize(IPADIC.words_data.get(start as usize..)?).ok()
    };
    read().unwrap_or_default()
}

/// Each entry for exactly `text`, with its cost. Rare words cost more.
fn entries(text: &str) -> impl Iterator<Item = (WordId, i16)> {
    IPADIC
        .dict
        .prefix(text)
        .filter(|(length, _)| *length == text.len())
        .map(|(_, it)| (it.word_id, it.word_cost))
}

/// The readings of `text`, commonest first. Those that only a name has are left out, unless it is only a name.
pub(super) fn readings(text: &str) -> Vec<&'static str> {
    let mut entries: Vec<_> = entries(text).map(|(word, cost)| (cost, fields(word))).collect();
    entries.sort();
    let is_name = |fields: &[&str]| fields.get(1) == Some(&"固有名詞");
    let wants_names = entries.first().is_some_and(|(_, fields)| is_name(fields));
    entries
        .iter()
        .filter(|(_, fields)| wants_names || !is_name(fields))
        .filter_map(|(_, it)| it.get(READING).copied())
        .collect()
}

pub(crate) fn divide(phrase: &str) -> Vec<Morpheme> {
    let starts = PATHS.with_borrow_mut(|paths| {
        let Dictionary { dict, char_definitions, unknown_dictionary, cost_matrix, .. } = &*IPADIC;
        paths.set_text(dict, &None, char_definitions, unknown_dictionary, phrase, &MODE);
        paths.calculate_path_costs(cost_matrix, &MODE);
        paths.tokens_offset()
    });
    let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([phrase.len()]);
    let mut words = Vec::<Morpheme>::new();
    for (&(start, id), end) in starts.iter().zip(ends) {
        let word = describe(phrase, start, end, id);
        let joint = joint_in(&phrase[start..end]).unwrap_or(0);
        let is_separator = matches!(&phrase[start..end], "," | "." | "，" | "．")
            && phrase[end..].starts_with(char::is_numeric);
        match words.last_mut().filter(|last| last.marks.contains(Marks::NUMBER)) {
            Some(number) if word.marks.contains(Marks::NUMBER) || is_separator => {
                (number.bytes.end, number.reading) = (end, String::new());
            }
            _ if word.marks.contains(Marks::UNKNOWN) => words.extend(divide_loan(phrase, start..end)),
            _ if joint > 0 => {
                words.extend(
                    [start..start + joint, start + joint..end].map(|bytes| describe_alone(phrase, bytes)),
                );
            }
            _ => words.push(word),
        }
    }
    words
}

/// The dictionary takes any unknown run of katakana for one word, with its dots and with the words
/// that it knows at either end: ジョー・バイデン, ソフトバンクホークス.
fn divide_loan(phrase: &str, bytes: Range<usize>) -> Vec<Morpheme> {
    let text = &phrase[bytes.clone()];
    let is_word = |text: &str| text.chars().count() >= SHORTEST_LOAN && entries(text).next().is_some();
    let may_part = |&at: &usize| {
        let (before, after) = text.split_at(at);
        let starts_syllable = !after.starts_with(|first| "ァィゥェォャュョッンー".contains(first));
        let are_long = before.chars().count() > 2 && after.chars().count() > 2;
        before.ends_with(['・', '＝'])
            || (!text.contains('・') && starts_syllable && are_long && (is_word(before) || is_word(after)))
    };
    match text
        .char_indices()
        .skip(1)
        .map(|(at, _)| at)
        .find(may_part)
        .filter(|_| entries(text).next().is_none())
    {
        Some(at) => [bytes.start..bytes.start + at, bytes.start + at..bytes.end]
            .into_iter()
            .flat_map(|part| divide_loan(phrase, part))
            .collect(),
        None => vec![describe_alone(phrase, bytes)],
    }
}

/// Where one word of the dictionary is plainly two: トヨタ|自動車, 東京|タワー, 時|半.
fn joint_in(word: &str) -> Option<usize> {
    let is_loan = |part: &str| part.chars().count() > 2 && part.chars().all(is_katakana);
    let is_joint = |&at: &usize| {
        let (front, back) = word.split_at(at);
        (is_loan(front) && back.starts_with(is_kanji))
            || (front.ends_with(is_kanji) && is_loan(back))
            || word == "時半"
    };
    word.char_indices().skip(1).map(|(at, _)| at).find(is_joint)
}

/// A part of a word, as its commonest entry has it.
fn describe_alone(phrase: &str, bytes: Range<usize>) -> Morpheme {
    let entry = entries(&phrase[bytes.clone()]).min_by_key(|&(_, cost)| cost);
    describe(phrase, bytes.start, bytes.end, entry.map(|(word, _)| word).unwrap_or_default())
}

fn describe(phrase: &str, start: usize, end: usize, id: WordId) -> Morpheme {
    let (text, fields) = (&phrase[start..end], fields(id));
    let cost = entries(text).find(|&(word, _)| word == id).map_or(0, |(_, cost)| cost);
    let is_scrap = text.chars().count() == 1
        && (phrase[..start].ends_with(is_kanji) || phrase[end..].starts_with(is_kanji));
    let (marks, zipf) = match fields[..] {
        _ if text.chars().all(char::is_numeric) => (Marks::NUMBER, 50),
        [_, "数", ..] => (Marks::NUMBER, 50),
        ["助詞" | "助動詞", ..] => (Marks::GRAMMAR, 60),
        [_, "固有名詞", ..] => (Marks::NAME, if cost < 7500 { 35 } else { RAREST }),
        [] => (Marks::UNKNOWN, 0),
        [part, ..] => (
            if part == "名詞" { Marks::empty() } else { Marks::NOT_NOUN },
            if is_scrap { 15 } else { (70 - cost / 200).clamp(RAREST.into(), 50) as u8 },
        ),
    };
    let reading =
        fields.get(READING).filter(|_| text.contains(is_kanji)).copied().unwrap_or_default().to_owned();
    Morpheme { bytes: start..end, reading, marks, zipf }
}
