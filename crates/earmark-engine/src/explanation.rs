//! Gathers, for one recording, why a term did or did not hit.

use earmark_audio::{Length, Span, Time};
use earmark_lattice::{Block, Coverage, Word};
use earmark_spot::{Attempt, Explainer, Terms, Transcriber, Verdict};

/// How far from a given time a place may be. People read times off a player roughly.
const NEAR: Length = Length::from_millis(2500);
/// Audio on each side that can change a hit: the longest phrase, with its context.
const INFLUENCE: Length = Length::from_millis(25_000);

/// What an [`Explanation`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// The few seconds around this time.
    At(Time),
    /// This many places, in the whole recording, that came nearest to being hits.
    NearestMisses(usize),
}

impl Focus {
    fn span(self) -> Option<Span> {
        match self {
            Self::At(time) => Some(Span::new(time, time).widened(NEAR)),
            Self::NearestMisses(_) => None,
        }
    }

    /// The part of the recording that must be recognised, if not all.
    pub(crate) fn needs(self) -> Option<Vec<Span>> {
        self.span().map(|span| vec![span.widened(INFLUENCE)])
    }
}

/// Why a term did or did not hit in one recording.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// Places that resemble the term, likeliest first. Only around a time do they include hits.
    pub attempts: Vec<Attempt>,
    /// How many hits there were within the focus.
    pub hits: usize,
    /// The words heard around the time. Empty for nearest misses.
    pub words: Vec<Word>,
    /// Stretches within the focus that the recogniser did not hear, and why.
    pub unheard: Vec<(Span, Coverage)>,
    /// Where listening ended. Before the time asked about, it is the end of the audio.
    pub end: Time,
}

pub(crate) struct Gatherer {
    focus: Focus,
    explainer: Explainer,
    reader: Transcriber,
    so_far: Explanation,
}

impl Gatherer {
    pub fn new(terms: &Terms, focus: Focus) -> Self {
        Self {
            focus,
            explainer: Explainer::new(terms),
            reader: Transcriber::default(),
            so_far: Explanation::default(),
        }
    }

    /// Takes the next block; or none at the end, and then returns the explanation.
    pub fn push(&mut self, block: Option<&Block>) -> Option<Explanation> {
        let (focus, found) = (self.focus.span(), &mut self.so_far);
        let is_in_focus = |span: Span| focus.is_none_or(|focus| focus.overlaps(span));
        let words = self.reader.push(block);
        found.words.extend(words.into_iter().filter(|word| focus.is_some() && is_in_focus(word.span)));
        for attempt in self.explainer.push(block).into_iter().filter(|attempt| is_in_focus(attempt.hit.span))
        {
            found.hits += usize::from(attempt.verdict == Verdict::Hit);
            found.attempts.push(attempt);
        }
        let Some(block) = block else { return Some(self.finish()) };
        found.end = block.span.end;
        if block.coverage != Coverage::Heard && is_in_focus(block.span) {
            match found.unheard.last_mut() {
                Some((span, coverage)) if span.end == block.span.start && *coverage == block.coverage => {
                    span.end = block.span.end
                }
                _ => found.unheard.push((block.span, block.coverage)),
            }
        }
        self.trim(block.span.start - INFLUENCE);
        None
    }

    /// Drops the attempts ending before `settled` that will not be shown, so that memory stays small.
    fn trim(&mut self, settled: Time) {
        let attempts = &mut self.so_far.attempts;
        let judged = attempts.iter().filter(|attempt| attempt.verdict != Verdict::TooFar);
        let judged: Vec<Span> = judged.map(|attempt| attempt.hit.span).collect();
        attempts.retain(|attempt| {
            attempt.verdict != Verdict::TooFar || !judged.iter().any(|span| span.overlaps(attempt.hit.span))
        });

        let errors = |Attempt { hit, .. }: &Attempt| hit.evidence.letter_errors + hit.evidence.sound_errors;
        // What a rule turned away is nearer than what merely scored low.
        let rank = |attempt: &Attempt| match attempt.verdict {
            Verdict::Hit => 0,
            Verdict::UnwantedForm | Verdict::LongerNumber if attempt.hit.evidence.same_letters => 1,
            _ => 2,
        };
        attempts.sort_by(|a, b| {
            rank(a)
                .cmp(&rank(b))
                .then(b.hit.score.total_cmp(&a.hit.score))
                .then(errors(a).total_cmp(&errors(b)))
        });
        let (mut room, shows_hits) = match self.focus {
            Focus::At(_) => (self.so_far.hits.max(2), true),
            Focus::NearestMisses(count) => (count, false),
        };
        attempts.retain(|attempt| {
            let is_shown =
                attempt.hit.span.end < settled && room > 0 && (shows_hits || attempt.verdict != Verdict::Hit);
            room -= usize::from(is_shown);
            is_shown || attempt.hit.span.end >= settled
        });
    }

    fn finish(&mut self) -> Explanation {
        self.trim(Span::ALL.end);
        std::mem::take(&mut self.so_far)
    }
}
