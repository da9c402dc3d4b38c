//! Hangul as jamo, a byte each: as it is spelt, and as the rules of sound change have it said.
//!
//! Consonants are `g n d r m b s j h`, the aspirated `k t p c`, the tense `K T P S J`, and `G` ng.
//! Vowels are `a e o u i`, `^` eo, `_` eu and, in spelling only, `E` ae; `y` and `w` are glides.
//! A consonant is the same at either end of a syllable, so 국어 and 구거 are spelt alike.

use std::sync::LazyLock;

use crate::distance::Costs;
use crate::tongue::stand_in;

#[rustfmt::skip]
const INITIALS: [&str; 19] = ["g", "K", "n", "d", "T", "r", "m", "b", "P", "s", "S", "", "j", "J", "c", "k", "t", "p", "h"];
#[rustfmt::skip]
const VOWELS: [&str; 21] = [
    "a", "E", "ya", "yE", "^", "e", "y^", "ye", "o", "wa", "wE", "we", "yo", "u", "w^", "we", "wi", "yu", "_", "_i", "i",
];
#[rustfmt::skip]
const FINALS: [&str; 28] = [
    "", "g", "K", "gs", "n", "nj", "nh", "d", "r", "rg", "rm", "rb", "rs", "rt", "rp", "rh", "m", "b", "bs", "s", "S", "G",
    "j", "c", "k", "t", "p", "h",
];

#[rustfmt::skip]
pub(crate) static COSTS: LazyLock<Costs> = LazyLock::new(|| Costs::new(
    &[
        ("aeE^ou_i", 8), ("eE", 1), ("^o", 4), ("ou", 4), ("u_", 4), ("^_", 5), ("a^", 5), ("ei", 5), ("Ei", 5), ("_i", 5),
        ("aE", 6), ("ae", 6), ("^e", 6), ("^E", 6), ("yi", 4), ("wu", 4), ("wo", 4), ("yw", 6),
        ("gKkdTtbPp", 7), ("sSjJc", 6), ("gKk", 3), ("dTt", 3), ("bPp", 3), ("sS", 2), ("jJc", 3), ("dj", 6), ("tc", 5), ("ds", 5),
        ("nmG", 4), ("nG", 3), ("nr", 4), ("gG", 4), ("bm", 4), ("dn", 4), ("dr", 6), ("hk", 6), ("hp", 6), ("hg", 7), ("hs", 7), ("sn", 7),
    ],
    &[("ywh", 4), ("_", 4), ("ngGrdb", 6), ("mi", 7)],
));

/// A syllable's initial, vowel and final. Any other character is only a vowel.
fn syllables(text: &str) -> impl Iterator<Item = [Vec<u8>; 3]> {
    text.chars().map(|character| match character {
        '가'..='힣' => {
            let code = character as usize - '가' as usize;
            [INITIALS[code / 588], VOWELS[code / 28 % 21], FINALS[code % 28]].map(Vec::from)
        }
        // Latin letters say nothing of the sound, and in capitals they are like few jamo.
        _ if character.is_ascii() => [Vec::new(), vec![character.to_ascii_uppercase() as u8], Vec::new()],
        _ => [Vec::new(), stand_in(character).into(), Vec::new()],
    })
}

pub(crate) fn letters(text: &str) -> Vec<u8> {
    syllables(text).flatten().flatten().collect()
}

pub(crate) fn phones(text: &str) -> Vec<u8> {
    let (mut phones, mut last) = (Vec::new(), Vec::new());
    for [initial, vowel, end] in syllables(text) {
        phones.extend(junction(&last, initial.first().copied(), vowel == b"i"));
        let vowel: &[u8] = match (phones.last(), &vowel[..]) {
            (Some(b'j' | b'J' | b'c'), [b'y', rest @ ..]) => rest,
            (_, [b'y', rest @ (b'e' | b'E')] | [b'_', rest @ b'i']) if !initial.is_empty() => &[*rest],
            (_, vowel) => vowel,
        };
        phones
            .extend(vowel.iter().map(|&phone| if phone == b'E' && !text.is_ascii() { b'e' } else { phone }));
        last = end;
    }
    phones.extend(unreleased(&last));
    phones
}

/// The one sound that a final has where no vowel follows.
fn unreleased(end: &[u8]) -> Option<u8> {
    let kept = match end {
        [b'r', second @ (b'g' | b'm' | b'p')] => second,
        _ => end.first()?,
    };
    Some(match kept {
        b'K' | b'k' => b'g',
        b's' | b'S' | b'j' | b'c' | b't' | b'h' => b'd',
        b'p' => b'b',
        &other => other,
    })
}

/// The consonants that are said where a final meets the next syllable's initial.
fn junction(end: &[u8], initial: Option<u8>, is_before_i: bool) -> Vec<u8> {
    let changed = |phone: u8, from: &[u8], to: &[u8]| {
        from.iter().position(|&it| it == phone).map_or(phone, |at| to[at])
    };
    let aspirated = |phone: u8| changed(phone, b"gdjbs", b"ktcpS");
    match (end, initial) {
        ([], _) => initial.into_iter().collect(),
        ([rest @ .., b'h'], None) => rest.into(),
        ([rest @ .., last], None) => {
            [rest, &[if is_before_i { changed(*last, b"dt", b"jc") } else { *last }]].concat()
        }
        ([rest @ .., b'h'], Some(next @ (b'g' | b'd' | b'j' | b's'))) => [rest, &[aspirated(next)]].concat(),
        ([rest @ .., last @ (b'g' | b'j' | b'b')], Some(b'h')) => [rest, &[aspirated(*last)]].concat(),
        (_, Some(next)) => match (unreleased(end).unwrap_or_default(), next) {
            (b'd', b'h') => vec![if is_before_i { b'c' } else { b't' }],
            (b'n' | b'r', b'r') | (b'r', b'n') => b"rr".into(),
            (last, b'r' | b'n' | b'm') => vec![changed(last, b"gdb", b"Gnm"), changed(next, b"r", b"n")],
            (last @ (b'g' | b'd' | b'b'), _) => vec![last, changed(next, b"gdbsj", b"KTPSJ")],
            (last, _) => vec![last, next],
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_said_as_the_rules_of_sound_change_have_it() {
        let cases = "국민=궁민 대통령=대통녕 신라=실라 독립=동닙 학교=학꾜 같이=가치 좋다=조타 입학=이팍 국어=구거 많이=마니 \
            닭=닥 꽃=꼳 희망=히망 가져=가저 개=게 십만=심만 못해=모태 설날=설랄";
        for (written, said) in cases.split(' ').filter_map(|case| case.split_once('=')) {
            assert_eq!(phones(written), phones(said), "{written}");
        }
        assert_eq!(phones("독립"), b"doGnib");
        assert_ne!(phones("정부"), phones("정보"));
    }
}
