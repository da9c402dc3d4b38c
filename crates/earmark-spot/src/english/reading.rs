//! Turns written text into the words that are said for it.

use super::lexicon::{is_function_word, zipf};
use super::spelling::other_spellings;
use super::tokens::{CURRENCIES, Token, tokenise};
use super::{listed, numbers, plurals};
use crate::fold::fold;

/// The readings kept for one text. Every number and abbreviation in it multiplies them.
const MOST_READINGS: usize = 24;
/// Longer words in capitals are said as words.
const LONGEST_INITIALISM: usize = 6;
const CONTRACTIONS: &str = "s t d m ll re ve";
const MONTHS: &str = "january february march april may june july august september october november december";

#[rustfmt::skip]
const ABBREVIATIONS: &[(&str, &[&str])] = &[
    ("mr", &["mister"]), ("mrs", &["missus"]), ("dr", &["doctor"]), ("prof", &["professor"]), ("jr", &["junior"]),
    ("sr", &["senior"]), ("st", &["saint", "street"]), ("mt", &["mount"]), ("ft", &["fort", "feet"]),
    ("vs", &["versus"]), ("gov", &["governor"]), ("sen", &["senator"]), ("lt", &["lieutenant"]),
    ("sgt", &["sergeant"]), ("dept", &["department"]), ("ltd", &["limited"]), ("km", &["kilometers", "kilometres"]),
    ("kg", &["kilograms", "kilos"]), ("mph", &["miles per hour", "miles an hour"]), ("ok", &["okay"]),
    ("gen", &["general"]), ("col", &["colonel"]), ("capt", &["captain"]), ("rep", &["representative"]),
    ("rev", &["reverend"]), ("pres", &["president"]), ("corp", &["corporation"]), ("ave", &["avenue"]),
];

#[rustfmt::skip]
const SYMBOLS: &[(char, &[&str])] = &[
    ('&', &["and"]), ('+', &["plus"]), ('%', &["percent"]), ('@', &["at"]), ('°', &["degrees"]),
    ('.', &["dot", ""]), (':', &[""]), ('-', &["", "to"]),
    ('$', &["dollars", "us dollars"]), ('€', &["euros"]), ('£', &["pounds"]), ('¥', &["yen", "yuan"]), ('₩', &["won"]),
    ('₹', &["rupees"]),
];

/// One spoken word, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Said {
    /// Said as a word. It has an apostrophe only if it is a possessive or a contraction.
    Word(String),
    /// Said letter by letter.
    Letters(String),
}

type Ways = Vec<Vec<Said>>;

/// The ways in which `text` is said, likeliest first; or the character that English cannot say.
pub(crate) fn readings(text: &str) -> Result<Ways, char> {
    let tokens = tokenise(&fold(text))?;
    let is_shouted = tokens.len() > 1 && !text.contains(char::is_lowercase);
    let (mut all, mut rest) = (vec![Vec::new()], &tokens[..]);
    while !rest.is_empty() {
        let previous = tokens[..tokens.len() - rest.len()].last();
        let (ways, used) = read_front(previous, rest, is_shouted);
        all = followed_by(&all, &ways);
        rest = &rest[used..];
    }
    all.retain(|words| !words.is_empty());
    Ok(all)
}

/// The likeliest way in which a word that the recogniser wrote is said.
pub(crate) fn first_reading(text: &str) -> Vec<Said> {
    // Nearly all are plain words, and working out their other readings would take most of the time.
    let ways =
        if text.bytes().all(|letter| letter.is_ascii_lowercase()) { None } else { readings(text).ok() };
    let as_written =
        || vec![Said::Word(if text.is_ascii() { text.to_lowercase() } else { fold(text).to_lowercase() })];
    ways.and_then(|ways| ways.into_iter().next()).unwrap_or_else(as_written)
}

/// Whether `text` starts, and whether it ends, with a number that must be matched whole. The "six"
/// of "Six Nations" is not one.
pub(crate) fn number_edges(text: &str) -> [bool; 2] {
    let tokens = tokenise(&fold(text)).unwrap_or_default();
    let word_is = |token: &Token, test: fn(&str) -> bool| matches!(token, Token::Word { text, .. } if test(&text.to_lowercase()));
    let is_digits = |token: &Token| matches!(token, Token::Number(_));
    let is_all_number = tokens.iter().all(|token| word_is(token, numbers::is_number_word))
        && tokens.first().is_some_and(|first| !word_is(first, numbers::is_scale));
    let mut amounts = tokens
        .iter()
        .filter(|token| !matches!(token, Token::Symbol(_)) && !word_is(token, numbers::is_scale));
    [amounts.clone().next(), amounts.next_back()].map(|edge| is_all_number || edge.is_some_and(is_digits))
}

/// Each of `first` then each of `second`. Where there are too many, the unlikeliest pairs go.
fn followed_by(first: &Ways, second: &Ways) -> Ways {
    let mut pairs: Vec<_> = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| (a, b))).collect();
    pairs.sort_by_key(|&(a, b)| a + b);
    let mut joined = Ways::new();
    for way in pairs.into_iter().map(|(a, b)| [&first[a][..], &second[b][..]].concat()) {
        if joined.len() < MOST_READINGS && !joined.contains(&way) {
            joined.push(way);
        }
    }
    joined
}

fn ways_of(phrases: impl IntoIterator<Item = impl AsRef<str>>) -> Ways {
    let words = |phrase: &str| phrase.split_whitespace().map(|word| Said::Word(word.to_owned())).collect();
    phrases.into_iter().map(|phrase| words(phrase.as_ref())).collect()
}

/// The readings of what `tokens` start with, and how many tokens that is.
fn read_front(previous: Option<&Token>, tokens: &[Token], is_shouted: bool) -> (Ways, usize) {
    let word_of = |token: Option<&Token>| match token {
        Some(Token::Word { text, .. }) => text.to_lowercase(),
        _ => String::new(),
    };
    match tokens {
        [Token::Symbol(currency), Token::Number(amount), ..] if CURRENCIES.contains(*currency) => {
            let scale = scale_named(&word_of(tokens.get(2)));
            (read_money(amount, scale.as_deref(), *currency), 2 + usize::from(scale.is_some()))
        }
        [Token::Number(number), ..] => match word_of(tokens.get(1)).as_str() {
            "st" | "nd" | "rd" | "th" => (ways_of(numbers::ordinals(number)), 2),
            "s" => {
                let decade = |way: &String| {
                    let (head, last) = way.rsplit_once(' ').unwrap_or(("", way));
                    format!("{head} {}", plurals(last).first().map_or(last, String::as_str))
                };
                (ways_of(numbers::cardinals(number).iter().map(decade)), 2)
            }
            scale if numbers::is_scale(scale) => (read_amount(number, Some(scale)), 2),
            next => {
                let mut ways = numbers::cardinals(number);
                if number.len() <= 2 && month_named(&word_of(previous)).is_some() {
                    ways.extend(
                        numbers::ordinals(number).into_iter().flat_map(|day| [format!("the {day}"), day]),
                    );
                } else if number.len() <= 2 && month_named(next).is_some() {
                    ways.extend(numbers::ordinals(number).into_iter().map(|day| format!("{day} of")));
                } else if number == "00" && previous == Some(&Token::Symbol(':')) {
                    ways = vec![String::new(), "oclock".to_owned(), "hundred".to_owned()];
                }
                (ways_of(ways), 1)
            }
        },
        [Token::Symbol(symbol), ..] => (ways_of(names_of(*symbol).unwrap_or(&[""])), 1),
        [Token::Word { text, .. }, Token::Symbol('$'), ..] if text == "US" => (ways_of([""]), 1),
        [Token::Word { text, dotted }, rest @ ..] => {
            let (mut ways, word) = (read_word(text, *dotted, is_shouted), text.to_lowercase());
            let [follows_number, precedes_number] =
                [previous, rest.first()].map(|token| matches!(token, Some(Token::Number(_))));
            if follows_number || precedes_number {
                ways.extend(ways_of(month_named(&word)));
            }
            if word == "no" && precedes_number {
                ways.extend(ways_of(["number"]));
            }
            // Kings and wars have numerals; a lone "VI" or "X" is letters.
            if let Some(value) = numbers::roman(text).filter(|_| previous.is_some()) {
                ways.extend(ways_of(numbers::cardinals(&value)));
                ways.extend(followed_by(&ways_of(["the"]), &ways_of(numbers::ordinals(&value))));
            }
            (ways, 1)
        }
        [] => (Ways::new(), 0),
    }
}

/// The month that `word` is, or is short for.
fn month_named(word: &str) -> Option<&'static str> {
    MONTHS.split(' ').find(|month| word.len() >= 3 && month.starts_with(word))
}

fn names_of(symbol: char) -> Option<&'static [&'static str]> {
    SYMBOLS.iter().find(|&&(known, _)| known == symbol).map(|&(_, names)| names)
}

fn scale_named(word: &str) -> Option<String> {
    let scale = match word {
        "k" => "thousand",
        "m" | "mn" => "million",
        "b" | "bn" => "billion",
        "tn" => "trillion",
        _ => word,
    };
    numbers::is_scale(scale).then(|| scale.to_owned())
}

fn read_amount(number: &str, scale: Option<&str>) -> Ways {
    let mut amounts = numbers::cardinals(number);
    if number == "1" {
        amounts.push("a".to_owned());
    }
    if number == "0.5" && scale.is_some() {
        amounts.push("half a".to_owned());
    }
    followed_by(&ways_of(amounts), &ways_of([scale.unwrap_or_default()]))
}

/// "$5 million" is "five million dollars", or "five million dollar" before a noun.
fn read_money(amount: &str, scale: Option<&str>, currency: char) -> Ways {
    let names =
        names_of(currency).unwrap_or_default().iter().flat_map(|name| [*name, name.trim_end_matches('s')]);
    let names = ways_of(names);
    let mut ways = followed_by(&read_amount(amount, scale), &names);
    if let Some((whole, cents)) =
        amount.split_once('.').filter(|(_, cents)| scale.is_none() && cents.len() == 2)
    {
        let whole = read_amount(whole, None);
        let cents = ways_of(if cents == "00" { vec![String::new()] } else { numbers::cardinals(cents) });
        let named = followed_by(&whole, &names);
        let with_and = followed_by(&named, &ways_of(["", "and"]));
        ways.splice(
            0..0,
            followed_by(&with_and, &cents).into_iter().chain(followed_by(&whole, &cents).into_iter().take(1)),
        );
    }
    ways
}

fn read_word(written: &str, dotted: bool, is_shouted: bool) -> Ways {
    let lower = written.to_lowercase();
    let word = match lower.rsplit_once('\'') {
        Some((stem, ending)) if listed(CONTRACTIONS, ending) => {
            format!("{}'{ending}", stem.replace('\'', ""))
        }
        _ => lower.replace('\'', ""),
    };
    // "MPs" and "UN's" are initials with an ending.
    let stem = written.strip_suffix("'s").or(written.strip_suffix('s')).unwrap_or(written);
    let is_capitals = stem.len() >= 2 && stem.bytes().all(|letter| letter.is_ascii_uppercase());
    let (letters, ending) =
        if is_capitals { (stem.to_lowercase(), stem != written) } else { (word.clone(), false) };
    let may_be_initials = !letters.contains('\'')
        && (dotted
            || (letters.len() <= LONGEST_INITIALISM && is_capitals)
            || (letters.len() <= 4 && zipf(&letters).is_none()));
    let must_be_initials = is_function_word(&letters) && (dotted || (is_capitals && !is_shouted));

    let mut ways = if must_be_initials { Ways::new() } else { vec![vec![Said::Word(word.clone())]] };
    if may_be_initials {
        ways.push(
            [Said::Letters(letters)].into_iter().chain(ending.then(|| Said::Word("'s".to_owned()))).collect(),
        );
    }
    ways.extend(ways_of(other_spellings(&word)));
    if let Some((_, expansions)) = ABBREVIATIONS.iter().find(|&&(short, _)| short == word) {
        ways.extend(ways_of(*expansions));
    }
    ways
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        let show = |said: &Said| match said {
            Said::Word(word) => word.clone(),
            Said::Letters(letters) => letters.to_uppercase(),
        };
        readings(text).unwrap().iter().map(|way| way.iter().map(show).collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    fn text_is_read_as_it_is_said() {
        let cases = [
            ("Beyoncé", "beyonce"),
            ("Beyonce\u{301}", "beyonce"),
            ("Łódź Ørsted Straße", "lodz orsted strasse"),
            ("O’Brien’s", "obrien's"),
            ("COVID-19", "covid nineteen"),
            ("ＧＤＰ", "GDP"),
            ("U.N.", "UN"),
            ("NATO", "nato"),
            ("MPs", "MP 's"),
            ("BANK OF ENGLAND", "bank of england"),
            ("AT&T", "AT and t"),
            ("G7", "g seven"),
            ("9/11", "nine eleven"),
            ("2021", "twenty twenty one"),
            ("2005", "two thousand and five"),
            ("1905", "nineteen oh five"),
            ("1990s", "nineteen nineties"),
            ("1,500", "fifteen hundred"),
            ("120", "a hundred and twenty"),
            ("Boeing 737", "boeing seven thirty seven"),
            ("911", "nine one one"),
            ("21st century", "twenty first century"),
            ("January 6", "january sixth"),
            ("10:00", "ten oclock"),
            ("3.5%", "three and a half percent"),
            ("0.25", "point two five"),
            ("$5 million", "five million dollars"),
            ("£1.9bn", "one point nine billion pound"),
            ("$2.50", "two dollars and fifty"),
            ("$67,000", "sixty seven thousand dollars"),
            ("Amazon.com", "amazon dot com"),
            ("Sept. 11", "september eleventh"),
            ("24 Feb", "twenty fourth of february"),
            ("Pope Leo XIV", "pope leo the fourteenth"),
            ("No. 10", "number ten"),
            ("5–4", "five to four"),
            ("US$5m", "five million us dollars"),
            ("$500,000", "half a million dollars"),
            ("₹500 crore", "five hundred crore rupees"),
            ("3½%", "three and a half percent"),
            ("St. Louis", "saint louis"),
            ("World War II", "world war two"),
        ];
        for (text, said) in cases {
            assert!(
                shown(text).iter().any(|way| way == said),
                "{text:?} is not {said:?} but {:?}",
                shown(text)
            );
        }
    }

    #[test]
    fn capitals_tell_initials_from_small_words() {
        assert_eq!(shown("WHO"), ["WHO"]);
        assert_eq!(shown("u.s."), ["US"]);
        assert_eq!(shown("US troops"), ["US troops"]);
        assert_eq!(shown("who"), ["who"]);
    }

    #[test]
    fn what_english_cannot_say_is_named() {
        assert_eq!(readings("대통령"), Err('대'));
        assert_eq!(readings("Путин"), Err('П'));
        assert_eq!(readings("econom*"), Err('*'));
    }

    #[test]
    fn any_text_is_read_or_refused() {
        let alphabet: Vec<char> = "aSsIX0019½.,:'$%& -é".chars().collect();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..rng.usize(0..24)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect();
            for way in shown(&text) {
                assert!(
                    way.chars().all(|c| c.is_ascii_alphabetic() || " '".contains(c)),
                    "{text:?} gave {way:?}"
                );
            }
        }
    }
}
