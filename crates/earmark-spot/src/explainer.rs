//! Why a term did or did not hit.

use earmark_lattice::Block;
use serde::Serialize;

use crate::{Hit, Spotter, Terms};

/// What became of a place that resembles a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It is reported as a hit.
    Hit,
    /// Its score is below the least that was asked for.
    LowScore,
    /// Only sound could match it, and sound does not count here. It has no score.
    NotInLattice,
    /// It is a plural, and those were not asked for. It has no score.
    UnwantedForm,
    /// It is part of a longer number. It has no score.
    LongerNumber,
    /// It is too unlike the term to be a candidate. It has no score.
    TooFar,
}

/// A place that resembles a term.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The place, as the hit that it is or would have been. Where it has no score, that is zero.
    pub hit: Hit,
    /// What became of it.
    pub verdict: Verdict,
}

/// A [`Spotter`] that also gives out what it rejects.
pub struct Explainer {
    spotter: Spotter,
    /// Takes every run of words for a candidate, so that there is always a nearest one to show.
    unsieved: Spotter,
}

impl Explainer {
    /// An explainer at the start of a recording.
    pub fn new(terms: &Terms) -> Self {
        Self {
            spotter: Spotter::keeping_misses(terms, true),
            unsieved: Spotter::keeping_misses(terms, false),
        }
    }

    /// Takes the next block, or none at the end, and returns the attempts that it settles. A place
    /// that has another verdict may also come as [`Verdict::TooFar`]; the other one holds.
    pub fn push(&mut self, block: Option<&Block>) -> Vec<Attempt> {
        let too_far =
            |Attempt { hit, .. }| Attempt { hit: Hit { score: 0.0, ..hit }, verdict: Verdict::TooFar };
        self.spotter
            .attempts(block)
            .into_iter()
            .chain(self.unsieved.attempts(block).into_iter().map(too_far))
            .collect()
    }
}
