//! One keyword, made ready for looking up.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::columns::Patterns;
use super::{Entry, Row};
use crate::form::{Ending, Form, Keys};
use crate::gate::{self, Inside, KeyKind, Role};
use crate::likeness::Likeness;
use crate::spoken::Spoken;
use crate::terms::Compiled;
use crate::{Calibration, Error, Keyword, SpotOptions, Terms, Tongue};

/// A keyword, compiled for any number of concordances.
pub struct Probe {
    pub(super) terms: Terms,
    /// For each [`Tongue`], made when a concordance first has it.
    sought: [OnceLock<Sought>; Tongue::ALL.len()],
}

/// The keyword in one tongue.
pub(super) struct Sought {
    pub terms: Arc<Compiled>,
    /// For each [`KeyKind`].
    pub patterns: [Patterns; 2],
}

impl Probe {
    /// Compiles `keyword`.
    pub fn new(keyword: &Keyword, options: SpotOptions) -> Result<Self, Error> {
        Ok(Self { terms: Terms::new(std::slice::from_ref(keyword), options)?, sought: Default::default() })
    }

    pub(super) fn in_tongue(&self, tongue: Tongue) -> &Sought {
        self.sought[tongue as usize].get_or_init(|| {
            let terms = self.terms.in_tongue(tongue).clone();
            let patterns = KeyKind::BOTH.map(|kind| {
                let keys = wanted_forms(&terms).flat_map(|form| kind.of(&form.keys));
                Patterns::new(keys.map(Vec::as_slice).collect(), kind, tongue)
            });
            Sought { terms, patterns }
        })
    }
}

impl Sought {
    /// The most that `row` can be to any form, if it fits so `inside` one of them.
    pub(super) fn role(&self, row: &Row, inside: Inside) -> Role {
        let role =
            |form| gate::role(form, row.keys[KeyKind::Spelling as usize].len(), row.is_unusual, inside);
        wanted_forms(&self.terms).map(role).collect()
    }

    pub(super) fn has_number(&self) -> bool {
        self.terms.forms.iter().any(|form| form.number_edges.contains(&true))
    }

    /// The most words in which a form is usually heard.
    pub(super) fn most_words(&self) -> usize {
        let count = |form: &Form| {
            form.words.iter().map(|word| if word.is_initials { word.text.len() } else { 1 }).sum()
        };
        self.terms.forms.iter().map(count).max().unwrap_or(0)
    }

    /// The ceilings of `run`, wherever it was heard.
    pub(super) fn ceilings<'a>(&self, run: &[&Spoken], calibration: &'a Calibration) -> Ceilings<'a> {
        let keys = Keys::of_run(run);
        let is_admitted = |form: &&Form| gate::admits(form, self.terms.siblings(form), run, &keys);
        let likeness = |form| (Likeness::new(form, run), [[None; 8]; 2]);
        Ceilings {
            calibration,
            min_score: self.terms.options.min_score,
            forms: wanted_forms(&self.terms).filter(is_admitted).map(likeness).collect(),
        }
    }
}

/// The other forms only take places from these.
fn wanted_forms(terms: &Compiled) -> impl Iterator<Item = &Form> {
    terms.forms.iter().filter(|form| form.ending != Ending::Unwanted)
}

/// The highest scores that one run of words can have.
pub(super) struct Ceilings<'a> {
    calibration: &'a Calibration,
    min_score: f32,
    /// For each form that admits it.
    forms: SmallVec<(Likeness, Known), 2>,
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
                .get_or_insert_with(|| self.calibration.ceiling(likeness, doubt, is_off_best))
        });
        ceilings.reduce(f32::max).filter(|&ceiling| ceiling >= self.min_score)
    }
}
