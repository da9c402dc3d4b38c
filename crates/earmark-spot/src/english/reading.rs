//! Turns written text into the words that are said for it.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::lexicon::{is_function_word, zipf};
use super::spelling::other_spellings;
use super::{listed, numbers, plurals};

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
    ("ii", &["two", "the second"]), ("iii", &["three", "the third"]), ("iv", &["four", "the fourth"]),
];

#[rustfmt::skip]
const SYMBOLS: &[(char, &[&str])] = &[
    ('&', &["and"]), ('+', &["plus"]), ('%', &["percent"]), ('@', &["at"]), ('°', &["degrees"]),
    ('$', &["dollars"]), ('€', &["euros"]), ('£', &["pounds"]), ('¥', &["yen", "yuan"]), ('₩', &["won"]),
    ('₹', &["rupees"]),
];
const CURRENCIES: &str = "$€£¥₩₹";
const SILENT_MARKS: &str = ".,:;!?-‐‑‒–—−_/()[]\"“”„«»'…·#";

/// One spoken word, in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Said {
    /// Said as a word. It has an apostrophe only if it is a possessive or a contraction.
    Word(String),
    /// Said letter by letter.
    Letters(String),
}

type Ways = Vec<Vec<Said>>;

#[derive(Clone, Debug, PartialEq)]
enum Token {
    /// In its written case. `dotted` is true of initials such as "U.N.".
    Word {
        text: String,
        dotted: bool,
    },
    Number(String),
    Symbol(char),
}

/// `text` in compatibility form, with Latin letters as plain ASCII, one kind of apostrophe, and
/// no invisible marks. Case is kept.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.replace('´', "'").nfkc() {
        match character {
            '’' | '‘' | 'ʼ' | 'ʻ' | '`' => folded.push('\''),
            '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{feff}' => {}
            'ə' => folded.push('a'),
            'Ə' => folded.push('A'),
            'À'..='ʯ' | 'Ḁ'..='ỿ' if character.is_alphabetic() => {
                folded.extend(
                    deunicode::deunicode_char(character)
                        .unwrap_or_default()
                        .chars()
                        .filter(char::is_ascii_alphabetic),
                );
            }
            _ if is_combining_mark(character) && folded.ends_with(|last: char| last.is_ascii()) => {}
            _ => folded.push(character),
        }
    }
    folded
}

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

fn tokenise(text: &str) -> Result<Vec<Token>, char> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let bytes = rest.as_bytes();
        // The length of a run of `belongs` bytes, which `joins` may bridge.
        let run = |belongs: fn(&u8) -> bool, joins: &dyn Fn(usize) -> bool| {
            let continues =
                |at: usize| belongs(&bytes[at]) || (bytes.get(at + 1).is_some_and(belongs) && joins(at));
            (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
        };
        let length = if first.is_ascii_alphabetic() {
            let is_initial = |at: usize| {
                let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
                !is_letter(at.wrapping_sub(1)) && !is_letter(at + 1)
            };
            let joins = |at: usize| {
                bytes[at] == b'\'' || (bytes[at] == b'.' && is_initial(at - 1) && is_initial(at + 1))
            };
            let word = &rest[..run(u8::is_ascii_alphabetic, &joins)];
            tokens.push(Token::Word { text: word.replace('.', ""), dotted: word.contains('.') });
            word.len()
        } else if first.is_ascii_digit() {
            let digits_after =
                |at: usize| bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let joins = |at: usize| {
                !bytes[..at].contains(&b'.')
                    && (bytes[at] == b'.' || (bytes[at] == b',' && digits_after(at) == 3))
            };
            let number = &rest[..run(u8::is_ascii_digit, &joins)];
            tokens.push(Token::Number(number.to_owned()));
            number.len()
        } else {
            let follows_token =
                text[..text.len() - rest.len()].ends_with(|last: char| last.is_ascii_alphanumeric());
            let is_inside = follows_token
                && rest[first.len_utf8()..].starts_with(|next: char| next.is_ascii_alphanumeric());
            if SYMBOLS.iter().any(|&(symbol, _)| symbol == first) || (is_inside && ".:".contains(first)) {
                tokens.push(Token::Symbol(first));
            } else if !first.is_whitespace() && !SILENT_MARKS.contains(first) {
                return Err(first);
            }
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    Ok(tokens)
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
                if number.len() <= 2 && listed(MONTHS, &word_of(previous)) {
                    ways.extend(
                        numbers::ordinals(number).into_iter().flat_map(|day| [format!("the {day}"), day]),
                    );
                } else if number.len() <= 2 && listed(MONTHS, next) {
                    ways.extend(numbers::ordinals(number).into_iter().map(|day| format!("{day} of")));
                } else if number == "00" && previous == Some(&Token::Symbol(':')) {
                    ways = vec![String::new(), "oclock".to_owned(), "hundred".to_owned()];
                }
                (ways_of(ways), 1)
            }
        },
        [Token::Symbol('.'), ..] => (ways_of(["dot", ""]), 1),
        [Token::Symbol(symbol), ..] => (ways_of(names_of(*symbol).unwrap_or(&[""])), 1),
        [Token::Word { text, dotted }, ..] => (read_word(text, *dotted, is_shouted), 1),
        [] => (Ways::new(), 0),
    }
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
        let alphabet: Vec<char> = "aSs0019.,:'$%& -é".chars().collect();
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
