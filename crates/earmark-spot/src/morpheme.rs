//! The words inside a phrase, in languages that write several without a space.

use std::ops::Range;

use earmark_lattice::is_unspaced;
use unicode_normalization::char::is_combining_mark;

use crate::fold::fold;
use crate::numerals::CURRENCIES;
use crate::pronounced::Marks;

/// Longer words in capitals are not said letter by letter.
const LONGEST_INITIALISM: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Morpheme {
    /// Of its phrase.
    pub bytes: Range<usize>,
    /// In kana, where a Japanese dictionary gives one.
    pub reading: String,
    pub marks: Marks,
    /// Ten times its Zipf frequency, roughly.
    pub zipf: u8,
}

impl Morpheme {
    pub fn new(bytes: Range<usize>, marks: Marks, zipf: u8) -> Self {
        Self { bytes, reading: String::new(), marks, zipf }
    }
}

/// Whether `character` is said, and is not punctuation.
pub(crate) fn is_said(character: char) -> bool {
    character.is_alphanumeric()
        || is_combining_mark(character)
        || "%％＄￥￦".contains(character)
        || CURRENCIES.contains(&character)
}

/// What is compared of `text`: no punctuation, and one case, width and kind of kana.
pub(crate) fn letters_of(text: &str) -> String {
    fold(text)
        .chars()
        .filter(|&character| is_said(character))
        .flat_map(char::to_lowercase)
        .map(hiragana)
        .collect()
}

pub(crate) fn hiragana(character: char) -> char {
    match character {
        'ァ'..='ヶ' => char::from_u32(u32::from(character) - 0x60).unwrap_or(character),
        _ => character,
    }
}

/// `text` as the `names` of its letters, from A to Z between spaces, if it is initials such as "NHK".
pub(crate) fn spelt_out(text: &str, names: &str) -> Option<String> {
    let letters: String = fold(text).chars().filter(|&character| is_said(character)).collect();
    let name = |letter: u8| names.split(' ').nth(usize::from(letter.checked_sub(b'A')?));
    letters
        .bytes()
        .map(name)
        .collect::<Option<_>>()
        .filter(|_| (1..=LONGEST_INITIALISM).contains(&letters.len()))
}

/// Words by spelling alone: runs of letters, and in a script without spaces, each letter.
pub(crate) fn by_script(phrase: &str) -> Vec<Morpheme> {
    let (mut words, mut previous) = (Vec::<Morpheme>::new(), ' ');
    for (at, character) in phrase.char_indices() {
        let goes_on = is_combining_mark(character) || !(is_unspaced(character) || is_unspaced(previous));
        let is_in_number = previous.is_ascii_digit() && ".,".contains(character);
        match words.last_mut().filter(|last| last.bytes.end == at && goes_on) {
            Some(last) if is_said(character) || is_in_number => last.bytes.end += character.len_utf8(),
            _ if is_said(character) => {
                words.push(Morpheme::new(at..at + character.len_utf8(), Marks::empty(), 40))
            }
            _ => {}
        }
        previous = character;
    }
    words
}

/// Gives punctuation to the word before it, and marks how each word stands.
pub(crate) fn settle(phrase: &str, words: &mut Vec<Morpheme>) {
    words.retain(|word| phrase[word.bytes.clone()].contains(is_said));
    let (mut end, mut following) = (phrase.len(), Marks::empty());
    for (place, word) in words.iter_mut().enumerate().rev() {
        word.bytes = if place == 0 { 0 } else { word.bytes.start }..end;
        word.marks |= following | if place == 0 { Marks::empty() } else { Marks::INSIDE };
        let is_grammar = word.marks.contains(Marks::GRAMMAR);
        (end, following) =
            (word.bytes.start, if is_grammar { Marks::FOLLOWED } else { Marks::FOLLOWED | Marks::RUNS_ON });
    }
}
