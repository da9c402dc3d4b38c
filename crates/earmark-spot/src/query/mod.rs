//! Terms joined by AND, OR, NOT and NEAR. A query's hits are hits of its terms; operators choose which.

mod parser;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use earmark_audio::{Length, Span};

use crate::{Aliases, Error, Hit, Keyword};

/// One term, or several joined by operators.
///
/// ```
/// use earmark_spot::{Aliases, Query};
///
/// let query = Query::parse("(Fed OR central bank) NEAR/30s rates NOT football", &Aliases::default())?;
/// assert_eq!(query.keywords().len(), 4);
/// # Ok::<(), earmark_spot::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    text: Arc<str>,
    keywords: Vec<Keyword>,
    root: Node,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    /// A place in [`Query::keywords`].
    Term(usize),
    Pair(Operator, Box<[Node; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Or,
    And,
    Not,
    Near(Length),
    NotNear(Length),
}

impl From<Keyword> for Query {
    fn from(keyword: Keyword) -> Self {
        Self { text: keyword.label().into(), keywords: vec![keyword], root: Node::Term(0) }
    }
}

impl Query {
    /// Reads a query, whose terms get their saved `aliases`. An error's last lines point to the place.
    pub fn parse(text: &str, aliases: &Aliases) -> Result<Self, Error> {
        let (keywords, root) = parser::parse(text, aliases)?;
        let is_lone_with_aliases = matches!(root, Node::Term(_)) && !Aliases::split(text).1.is_empty();
        Ok(Self {
            text: if is_lone_with_aliases { keywords[0].label() } else { text.trim() }.into(),
            keywords,
            root,
        })
    }

    /// `queries`, each once. Lone terms with the same label become one, with the aliases of all.
    pub fn merged(queries: impl IntoIterator<Item = Query>) -> Vec<Query> {
        let (mut merged, mut places) = (Vec::<Query>::new(), HashMap::new());
        for mut query in queries {
            let name = if query.is_one_term() { query.keywords[0].label() } else { &query.text };
            let place = *places.entry((query.is_one_term(), name.to_owned())).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(known) if query.is_one_term() => known.keywords[0].absorb(query.keywords.remove(0)),
                Some(_) => {}
                None => merged.push(query),
            }
        }
        merged
    }

    /// The query as it was typed.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Its terms, each once.
    pub fn keywords(&self) -> &[Keyword] {
        &self.keywords
    }

    /// Whether it is one term and no more, so that each hit stands by itself.
    pub fn is_one_term(&self) -> bool {
        matches!(self.root, Node::Term(_))
    }

    /// Whether it is one unquoted phrase that holds "and", "or" or a comma, so that its writer may have meant several terms.
    pub fn looks_like_several(&self) -> bool {
        let has_operator = [" and ", " or ", " & ", " + ", "\u{3000}"]
            .iter()
            .any(|word| self.text.to_lowercase().contains(word));
        self.is_one_term()
            && *self.text == *self.keywords[0].label()
            && (has_operator || self.keywords[0].looks_like_a_list())
    }

    /// Whether a recording can have hits if only the terms that `may_occur` are in it.
    pub fn may_match(&self, may_occur: &dyn Fn(usize) -> bool) -> bool {
        self.root.may_match(may_occur)
    }

    /// Whether it has an AND or a NOT, so that its hits depend on where stories begin.
    pub fn spans_stories(&self) -> bool {
        self.root.spans_stories()
    }

    /// How long after a hit a NOT NEAR may still rule it out.
    pub fn wait(&self) -> Length {
        if self.root.has_not_near() { self.root.reach() } else { Length::ZERO }
    }

    /// The query's hits, in order, from all the `hits` of its terms in one recording. AND and NOT span
    /// the hits to which `story_of` gives one number. Where two terms hit the same words, the likelier is kept.
    pub fn select(&self, mut hits: Vec<Hit>, story_of: impl Fn(&Hit) -> usize) -> Vec<Hit> {
        hits.sort_by(|a, b| (a.span.start, a.span.end, &a.query).cmp(&(b.span.start, b.span.end, &b.query)));
        hits.dedup_by(|a, b| (a.span, &a.query) == (b.span, &b.query));
        let stories: Vec<_> = hits.iter().map(story_of).collect();
        let (chosen, mut kept) = (self.root.choose(&self.keywords, &hits, &stories), Vec::<Hit>::new());
        for hit in (0..).zip(hits).filter(|(place, _)| chosen.contains(place)).map(|(_, hit)| hit) {
            match kept
                .last_mut()
                .filter(|last| is_same_mention(last.span, hit.span) && last.query != hit.query)
            {
                Some(last) if hit.score > last.score => *last = hit,
                Some(_) => {}
                None => kept.push(hit),
            }
        }
        kept
    }
}

/// Whether two spans are of the same words. Words that follow each other on different paths can overlap a little.
pub fn is_same_mention(a: Span, b: Span) -> bool {
    let holds_middle = |a: Span, b: Span| (a.start..=a.end).contains(&b.middle());
    holds_middle(a, b) || holds_middle(b, a)
}

impl Node {
    fn may_match(&self, may_occur: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Term(term) => may_occur(*term),
            Self::Pair(Operator::Or, sides) => sides.iter().any(|side| side.may_match(may_occur)),
            Self::Pair(Operator::And | Operator::Near(_), sides) => {
                sides.iter().all(|side| side.may_match(may_occur))
            }
            Self::Pair(Operator::Not | Operator::NotNear(_), sides) => sides[0].may_match(may_occur),
        }
    }

    fn spans_stories(&self) -> bool {
        let Self::Pair(operator, sides) = self else { return false };
        matches!(operator, Operator::And | Operator::Not) || sides.iter().any(Self::spans_stories)
    }

    fn has_not_near(&self) -> bool {
        let Self::Pair(operator, sides) = self else { return false };
        matches!(operator, Operator::NotNear(_)) || sides.iter().any(Self::has_not_near)
    }

    /// The furthest that one hit can bear on another, through nested distances.
    fn reach(&self) -> Length {
        let Self::Pair(operator, sides) = self else { return Length::ZERO };
        let own = if let Operator::Near(it) | Operator::NotNear(it) = operator { *it } else { Length::ZERO };
        own + sides[0].reach().max(sides[1].reach())
    }

    /// Places in `hits`, which are in the order in which they start, and are in `stories`.
    fn choose(&self, keywords: &[Keyword], hits: &[Hit], stories: &[usize]) -> BTreeSet<usize> {
        let (operator, [left, right]) = match self {
            Self::Term(term) => {
                return (0..hits.len()).filter(|&at| *hits[at].query == *keywords[*term].label()).collect();
            }
            Self::Pair(operator, sides) => {
                (*operator, sides.each_ref().map(|side| side.choose(keywords, hits, stories)))
            }
        };
        let near = |ours: &BTreeSet<usize>, theirs: &BTreeSet<usize>, within: Length| -> BTreeSet<usize> {
            let longest = theirs.iter().map(|&at| hits[at].span.length()).max().unwrap_or_default();
            let has_partner = |&at: &usize| {
                let (span, reach) = (hits[at].span, hits[at].span.widened(within));
                let first = hits.partition_point(|hit| hit.span.start < reach.start - longest);
                let others = theirs.range(first..).map(|&other| hits[other].span);
                others
                    .take_while(|other| other.start <= reach.end)
                    .any(|other| other.end >= reach.start && !is_same_mention(span, other))
            };
            ours.iter().copied().filter(has_partner).collect()
        };
        let beside = |ours: &BTreeSet<usize>, theirs: &BTreeSet<usize>| -> BTreeSet<usize> {
            let shared: BTreeSet<_> = theirs.iter().map(|&at| stories[at]).collect();
            ours.iter().copied().filter(|&at| shared.contains(&stories[at])).collect()
        };
        match operator {
            Operator::Or => &left | &right,
            Operator::And => &beside(&left, &right) | &beside(&right, &left),
            Operator::Not => &left - &beside(&left, &right),
            Operator::Near(within) => &near(&left, &right, within) | &near(&right, &left, within),
            Operator::NotNear(within) => &left - &near(&left, &right, within),
        }
    }
}
