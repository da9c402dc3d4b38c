//! Scores a candidate, once the words after it are known.

use std::sync::Arc;

use earmark_audio::{Length, Span};

use crate::english::{continues_number, trailing_number};
use crate::form::{Ending, Form};
use crate::heard::{Heard, said};
use crate::matcher::Match;
use crate::path::Steps;
use crate::terms::Compiled;
use crate::track::Track;
use crate::{Attempt, Evidence, Hit, Verdict};

/// Words of context on each side of a hit.
pub(crate) const CONTEXT_WORDS: usize = 6;
/// A number goes on only if its next word comes this soon.
const LONGEST_PAUSE_IN_NUMBER: Length = Length::from_millis(250);

/// A match, and the index of the track that it is on.
pub(crate) struct Candidate {
    pub found: Match,
    pub track: usize,
}

pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub score: f32,
    evidence: Evidence,
}

pub(crate) struct Judge<'a> {
    pub terms: &'a Compiled,
    /// The first is the best path.
    pub tracks: &'a [Track],
    pub steps: &'a Steps,
}

impl Judge<'_> {
    pub fn weigh(&self, Candidate { found, track }: &Candidate) -> Judgement {
        let (form, options, slots) = (&self.terms.forms[found.form], &self.terms.options, found.slots());
        let ([before, _, after], [_, best, _]) =
            (self.tracks[*track].split(&slots), self.tracks[0].split(&slots));
        let steps = self.steps.around(&slots, before.last().map(Arc::as_ref), after.first().map(Arc::as_ref));
        let evidence = Evidence::gather(form, &found.words, best, steps);
        let (verdict, score) = match options.calibration.score(&evidence, options.exact) {
            _ if form.ending == Ending::Unwanted => (Verdict::UnwantedForm, 0.0),
            _ if is_part_of_longer_number(form, [before, &found.words, after]) => {
                (Verdict::LongerNumber, 0.0)
            }
            None => (Verdict::NotInLattice, 0.0),
            Some(score) if score < options.min_score => (Verdict::LowScore, score),
            Some(score) => (Verdict::Hit, score),
        };
        Judgement { verdict, score, evidence }
    }

    pub fn describe(&self, found: &Match, Judgement { verdict, score, evidence }: Judgement) -> Attempt {
        let (form, [before, _, after]) =
            (&self.terms.forms[found.form], self.tracks[0].split(&found.slots()));
        let text = |words: &[Arc<Heard>]| {
            words.iter().map(|heard| heard.word.text.as_str()).collect::<Vec<_>>().join(" ")
        };
        let hit = Hit {
            query: self.terms.labels[form.keyword].clone(),
            span: Span::new(found.words[0].word.span.start, found.words[found.words.len() - 1].word.span.end),
            score,
            heard: text(&found.words),
            before: text(&before[before.len().saturating_sub(CONTEXT_WORDS)..]),
            after: text(&after[..after.len().min(CONTEXT_WORDS)]),
            form: form.to_string(),
            evidence,
        };
        Attempt { hit, verdict }
    }
}

fn is_part_of_longer_number(form: &Form, [before, heard, after]: [&[Arc<Heard>]; 3]) -> bool {
    fn texts(words: &[Arc<Heard>]) -> Vec<&str> {
        said(words).map(|word| word.text.as_str()).collect()
    }
    let runs_on = |left: &[Arc<Heard>], right: &[Arc<Heard>]| {
        left.last().zip(right.first()).is_some_and(|(a, b)| a.pause_before(b) <= LONGEST_PAUSE_IN_NUMBER)
    };
    let [starts_with_number, ends_with_number] = form.number_edges;
    (starts_with_number
        && runs_on(before, heard)
        && continues_number(trailing_number(&texts(before)), &texts(heard)))
        || (ends_with_number && runs_on(heard, after) && continues_number(&texts(heard), &texts(after)))
}
