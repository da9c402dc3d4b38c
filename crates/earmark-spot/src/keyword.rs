//! A keyword as a user types it.

use std::str::FromStr;

use earmark_lattice::{is_katakana, is_unspaced};

use crate::Error;
use crate::english::{Said, number_edges, readings};
use crate::fold::fold;
use crate::korean::is_hangul;
use crate::script::{is_written_so, other_scripts};

/// Characters in a term or an alias.
const LONGEST_TERM: usize = 200;
/// Spoken words in one. The spotter remembers this many.
pub(crate) const MOST_WORDS: usize = 32;

/// A term, with any aliases and sounds-like spellings. All of them are searched for, and hits are
/// reported under the term.
///
/// ```
/// use earmark_spot::Keyword;
///
/// let keyword: Keyword = "WHO = World Health Organization | World Health Organisation".parse()?;
/// assert_eq!(keyword.label(), "WHO");
/// assert!(keyword.can_match("en") && !"대통령".parse::<Keyword>()?.can_match("en"));
/// # Ok::<(), earmark_spot::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyword {
    label: String,
    aliases: Vec<String>,
    pub(crate) spellings: Vec<Spelling>,
}

/// The term itself, or one alias.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spelling {
    /// As it was typed, and then without what is in brackets.
    pub texts: Vec<String>,
    /// Each way of saying it in English, as words. There is none if it is not in Latin letters.
    pub readings: Vec<Vec<Said>>,
    /// Whether it starts, and whether it ends, with a number.
    pub number_edges: [bool; 2],
}

impl Keyword {
    /// `term`, also found as each of `aliases`. Refuses what no recogniser could spell. A term that
    /// starts with `@` is only the name of its aliases.
    pub fn new(term: &str, aliases: &[&str]) -> Result<Self, Error> {
        let label = term.trim().to_owned();
        if label.starts_with('@') && aliases.is_empty() {
            let fix = "`earmark enrol --list` shows the archive's keywords; one for --method hmm only needs that flag, or `earmark enrol NAME`";
            return Err(Error::new(format!(
                "{label} has not been enrolled for this method, or the archive is not in use; {fix}"
            )));
        }
        let readings: Vec<_> =
            [&term].into_iter().chain(aliases).filter_map(|text| bracketed_reading(text)).collect();
        let texts = [term]
            .into_iter()
            .filter(|_| !label.starts_with('@'))
            .chain(aliases.iter().copied())
            .chain(readings.iter().map(String::as_str));
        let spellings = texts.map(|text| read(text.trim())).collect::<Result<_, _>>()?;
        Ok(Self { label, aliases: aliases.iter().map(|alias| alias.trim().to_owned()).collect(), spellings })
    }

    /// The term as it was typed, which hits carry as their `query`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Takes the aliases of `other`, which has the same label.
    pub(crate) fn absorb(&mut self, other: Keyword) {
        self.aliases.extend(other.aliases);
        self.spellings.extend(other.spellings);
    }

    /// Its aliases, as they were typed.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    /// Whether it or an alias is in a script that the language whose code is `language` is written in.
    pub fn can_match(&self, language: &str) -> bool {
        self.spellings.iter().flat_map(|spelling| &spelling.texts).any(|text| is_written_so(language, text))
    }

    /// Whether the term holds commas or the like, so that its writer may have meant several terms.
    pub fn looks_like_a_list(&self) -> bool {
        is_list(&self.label)
    }
}

/// What is before the first brackets, in them, and after them.
fn around_brackets(text: &str) -> Option<[&str; 3]> {
    let Some((before, rest)) = text.split_once(['(', '【', '《', '〈']) else {
        return text
            .split_once(':')
            .filter(|(_, rest)| is_hiragana(rest))
            .map(|(before, rest)| [before, rest, ""]);
    };
    rest.split_once([')', '】', '》', '〉']).map(|(inner, after)| [before, inner, after])
}

/// Hiragana in brackets, or after a colon, say how a name is read: "羽生(はにゅう)".
pub(crate) fn bracketed_reading(text: &str) -> Option<String> {
    let folded = fold(text);
    let [_, inner, after] = around_brackets(&folded)?;
    is_hiragana(inner).then(|| format!("{inner}{after}"))
}

fn is_hiragana(text: &str) -> bool {
    text.chars().all(|it| matches!(it, 'ぁ'..='ゖ' | 'ー' | ' ')) && text.contains(char::is_alphabetic)
}

fn read(text: &str) -> Result<Spelling, Error> {
    let refuse = |problem: String| Err(Error::new(format!("cannot search for {text:?}: {problem}")));
    if text.chars().count() > LONGEST_TERM {
        let start: String = text.chars().take(40).collect();
        return Err(Error::new(format!(
            "cannot search for {start:?}…: a term has at most {LONGEST_TERM} characters"
        )));
    }
    if text.split_whitespace().any(|word| word.starts_with('@') && word.len() > 1) {
        return refuse(
            "an @NAME stands alone; join it to other words in a query, as in `president NEAR/2s @NAME`"
                .to_owned(),
        );
    }
    // In a phrase that is all capitals, only OR is more likely an operator than a word.
    let operators: &[_] =
        if text.contains(char::is_lowercase) { &["OR", "AND", "NOT", "/"] } else { &["OR", "/"] };
    if let Some(operator) = operators.iter().find(|operator| text.contains(&format!(" {operator} "))) {
        return refuse(format!(
            "{operator} is not an operator in a term; give each term by itself, or use it in the query of \
             `earmark search`"
        ));
    }
    // What is in brackets need not be said: "World Health Organization (WHO)".
    let (folded, mut texts) = (fold(text), vec![text.to_owned()]);
    texts.extend(around_brackets(&folded).map(|[before, _, after]| format!("{before} {after}")));
    let too_long =
        || refuse(format!("a term has at most {MOST_WORDS} spoken words; search for a part of it"));
    let is_latin = other_scripts(&folded).next().is_none();
    match readings(text) {
        _ if folded.contains('*') => {
            refuse("there are no wildcards; in English, --forms all finds a word's other endings".to_owned())
        }
        _ if folded.contains('|') => {
            refuse("| only separates aliases, as in `label = one | another`".to_owned())
        }
        Ok(ways) if ways.is_empty() => refuse("it has no letters or digits".to_owned()),
        Ok(ways) if ways.iter().all(|words| words.len() > MOST_WORDS) => too_long(),
        Err(character) if is_latin => {
            refuse(format!("{character:?} has no sound; write the term as it is said"))
        }
        Err(_) if folded.split_whitespace().count() > MOST_WORDS => too_long(),
        Err(_) if folded.chars().filter(|&it| is_unspaced(it) || is_hangul(it)).count() > MOST_WORDS => {
            refuse(format!(
                "a term in this script has at most {MOST_WORDS} characters; search for a part of it"
            ))
        }
        _ => {
            let ways = texts.iter().flat_map(|text| readings(text).unwrap_or_default());
            let readings = ways.filter(|words| words.len() <= MOST_WORDS).collect();
            let number_edges = [0, 1].map(|side| texts.iter().any(|text| number_edges(text)[side]));
            Ok(Spelling { texts, readings, number_edges })
        }
    }
}

pub(crate) fn is_list(term: &str) -> bool {
    split_list(term, ",;\t\n、，；").len() > 1
}

/// Splits at `separators`, except at a comma between digits.
fn split_list<'a>(text: &'a str, separators: &str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, separator) in text.match_indices(|c| separators.contains(c)) {
        let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let groups_thousands =
            is_digit(at.wrapping_sub(1)) && (1..=3).all(|n| is_digit(at + n)) && !is_digit(at + 4);
        let is_in_wide_number = separator == "，" && text[..at].ends_with(char::is_numeric);
        if (separator != "," || !groups_thousands) && !is_in_wide_number {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// Reads `term`, or `term = alias | alias`. Commas and semicolons separate aliases too.
impl FromStr for Keyword {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (term, aliases) = term_and_aliases(text);
        Self::new(term, &aliases)
    }
}

pub(crate) fn term_and_aliases(text: &str) -> (&str, Vec<&str>) {
    // In katakana, a wide equals sign joins the parts of a name: ドナルド＝トランプ.
    let is_in_name = |at: usize, sign: &str| {
        sign == "＝" && text[..at].ends_with(is_katakana) && text[at + sign.len()..].starts_with(is_katakana)
    };
    let sign = text.match_indices(['=', '＝']).find(|&(at, sign)| !is_in_name(at, sign));
    let (term, aliases) = sign.map_or((text, ""), |(at, sign)| (&text[..at], &text[at + sign.len()..]));
    (term, split_list(aliases, "|,;=\t｜、，；"))
}
