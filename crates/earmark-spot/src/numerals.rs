//! Numbers as Japanese and Korean say them, in myriads: 25,000 is 二万五千 and 이만오천.

use crate::fold::fold;

/// Longer runs of digits are codes, read digit by digit.
const MOST_DIGITS: usize = 16;

pub(crate) const CURRENCIES: [char; 5] = ['$', '¥', '₩', '€', '£'];

pub(crate) struct Numerals {
    pub digits: [char; 10],
    /// Ten, a hundred and a thousand.
    pub tens: [char; 3],
    /// Ten thousand, and its square and cube.
    pub myriads: [char; 3],
    pub point: char,
    /// The names of each of [`CURRENCIES`], between spaces.
    pub money: [&'static str; 5],
}

impl Numerals {
    pub fn is_multiplier(&self, character: char) -> bool {
        self.tens.contains(&character) || self.myriads.contains(&character)
    }

    /// `term`, and if it has a sum such as "$150", each way of saying that with the currency's name.
    pub fn with_money_named(&self, term: &str) -> Vec<String> {
        let mut ways = vec![term.to_owned()];
        for (sign, names) in CURRENCIES.into_iter().zip(self.money) {
            let Some((before, rest)) = term.split_once(sign) else { continue };
            let is_in_sum = |it: char| it.is_ascii_digit() || ",.".contains(it) || self.is_multiplier(it);
            let (sum, after) = rest.split_at(rest.find(|it| !is_in_sum(it)).unwrap_or(rest.len()));
            ways.extend(names.split(' ').map(|name| format!("{before}{sum} {name}{after}")));
        }
        ways
    }

    /// The one way in which this number is said, however it mixes digits and numerals; nothing, if it is no number.
    pub fn say(&self, written: &str) -> Option<String> {
        let written: String = fold(written).chars().filter(|&c| c.is_alphanumeric() || c == '.').collect();
        let Some((whole, rest)) = written.trim_matches('.').split_once('.') else {
            return self.say_whole(written.trim_matches('.'));
        };
        // 2.5万 is said as 二万五千.
        let (digits, myriad) =
            rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
        if let Some(power) = self.myriads.iter().position(|it| myriad == it.to_string()).map(|at| 4 * at + 4)
            && digits.len() <= power
        {
            return self.say_whole(format!("{whole}{digits:0<power$}").trim_start_matches('0'));
        }
        let fraction = rest
            .chars()
            .map(|c| self.digit(c).map_or(if c == '.' { self.point } else { c }, |d| self.digits[d]));
        Some(self.say_whole(whole)?.chars().chain([self.point]).chain(fraction).collect())
    }

    fn say_whole(&self, written: &str) -> Option<String> {
        let digits: Option<Vec<usize>> = written.chars().map(|character| self.digit(character)).collect();
        if let Some(digits) = digits.filter(|digits| digits.len() > MOST_DIGITS || digits.first() == Some(&0))
        {
            return Some(digits.into_iter().map(|digit| self.digits[digit]).collect());
        }
        let (value, mut said) =
            (self.value(written).filter(|&value| value > 0 && value < 10u64.pow(16))?, String::new());
        for myriad in (0..4usize).rev() {
            let group = value / 10_000u64.pow(myriad as u32) % 10_000;
            for place in (0..4usize).rev() {
                let digit = (group / 10u64.pow(place as u32) % 10) as usize;
                said.extend((digit > usize::from(place > 0)).then_some(self.digits[digit]));
                said.extend(place.checked_sub(1).filter(|_| digit > 0).map(|place| self.tens[place]));
            }
            said.extend(myriad.checked_sub(1).filter(|_| group > 0).map(|myriad| self.myriads[myriad]));
        }
        Some(said)
    }

    fn digit(&self, character: char) -> Option<usize> {
        let plain = character.to_digit(10).map(|digit| digit as usize).or((character == '〇').then_some(0));
        plain.or_else(|| self.digits.iter().position(|&digit| digit == character))
    }

    fn value(&self, written: &str) -> Option<u64> {
        let (mut total, mut group, mut digits) = (0u64, 0u64, None::<u64>);
        for character in written.chars() {
            let power =
                |of: &[char; 3]| of.iter().position(|&known| known == character).map(|at| at as u32 + 1);
            if let Some(digit) = self.digit(character) {
                digits = Some(digits.unwrap_or(0).checked_mul(10)?.checked_add(digit as u64)?);
            } else if let Some(power) = power(&self.tens) {
                group = group.checked_add(digits.take().unwrap_or(1).checked_mul(10u64.pow(power))?)?;
            } else {
                let count = std::mem::take(&mut group).checked_add(digits.take().unwrap_or(0))?.max(1);
                total = total.checked_add(count.checked_mul(10_000u64.pow(power(&self.myriads)?))?)?;
            }
        }
        total.checked_add(group)?.checked_add(digits.unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use crate::{japanese, korean};

    #[test]
    fn a_number_is_said_one_way_however_it_is_written() {
        let cases = [
            ("25,000 2万5000 ２万５千 2.5万 二万五千", "二万五千"),
            ("2024 二〇二四 2千24", "二千二十四"),
            ("1000 一千 千", "千"),
            ("100010000 1億1万", "一億一万"),
            ("3.05 ３．０５", "三点零五"),
            ("007", "零零七"),
        ];
        for (ways, said) in cases {
            ways.split(' ')
                .for_each(|way| assert_eq!(japanese::NUMERALS.say(way).as_deref(), Some(said), "{way}"));
        }
        assert_eq!(korean::NUMERALS.say("1만5천").as_deref(), Some("일만오천"));
        assert_eq!(korean::NUMERALS.say("99999999999999999999조"), None);
    }
}
