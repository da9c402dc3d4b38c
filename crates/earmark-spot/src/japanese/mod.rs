//! What is particular to Japanese: where its words are, and how they are read.

mod dictionary;
mod kana;

use crate::morpheme::{Morpheme, letters_of, spelt_out};
use crate::numerals::Numerals;
use crate::pronounced::Marks;
use crate::table;
pub(crate) use dictionary::divide;
pub(crate) use kana::{COSTS, phones, settled};

pub(crate) const NUMERALS: Numerals = Numerals {
    digits: ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'],
    tens: ['十', '百', '千'],
    myriads: ['万', '億', '兆'],
    point: '点',
    money: ["ドル", "円", "ウォン", "ユーロ", "ポンド"],
};
const LETTER_NAMES: &str = "えー びー しー でぃー いー えふ じー えいち あい じぇー けー える えむ えぬ おー ぴー きゅー \
    あーる えす てぃー ゆー ぶい だぶりゅー えっくす わい ぜっと";
/// Sorted lines of a kanji and its commonest reading in compounds. See `data/README.md`.
const KANJI: &str = include_str!("../../data/ja-kanji.tsv");

pub(crate) fn is_kanji(character: char) -> bool {
    matches!(character, '々' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// The letters and the phones of a word.
pub(crate) fn pronounce(text: &str, reading: &str, marks: Marks) -> (String, Vec<u8>) {
    // 万 by itself is a part of some other word.
    let number = (marks.contains(Marks::NUMBER) && !text.starts_with(NUMERALS.myriads))
        .then(|| NUMERALS.say(text))
        .flatten();
    let letters = number.clone().unwrap_or_else(|| letters_of(text).replace('%', "ぱーせんと"));
    let reading = match spelt_out(text, LETTER_NAMES) {
        Some(names) => names,
        // Latin letters say nothing of the sound, and in capitals they are like no kana.
        None if reading.is_empty() || number.is_some() => in_compounds(&letters).to_ascii_uppercase(),
        None => reading.to_owned(),
    };
    (letters, phones(&reading))
}

/// `text` with each kanji as it is most often read in compounds.
fn in_compounds(text: &str) -> String {
    let read = |character: char| match character {
        '一' => "いち".to_owned(),
        '八' => "はち".to_owned(),
        '万' => "まん".to_owned(),
        '四' => "よん".to_owned(),
        '七' => "なな".to_owned(),
        _ => table::find(KANJI, character.encode_utf8(&mut [0; 4])).map_or(character.into(), str::to_owned),
    };
    text.chars().map(read).collect()
}

/// A second reading for `word` of `phrase`. For a word that it does not know, the recogniser writes
/// any kanji of the right sound, which the dictionary takes for a name or reads one by one.
pub(crate) fn as_made_up(phrase: &str, word: &Morpheme) -> Option<String> {
    let letters = letters_of(&phrase[word.bytes.clone()]);
    let is_scrap = letters.chars().count() == 1 && word.marks.intersects(Marks::INSIDE | Marks::RUNS_ON);
    let is_doubtful = letters.chars().all(is_kanji)
        && (is_scrap || (word.marks.contains(Marks::NAME) && word.zipf <= dictionary::RAREST));
    is_doubtful
        .then(|| in_compounds(&letters))
        .filter(|other| !word.reading.is_empty() && *other != word.reading)
}

/// Adds to the `sounds` of a typed word the others that the dictionary has for it. A term has no
/// context to choose by.
pub(crate) fn add_other_readings(text: &str, sounds: &mut Vec<Vec<u8>>) {
    for sound in dictionary::readings(text).iter().map(|reading| phones(reading)) {
        if !sounds.contains(&sound) {
            sounds.push(sound);
        }
    }
}
