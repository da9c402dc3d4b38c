//! Aliases that are saved once, and join their term wherever it is typed.

use std::collections::HashMap;

use crate::english::{Said, readings};
use crate::keyword::term_and_aliases;
use crate::morpheme::letters_of;
use crate::{Error, Keyword};

/// Terms and their aliases. A term is known in any spelling that is said the same way, so `Kyiv` is
/// `KYIV` and `U.S.` is `US`, but `WHO` is not `who`.
#[derive(Clone, Debug, Default)]
pub struct Aliases {
    terms: Vec<(String, Vec<String>)>,
    places: HashMap<Vec<Said>, Vec<usize>>,
}

/// What makes two terms one. Outside English, that is their letters.
fn identities(term: &str) -> Vec<Vec<Said>> {
    if term.trim().starts_with('@') {
        return vec![vec![Said::Word(crate::fold::fold(term.trim()).to_lowercase())]];
    }
    readings(term).unwrap_or_else(|_| vec![vec![Said::Word(letters_of(term))]])
}

/// Whether two terms are said the same way.
pub fn is_same_term(a: &str, b: &str) -> bool {
    a == b || {
        let others = identities(b);
        identities(a).iter().any(|identity| others.contains(identity))
    }
}

impl Aliases {
    /// Gives `term` one more alias.
    pub fn add(&mut self, term: &str, alias: &str) {
        let known = self.places_of(term).into_iter().find(|&place| self.terms[place].0 == term);
        let place = known.unwrap_or_else(|| {
            for identity in identities(term) {
                self.places.entry(identity).or_default().push(self.terms.len());
            }
            self.terms.push((term.to_owned(), Vec::new()));
            self.terms.len() - 1
        });
        self.terms[place].1.push(alias.to_owned());
    }

    /// Each term, as it was saved, with its aliases.
    pub fn iter(&self) -> impl Iterator<Item = &(String, Vec<String>)> {
        self.terms.iter()
    }

    /// Those of [`Aliases::iter`] that are `term`.
    pub fn of(&self, term: &str) -> impl Iterator<Item = &(String, Vec<String>)> {
        self.places_of(term).into_iter().map(|place| &self.terms[place])
    }

    fn places_of(&self, term: &str) -> Vec<usize> {
        let identities = if self.terms.is_empty() { Vec::new() } else { identities(term) };
        let mut places: Vec<_> =
            identities.iter().filter_map(|identity| self.places.get(identity)).flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// The term and the aliases of `term = alias | alias`, whether or not they can be searched for.
    pub fn split(text: &str) -> (&str, Vec<&str>) {
        term_and_aliases(text)
    }

    /// Reads `term` or `term = alias | alias`, and adds the saved aliases of each.
    pub fn keyword(&self, text: &str) -> Result<Keyword, Error> {
        let (term, mut aliases) = term_and_aliases(text);
        let typed = [&[term], &aliases[..]].concat();
        for saved in typed.iter().flat_map(|text| self.of(text)).flat_map(|(_, saved)| saved) {
            if saved != term.trim() && !aliases.contains(&saved.as_str()) {
                aliases.push(saved);
            }
        }
        Keyword::new(term, &aliases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_alias_joins_its_term_however_that_is_typed() {
        let mut aliases = Aliases::default();
        for (term, alias) in
            [("Kyiv", "Kiev"), ("U.S.", "America"), ("Beyoncé", "bayonsay"), ("東京", "Tokyo")]
        {
            aliases.add(term, alias);
        }
        let cases = [
            ("KYIV", "Kiev"),
            ("kyiv = Keev | Kiev", "Keev|Kiev"),
            ("US", "America"),
            ("us", ""),
            ("beyonce", "bayonsay"),
            ("東 京", "Tokyo"),
            ("Kiev", ""),
            ("the capital = kyiv", "kyiv|Kiev"),
            ("Kiev = Kyiv", "Kyiv"),
        ];
        for (typed, expected) in cases {
            assert_eq!(aliases.keyword(typed).unwrap().aliases().join("|"), expected, "{typed}");
        }
    }
}
