//! What is particular to Korean: where a noun ends and its particles begin, and how Hangul is said.

mod jamo;
mod words;

use crate::morpheme::{letters_of, spelt_out};
use crate::numerals::Numerals;
use crate::pronounced::{Marks, Pronounced};
pub(crate) use jamo::{COSTS, letters, phones};
pub(crate) use words::{divide, is_hangul};

pub(crate) const NUMERALS: Numerals = Numerals {
    digits: ['영', '일', '이', '삼', '사', '오', '육', '칠', '팔', '구'],
    tens: ['십', '백', '천'],
    myriads: ['만', '억', '조'],
    point: '점',
    money: ["달러 불", "엔", "원", "유로", "파운드"],
};
const LETTER_NAMES: &str = "에이 비 시 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 엑스 와이 제트";
/// The native numbers, as they are before a counter, and the counters that take them.
const NATIVE_UNITS: [&str; 10] = ["", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"];
const NATIVE_TENS: [&str; 10] = ["", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"];
const COUNTERS: &str = "명 개 살 시 마리 번 달 대 권 장 잔 병 가지 차례 척 곳 군데 배 채 건 사람 발";

fn is_unit(word: &str) -> bool {
    COUNTERS.split(' ').chain(["원", "년", "월", "일", "분", "초", "위", "호"]).any(|unit| unit == word)
}

/// Whether `right` goes on with a number that `left` begins, in digits or in Hangul: "2만 3천", "이천삼".
pub(crate) fn continues_number(left: &Pronounced, right: &Pronounced) -> bool {
    let is_numeral = |it: char| NUMERALS.digits.contains(&it) || NUMERALS.is_multiplier(it);
    let is_number =
        left.is(Marks::NUMBER) || (left.text.chars().count() > 1 && left.text.chars().all(is_numeral));
    let goes_on = right.is(Marks::NUMBER)
        || (right.is(Marks::INSIDE) && !right.is(Marks::GRAMMAR) && right.text.starts_with(NUMERALS.digits));
    // 조 is also an article of a law, and a trillion goes on only with a large number.
    let is_open = if left.text.ends_with('조') {
        right.text.ends_with(NUMERALS.myriads)
    } else {
        left.text.ends_with(|it| NUMERALS.is_multiplier(it))
    };
    is_number && goes_on && is_open
}

/// Whether `words` are one common noun, which a number may only happen to spell: 사건 is not 4건.
pub(crate) fn is_no_number<'a>(mut words: impl Iterator<Item = &'a Pronounced>) -> bool {
    let is_plain =
        |word: &Pronounced| !word.is(Marks::NUMBER) && word.zipf >= 4.0 && word.text.chars().count() > 1;
    words.next().is_some_and(|word| is_plain(word) && !word.text.ends_with(['년', '월', '일', '원', '명']))
        && words.next().is_none()
}

/// The letters and the phones of a word.
pub(crate) fn pronounce(text: &str, marks: Marks) -> (String, Vec<u8>) {
    let number = marks.contains(Marks::NUMBER).then(|| NUMERALS.say(text)).flatten();
    let letters = number.unwrap_or_else(|| letters_of(text).replace('%', "퍼센트"));
    let sound = phones(&spelt_out(text, LETTER_NAMES).unwrap_or(letters.clone()));
    (letters, sound)
}

/// `term`, and the other ways in which its numbers are said: "3명" is "세 명", and "만 원" is "1만 원".
pub(crate) fn other_writings(term: &str) -> Vec<String> {
    let mut ways = vec![term.to_owned(), term.replace('%', " 프로")];
    for value in 1..100 {
        let native = if value == 20 {
            "스무".to_owned()
        } else {
            [NATIVE_TENS[value / 10], NATIVE_UNITS[value % 10]].concat()
        };
        for (from, to) in [(&native, &value.to_string()), (&value.to_string(), &native)] {
            for (at, _) in term.match_indices(from) {
                let (before, after) = (&term[..at], term[at + from.len()..].trim_start());
                let is_counted = COUNTERS.split(' ').any(|counter| after.starts_with(counter));
                // 세대 and 열대 are words of their own.
                let is_apart = *to == native || term[at + from.len()..].starts_with([' ', '명', '살']);
                if is_counted && is_apart && (before.is_empty() || before.ends_with(' ')) {
                    ways.push(format!("{before}{to} {after}"));
                }
            }
        }
    }
    // One myriad is said with its "one" or without.
    let digits = &term[..term
        .find(|c: char| !c.is_ascii_digit() && c != ',' && !NUMERALS.is_multiplier(c))
        .unwrap_or(term.len())];
    match NUMERALS.say(digits).as_deref().and_then(|said| said.strip_prefix("일만")) {
        Some(rest) if !term.starts_with('만') => ways.push(format!("만{rest} {}", &term[digits.len()..])),
        Some(_) if term.contains(' ') => ways.push(format!("1{term}")),
        _ => {}
    }
    ways.dedup();
    ways
}
