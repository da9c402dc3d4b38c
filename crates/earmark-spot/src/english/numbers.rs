//! The ways in which a written number is said.

use num2words::Num2Words;

use super::listed;

const UNITS: &str = "one two three four five six seven eight nine first second third fourth fifth sixth seventh \
    eighth ninth";
const TEENS: &str = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: &str = "hundred thousand million billion trillion lakh crore";
/// Longer runs of digits are codes, read digit by digit.
const MOST_DIGITS: usize = 15;

pub(super) fn is_scale(word: &str) -> bool {
    listed(SCALES, word)
}

fn is_below_hundred(word: &str) -> bool {
    listed(UNITS, word) || listed(TEENS, word) || listed(TENS, word)
}

pub(crate) fn is_number_word(word: &str) -> bool {
    is_below_hundred(word) || is_scale(word)
}

/// Whether the words `right`, said straight after `left`, go on with a number that `left` ends in.
/// "Twenty twenty" is not in "twenty twenty one", nor "five million" in "a hundred and five million".
pub(crate) fn continues_number(left: &[&str], right: &[&str]) -> bool {
    let is_digit = |word| listed(UNITS, word) || listed("oh zero", word);
    let is_two_digits = |word| listed(TEENS, word) || listed(TENS, word);
    let takes_and = |word| listed("hundred thousand", word);
    match (left, right) {
        ([.., "half"], ["a", ..]) => true,
        ([.., "point"], [next, ..]) => is_digit(next),
        ([.., scale, "and"], [next, ..]) => takes_and(scale) && is_below_hundred(next),
        ([.., last], ["point", next, ..]) => is_number_word(last) && is_digit(next),
        ([.., last], ["and", "a", "half", ..]) => is_number_word(last),
        ([.., last], ["and", next, ..]) => takes_and(last) && is_below_hundred(next),
        ([earlier @ .., last], [next, ..]) => {
            // A year is two halves, and the first is one word: "nineteen eighty four".
            let is_half_a_year = earlier.is_empty() && listed("eighteen nineteen twenty", last);
            (listed(TENS, last) && listed(UNITS, next))
                || (is_half_a_year && (is_two_digits(next) || *next == "oh"))
                || (is_scale(last) && is_below_hundred(next))
                || (is_number_word(last) && is_scale(next))
        }
        _ => false,
    }
}

/// The words at the end of `words` that may belong to a number.
pub(crate) fn trailing_number<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let count =
        words.iter().rev().take_while(|word| is_number_word(word) || listed("and point half", word)).count();
    let number = &words[words.len() - count..];
    number.strip_prefix(&["and"]).unwrap_or(number)
}

/// The digits of a Roman numeral below 40.
pub(super) fn roman(text: &str) -> Option<String> {
    let units = text.trim_start_matches('X');
    let value = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
        .iter()
        .position(|&known| known == units)?;
    Some(10 * (text.len() - units.len()) + value)
        .filter(|value| (1..40).contains(value))
        .map(|value| value.to_string())
}

fn spell(number: Num2Words) -> String {
    number.to_words().unwrap_or_default().replace('-', " ").replace(" and ", " ")
}

fn digit_by_digit(digits: &str, zero: &str) -> String {
    let name = |digit: u8| if digit == b'0' { zero.to_owned() } else { spell(Num2Words::new(digit - b'0')) };
    digits.bytes().map(name).collect::<Vec<_>>().join(" ")
}

/// "one hundred five" as it is also said: with "and", and with "a" for "one".
fn with_variants(plain: String) -> Vec<String> {
    let words: Vec<_> = plain.split(' ').collect();
    let last_scale = words.iter().rposition(|word| is_scale(word));
    let with_and = words.iter().enumerate().flat_map(|(at, &word)| {
        let takes_and = words.get(at + 1).is_some_and(|next| !is_scale(next))
            && (word == "hundred" || Some(at) == last_scale);
        [word].into_iter().chain(takes_and.then_some("and"))
    });
    let mut ways = vec![with_and.collect::<Vec<_>>().join(" "), plain.clone()];
    ways.dedup();
    if words[0] == "one" && last_scale.is_some() {
        ways.extend(ways.clone().iter().map(|way| way.replacen("one", "a", 1)));
    }
    ways
}

/// The readings of `written`, likeliest first. It is digits, with commas between thousands and
/// perhaps a decimal point.
pub(super) fn cardinals(written: &str) -> Vec<String> {
    if let Some((whole, fraction)) = written.split_once('.') {
        let mut wholes = cardinals(whole);
        wholes.truncate(2);
        if whole == "0" {
            wholes.push(String::new());
        }
        let mut endings = vec![digit_by_digit(fraction, "zero"), digit_by_digit(fraction, "oh")];
        endings.iter_mut().for_each(|ending| ending.insert_str(0, "point "));
        if fraction == "5" && whole != "0" {
            endings.push("and a half".to_owned());
        }
        return wholes
            .iter()
            .flat_map(|whole| endings.iter().map(move |ending| format!("{whole} {ending}")))
            .collect();
    }

    let digits = written.replace(',', "");
    let as_digits = || vec![digit_by_digit(&digits, "oh"), digit_by_digit(&digits, "zero")];
    let value: i64 = match digits.parse() {
        Ok(value) if digits.len() <= MOST_DIGITS && (digits == "0" || !digits.starts_with('0')) => value,
        _ => return as_digits(),
    };
    let mut ways = with_variants(spell(Num2Words::new(value)));
    if value == 500_000 {
        ways.push("half a million".to_owned());
    }
    let is_ungrouped = digits == written;
    if (101..10_000).contains(&value) && value % 1000 != 0 {
        // As years and model numbers are said: "nineteen oh five", "seven thirty seven", "fifteen hundred".
        let (high, low) = (spell(Num2Words::new(value / 100)), spell(Num2Words::new(value % 100)));
        match value % 100 {
            0 if value > 1000 => ways.insert(0, format!("{high} hundred")),
            1..10 if is_ungrouped => ways.insert(usize::from(value > 2000), format!("{high} oh {low}")),
            10.. if is_ungrouped => ways.insert(usize::from(value < 1000), format!("{high} {low}")),
            _ => {}
        }
    }
    if is_ungrouped && digits.len() >= 3 && !(1100..2100).contains(&value) {
        ways.extend(as_digits());
    }
    ways
}

/// The readings of `written` as an ordinal: "21" gives "twenty first".
pub(super) fn ordinals(written: &str) -> Vec<String> {
    match written.replace(',', "").parse::<i64>() {
        Ok(value) if written.len() <= MOST_DIGITS => with_variants(spell(Num2Words::new(value).ordinal())),
        _ => cardinals(written),
    }
}
