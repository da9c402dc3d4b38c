//! Scores a candidate, once the words after it are known.

use std::sync::Arc;

use earmark_audio::{Length, Span};
use earmark_lattice::Word;

use crate::english::{continues_number, trailing_number};
use crate::form::{Ending, Form};
use crate::heard::{Heard, spoken};
use crate::likeness::Likeness;
use crate::matcher::Match;
use crate::paths::{CONTEXT_WORDS, Paths};
use crate::pronounced::Marks;
use crate::terms::Compiled;
use crate::{Attempt, Calibration, Evidence, Hit, Tongue, Verdict, korean};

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
    span: Span,
    evidence: Evidence,
}

pub(crate) struct Judge<'a> {
    pub terms: &'a Compiled,
    pub paths: &'a Paths,
    pub calibration: &'a Calibration,
    pub language: &'a Arc<str>,
}

impl Judge<'_> {
    /// The judgement, if it is a hit or misses are wanted. Most misses need no look at the lattice.
    pub fn weigh(&self, Candidate { found, track }: &Candidate, wants_miss: bool) -> Option<Judgement> {
        let (form, options, extent) = (&self.terms.forms[found.form], &self.terms.options, found.extent());
        let Paths { tracks, steps, .. } = self.paths;
        let ([before, _, after], [_, best, _]) = (tracks[*track].split(&extent), tracks[0].split(&extent));
        // A word that both paths have is one word, which an index holds once.
        let as_on_best =
            |heard: &Arc<Heard>| best.iter().find(|other| other.agrees_with(heard)).unwrap_or(heard).clone();
        let words: Vec<_> = found.words.iter().map(as_on_best).collect();
        let is_off_best = !words.iter().map(Arc::as_ptr).eq(best.iter().map(Arc::as_ptr));

        let likeness = Likeness::new(form, &spoken(&words));
        let doubt = likeness.doubt(words.iter().map(|heard| heard.doubt()));
        if !wants_miss && self.calibration.ceiling(&likeness, doubt, is_off_best) < options.min_score {
            return None;
        }
        let (letters, steps) = match form.tongue {
            Tongue::English => (
                form.keys.letters.iter().copied().filter(|&letter| letter != b'\'').collect(),
                steps.around(&extent, before.last().map(Arc::as_ref), after.first().map(Arc::as_ref)),
            ),
            _ => (steps.padded(&form.keys.letters, &extent), steps.within(&extent)),
        };
        let evidence = Evidence::gather(form, &likeness, &words, best, is_off_best, (&letters, steps));
        let (verdict, score) = match self.calibration.score(&evidence, options.exact) {
            _ if form.ending == Ending::Unwanted => (Verdict::UnwantedForm, 0.0),
            _ if is_part_of_longer_number(form, [before, &found.words, after]) => {
                (Verdict::LongerNumber, 0.0)
            }
            None => (Verdict::NotInLattice, 0.0),
            Some(score) if score < options.min_score => (Verdict::LowScore, score),
            Some(score) => (Verdict::Hit, score),
        };
        let span = Span::new(words[0].word.span.start, words[words.len() - 1].word.span.end);
        (wants_miss || verdict == Verdict::Hit).then_some(Judgement { verdict, score, span, evidence })
    }

    pub fn describe(
        &self,
        found: &Match,
        Judgement { verdict, score, span, evidence }: Judgement,
    ) -> Attempt {
        let (form, [before, _, after]) =
            (&self.terms.forms[found.form], self.paths.tracks[0].split(&found.extent()));
        let text = |words: &[Arc<Heard>]| Word::join(words.iter().map(|heard| &heard.word));
        let is_joined = |words: &[Arc<Heard>]| words.first().is_some_and(|heard| heard.word.is_joined);
        let (mut before, mut after) =
            (&before[before.len().saturating_sub(CONTEXT_WORDS)..], &after[..after.len().min(CONTEXT_WORDS)]);
        if form.tongue == Tongue::Korean {
            // Context does not begin or end inside a word.
            let is_edge = |heard: &Arc<Heard>, marks| !heard.spoken.marks.contains(marks);
            before = &before[before.iter().position(|heard| is_edge(heard, Marks::INSIDE)).unwrap_or(0)..];
            after = &after[..after
                .iter()
                .rposition(|heard| is_edge(heard, Marks::FOLLOWED))
                .map_or(after.len(), |last| last + 1)];
        }
        let hit = Hit {
            query: self.terms.labels[form.keyword].clone(),
            span,
            score,
            heard: text(&found.words),
            before: text(before),
            after: text(after),
            is_joined: [is_joined(&found.words), is_joined(after)],
            language: self.language.clone(),
            form: form.to_string(),
            word_count: found.words.len(),
            evidence,
            acoustic: None,
        };
        Attempt { hit, verdict }
    }
}

fn is_part_of_longer_number(form: &Form, [before, heard, after]: [&[Arc<Heard>]; 3]) -> bool {
    fn texts(words: &[Arc<Heard>]) -> Vec<&str> {
        words.iter().flat_map(|heard| &heard.spoken.said).map(|word| word.text.as_str()).collect()
    }
    let runs_on = |left: &[Arc<Heard>], right: &[Arc<Heard>]| {
        left.last().zip(right.first()).is_some_and(|(a, b)| a.pause_before(b) <= LONGEST_PAUSE_IN_NUMBER)
    };
    let [starts_with_number, ends_with_number] = form.number_edges;
    if form.tongue != Tongue::English {
        // Japanese numbers are one word each.
        let goes_on = |left: &[Arc<Heard>], right: &[Arc<Heard>]| {
            let pair = left.last().zip(right.first()).filter(|_| form.tongue == Tongue::Korean);
            pair.is_some_and(|(left, right)| {
                korean::continues_number(&left.spoken.said[0], &right.spoken.said[0])
            })
        };
        return (starts_with_number && goes_on(before, heard)) || (ends_with_number && goes_on(heard, after));
    }
    (starts_with_number
        && runs_on(before, heard)
        && continues_number(trailing_number(&texts(before)), &texts(heard)))
        || (ends_with_number && runs_on(heard, after) && continues_number(&texts(heard), &texts(after)))
}
