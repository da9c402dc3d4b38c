//! Reads a query. NEAR binds tightest, then AND and NOT, then OR; each works from the left.

use std::iter::Peekable;
use std::ops::Range;

use earmark_lattice::is_unspaced;
use unicode_width::UnicodeWidthChar;

use super::{Node, Operator};
use crate::fold::fold;
use crate::keyword::bracketed_reading;
use crate::{Aliases, Error, Keyword};

/// In characters.
const LONGEST_QUERY: usize = 10_000;
const DEEPEST_NESTING: usize = 32;
const MOST_TERMS: usize = 500;
/// Characters of the query on each side of a fault that its message shows.
const SHOWN_AROUND: usize = 40;
const QUOTES: [char; 7] = ['"', '“', '”', '„', '「', '」', '＂'];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Open,
    Close,
    Operator(Operator),
    /// Bare words that follow each other.
    Words,
    Quoted,
}

/// A kind, and bytes of the query.
type Token = (Kind, Range<usize>);
/// Bytes of the query, and what is wrong with them.
type Fault = (Range<usize>, String);

pub(super) fn parse(text: &str, aliases: &Aliases) -> Result<(Vec<Keyword>, Node), Error> {
    if text.chars().count() > LONGEST_QUERY {
        return Err(Error::new(format!(
            "a query has at most {LONGEST_QUERY} characters; put a long list in a file"
        )));
    }
    let parsed = tokens(text).and_then(|tokens| {
        let mut parser =
            Parser { text, aliases, tokens: tokens.into_iter().peekable(), keywords: Vec::new() };
        let root = parser.group(None, 0)?;
        Ok((parser.keywords, root))
    });
    parsed.map_err(|(place, problem)| point_to(text, place, &problem))
}

fn point_to(text: &str, place: Range<usize>, problem: &str) -> Error {
    let shown: Vec<char> = text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let (column, width) =
        (text[..place.start].chars().count(), text[place].chars().count().clamp(1, SHOWN_AROUND));
    let first = column.saturating_sub(SHOWN_AROUND);
    let line: String = shown[first..shown.len().min(column + width + SHOWN_AROUND)].iter().collect();
    let cells = |characters: Range<usize>| {
        shown.iter().take(characters.end).skip(characters.start).filter_map(|c| c.width()).sum::<usize>()
    };
    let (indent, marks) =
        (" ".repeat(cells(first..column)), "^".repeat(cells(column..column + width).max(1)));
    Error::new(format!("the query, at character {}: {problem}\n  {line}\n  {indent}{marks}", column + 1))
}

fn tokens(text: &str) -> Result<Vec<Token>, Fault> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let place = |length: usize| start..start + length;
        let (kind, place) = match first {
            '(' | '（' => (Kind::Open, place(first.len_utf8())),
            ')' | '）' => (Kind::Close, place(first.len_utf8())),
            _ if QUOTES.contains(&first) => {
                let (at, quote) = rest.match_indices(QUOTES).nth(1).ok_or_else(|| {
                    (place(first.len_utf8()), "this quotation mark is never closed".to_owned())
                })?;
                (Kind::Quoted, place(at + quote.len()))
            }
            _ => {
                let word = &rest[..word_length(rest)];
                (kind_of(word).map_err(|problem| (place(word.len()), problem))?, place(word.len()))
            }
        };
        rest = text[place.end..].trim_start();
        let joined = match (tokens.last().map(|last| last.0), kind) {
            (Some(Kind::Words), Kind::Words) => Some(kind),
            (Some(Kind::Operator(Operator::And)), Kind::Operator(Operator::Not)) => Some(kind),
            (Some(Kind::Operator(Operator::Not)), Kind::Operator(Operator::Near(within))) => {
                Some(Kind::Operator(Operator::NotNear(within)))
            }
            _ => None,
        };
        let earlier = joined.and_then(|_| tokens.pop());
        tokens.push((
            joined.unwrap_or(kind),
            earlier.map_or(place.start, |earlier| earlier.1.start)..place.end,
        ));
    }
    Ok(tokens)
}

/// In bytes. A word keeps a reading in brackets, and needs no space before an operator: 岸田ORバイデン.
fn word_length(text: &str) -> usize {
    let ends_word = |c: char| c.is_whitespace() || "()（）".contains(c) || QUOTES.contains(&c);
    let mut length = text.find(ends_word).unwrap_or(text.len());
    if text[length..].starts_with(['(', '（'])
        && let Some((at, bracket)) = text.match_indices([')', '）']).next()
        && text[..length].ends_with(is_unspaced)
        && bracketed_reading(&text[..at + bracket.len()]).is_some()
    {
        length = at + bracket.len();
    }
    let operator_end = |(at, operator): (usize, &str)| {
        let is_between = (at == 0 || text[..at].ends_with(is_unspaced))
            && text[at + operator.len()..].starts_with(is_unspaced);
        is_between.then_some(if at == 0 { operator.len() } else { at })
    };
    let operators =
        ["AND", "OR", "NOT"].into_iter().flat_map(|operator| text[..length].match_indices(operator));
    operators.filter_map(operator_end).min().unwrap_or(length)
}

fn kind_of(word: &str) -> Result<Kind, String> {
    let word = &*fold(word);
    let distance =
        word.split_once('/').filter(|(name, _)| name.eq_ignore_ascii_case("near")).map(|parts| parts.1);
    let needs_time = || "NEAR needs a time with its unit, as in NEAR/30s or NEAR/2m".to_owned();
    Ok(Kind::Operator(match (word, distance) {
        ("OR", _) => Operator::Or,
        ("AND", _) => Operator::And,
        ("NOT", _) => Operator::Not,
        ("&&" | "||" | "!", _) => return Err("the operators are written AND, OR and NOT".to_owned()),
        _ if ["station:", "date:", "since:"].iter().any(|field| word.to_lowercase().starts_with(field)) => {
            return Err("a query has no fields; choose the station and the dates apart from it".to_owned());
        }
        ("NEAR", _) => return Err(needs_time()),
        // Elsewhere a bare number counts words, so it is not taken for seconds.
        (_, Some(time)) if time.ends_with(char::is_alphabetic) => {
            Operator::Near(time.parse().map_err(|_| needs_time())?)
        }
        (_, Some(time)) if !time.starts_with(char::is_alphabetic) => return Err(needs_time()),
        // Other search tools leave a term out like this. Searching for it instead would mislead.
        _ if word.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic)) => {
            return Err("to leave a term out, write NOT before it".to_owned());
        }
        _ => return Ok(Kind::Words),
    }))
}

struct Parser<'a> {
    text: &'a str,
    aliases: &'a Aliases,
    tokens: Peekable<std::vec::IntoIter<Token>>,
    keywords: Vec<Keyword>,
}

fn tightness(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 0,
        Operator::And | Operator::Not => 1,
        Operator::Near(_) | Operator::NotNear(_) => 2,
    }
}

impl Parser<'_> {
    /// The whole query, or what follows the bracket at `opening` up to the one that closes it.
    fn group(&mut self, opening: Option<Range<usize>>, depth: usize) -> Result<Node, Fault> {
        let node = self.joined(0, depth)?;
        let (place, problem) = match (self.tokens.next(), opening) {
            (None, None) | (Some((Kind::Close, _)), Some(_)) => return Ok(node),
            (None, Some(opening)) => (opening, "this bracket is never closed"),
            (Some((Kind::Close, place)), None) => (place, "this bracket closes nothing"),
            (Some((_, place)), _) => {
                (place, "put AND, OR, NOT or NEAR/30s before this, or double quotes around the whole phrase")
            }
        };
        Err((place, problem.to_owned()))
    }

    /// Operands joined by operators that are at least as tight as `loosest`.
    fn joined(&mut self, loosest: u8, depth: usize) -> Result<Node, Fault> {
        let mut left = self.operand(depth)?;
        while let Some(&(Kind::Operator(operator), _)) = self.tokens.peek()
            && tightness(operator) >= loosest
        {
            self.tokens.next();
            let right = self.joined(tightness(operator) + 1, depth)?;
            left = Node::Pair(operator, Box::new([left, right]));
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Node, Fault> {
        let end = self.text.trim_end().len();
        let (place, problem) = match self.tokens.next() {
            Some((Kind::Words | Kind::Quoted, place)) => return self.term(place),
            Some((Kind::Open, place)) if depth < DEEPEST_NESTING => {
                return self.group(Some(place), depth + 1);
            }
            Some((Kind::Open, place)) => (place, format!("brackets nest at most {DEEPEST_NESTING} deep")),
            Some((Kind::Operator(Operator::Not), place)) => {
                (place, "NOT needs a term before it, as in `apple NOT pie`".to_owned())
            }
            Some((_, place)) => (place, "a term is missing before this".to_owned()),
            None => (end..end, "a term is missing here".to_owned()),
        };
        Err((place, problem))
    }

    fn term(&mut self, place: Range<usize>) -> Result<Node, Fault> {
        // In quotes, AND and the rest are words, which a term takes only in lower case.
        let words = self.text[place.clone()].trim_matches(QUOTES).split_whitespace();
        let lower = |word: &str| {
            if ["AND", "OR", "NOT"].contains(&word) { word.to_lowercase() } else { word.to_owned() }
        };
        let keyword = self.aliases.keyword(&words.map(lower).collect::<Vec<_>>().join(" "));
        let keyword = keyword.map_err(|error| (place.clone(), error.to_string()))?;
        match self.keywords.iter().position(|known| known.label() == keyword.label()) {
            Some(known) if self.keywords[known] == keyword => Ok(Node::Term(known)),
            Some(_) => Err((place, "this term has other aliases earlier in the query".to_owned())),
            None if self.keywords.len() == MOST_TERMS => {
                Err((place, format!("a query has at most {MOST_TERMS} terms")))
            }
            None => {
                self.keywords.push(keyword);
                Ok(Node::Term(self.keywords.len() - 1))
            }
        }
    }
}
