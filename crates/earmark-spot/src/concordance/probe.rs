//! One keyword, made ready for looking up.

use smallvec::SmallVec;

use super::columns::Patterns;
use super::{Entry, Row};
use crate::form::{Ending, Form, Keys};
use crate::gate::{self, Inside, KeyKind, Role};
use crate::likeness::Likeness;
use crate::spoken::Spoken;
use crate::{Error, Keyword, SpotOptions, Terms};

/// A keyword, compiled for any number of concordances.
pub struct Probe {
    pub(super) terms: Terms,
    /// For each [`KeyKind`].
    pub(super) patterns: [Patterns; 2],
}

impl Probe {
    /// Compiles `keyword`.
    pub fn new(keyword: &Keyword, options: SpotOptions) -> Result<Self, Error> {
        let terms = Terms::new(std::slice::from_ref(keyword), options)?;
        let patterns = KeyKind::BOTH.map(|kind| {
            let keys = wanted_forms(&terms).flat_map(|form| kind.of(&form.keys));
            Patterns::new(keys.map(Vec::as_slice).collect(), kind)
        });
        Ok(Self { terms, patterns })
    }

    /// The most that `row` can be to any form, if it fits so `inside` one of them.
    pub(super) fn role(&self, row: &Row, inside: Inside) -> Role {
        let role =
            |form| gate::role(form, row.keys[KeyKind::Spelling as usize].len(), row.is_unusual, inside);
        wanted_forms(&self.terms).map(role).collect()
    }

    pub(super) fn has_number(&self) -> bool {
        self.terms.0.forms.iter().any(|form| form.number_edges.contains(&true))
    }

    /// The most words in which a form is usually heard.
    pub(super) fn most_words(&self) -> usize {
        let count = |form: &Form| {
            form.words.iter().map(|word| if word.is_initials { word.text.len() } else { 1 }).sum()
        };
        self.terms.0.forms.iter().map(count).max().unwrap_or(0)
    }

    /// The ceilings of `run`, wherever it was heard.
    pub(super) fn ceilings(&self, run: &[&Spoken]) -> Ceilings<'_> {
        let keys = Keys::of_run(run);
        let is_admitted = |form: &&Form| gate::admits(form, self.terms.0.siblings(form), run, &keys);
        let likeness = |form| (Likeness::new(form, run), [[None; 8]; 2]);
        Ceilings {
            options: self.terms.options(),
            forms: wanted_forms(&self.terms).filter(is_admitted).map(likeness).collect(),
        }
    }
}

/// The other forms only take places from these.
fn wanted_forms(terms: &Terms) -> impl Iterator<Item = &Form> {
    terms.0.forms.iter().filter(|form| form.ending != Ending::Unwanted)
}

/// The highest scores that one run of words can have.
pub(super) struct Ceilings<'a> {
    options: &'a SpotOptions,
    /// For each form that admits it.
    forms: SmallVec<[(Likeness, Known); 2]>,
}

/// The ceilings worked out so far: on and off the best path, by doubt.
type Known = [[Option<f32>; 8]; 2];

impl Ceilings<'_> {
    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// The ceiling where the run was heard as `entries`, if that could be a hit.
    pub fn at(&mut self, entries: &[Entry], is_off_best: bool) -> Option<f32> {
        let ceilings = self.forms.iter_mut().map(|(likeness, known)| {
            let doubt = likeness.doubt(entries.iter().map(|entry| entry.doubt()));
            *known[usize::from(is_off_best)][usize::from(doubt.0)]
                .get_or_insert_with(|| self.options.calibration.ceiling(likeness, doubt, is_off_best))
        });
        ceilings.reduce(f32::max).filter(|&ceiling| ceiling >= self.options.min_score)
    }
}
