//! Decides which of one watchlist's hits in one tape are due.
//!
//! A spotter waits for the words after a hit, which a live stream has yet to say. So the latest blocks
//! are spotted afresh, as if the tape ended there, and what was found before is passed over.

use std::collections::HashSet;
use std::sync::Arc;

use earmark_audio::{Length, Time};
use earmark_lattice::Block;
use earmark_spot::{Hit, Spotter};
use earmark_topics::Story;

use super::plan::Watchlist;

/// How much of what was spotted before is read again, and how much of that may hold a new hit.
const LEAD: Length = Length::from_millis(10_000);
const UNSETTLED: Length = Length::from_millis(2000);

/// The stories of a tape so far.
#[derive(Default)]
pub(super) struct Stories {
    pub all: Vec<Story>,
    /// How many of them have ended.
    pub ended: usize,
    /// Whether the tape has.
    pub is_final: bool,
}

impl Stories {
    /// The place of the story that holds `hit`, if that has ended.
    pub fn ended_around(&self, hit: &Hit) -> Option<usize> {
        Story::place_of(&self.all, hit.span.middle()).filter(|&place| place < self.ended)
    }
}

#[derive(Default)]
pub(super) struct Sentry {
    /// Those of its terms so far.
    hits: Vec<Hit>,
    /// The query, term and start of each hit of a query with operators that has been given out.
    given: HashSet<(Arc<str>, Arc<str>, Time)>,
    /// The hits that raised alerts, with their ids, until their stories have too.
    pub alerted: Vec<(String, Hit)>,
}

impl Sentry {
    /// The hits that are now due, each with its query. `blocks` were last looked at when they ended at `seen`.
    pub fn look(
        &mut self,
        watchlist: &Watchlist,
        blocks: &[Block],
        seen: Time,
        stories: &Stories,
    ) -> Vec<(Arc<str>, Hit)> {
        let end = blocks.last().map_or(Time::ZERO, |block| block.span.end);
        let latest = &blocks[blocks.partition_point(|block| block.span.end <= seen - LEAD)..];
        let recent = &self.hits[self.hits.partition_point(|hit| hit.span.end <= seen - LEAD)..];
        let is_new = |hit: &Hit| {
            // What lies past the end is in an overlap, where a word may be cut short.
            (seen - UNSETTLED < hit.span.end && (hit.span.middle() <= end || stories.is_final))
                && recent.iter().all(|known| {
                    known.query != hit.query
                        || !known.span.holds(hit.span.middle()) && !hit.span.holds(known.span.middle())
                })
        };
        let new: Vec<_> = Spotter::spot_all(&watchlist.terms, latest).into_iter().filter(is_new).collect();
        let lone = new.iter().filter(|hit| watchlist.lone.contains(&*hit.query));
        let mut due: Vec<_> = lone.map(|hit| (hit.query.clone(), hit.clone())).collect();
        self.hits.extend(new);

        for query in &watchlist.joined {
            let is_its = |hit: &&Hit| query.keywords().iter().any(|keyword| keyword.label() == &*hit.query);
            let story_of = |hit: &Hit| stories.ended_around(hit).unwrap_or(usize::MAX);
            for hit in query.select(self.hits.iter().filter(is_its).cloned().collect(), story_of) {
                // A rival that begins just in time must also be said to its end.
                let has_waited =
                    query.wait() == Length::ZERO || hit.span.end + query.wait() + UNSETTLED <= end;
                let is_decided =
                    has_waited && (!query.spans_stories() || stories.ended_around(&hit).is_some());
                if (is_decided || stories.is_final)
                    && self.given.insert((query.text().clone(), hit.query.clone(), hit.span.start))
                {
                    due.push((query.text().clone(), hit));
                }
            }
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use earmark_audio::Span;
    use earmark_lattice::synthetic;
    use earmark_spot::{Aliases, Query, SpotOptions};

    use super::*;

    /// For each block in turn, the words of the hits that it makes due. A story ends with the `first_story` blocks.
    fn due(query: &str, text: &str, first_story: usize) -> String {
        let queries = vec![Query::parse(query, &Aliases::default()).unwrap()];
        let watchlist = Watchlist::new(String::new(), queries, SpotOptions::default()).unwrap();
        let blocks = synthetic::in_turn(text.split('|').map(|words| synthetic::frames(&format!("{words} "))));
        let (mut sentry, joint) = (Sentry::default(), blocks[first_story - 1].span.end);
        let look = |count: usize| {
            let all =
                vec![Story::over(Span::new(Time::ZERO, joint)), Story::over(Span::new(joint, Span::ALL.end))];
            let stories =
                Stories { all, ended: usize::from(count > first_story), is_final: count == blocks.len() };
            let hits = sentry.look(&watchlist, &blocks[..count], blocks[count - 1].span.start, &stories);
            hits.into_iter().map(|(_, hit)| hit.heard).collect::<Vec<_>>().join(" ")
        };
        (1..=blocks.len()).map(look).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn a_hit_is_due_once_and_as_soon_as_nothing_can_rule_it_out() {
        let cases = [
            ("budget", "the budget|and the budget|is late", "budget|budget|"),
            ("interest rates", "high interest|rates today|again", "|interest rates|"),
            ("mayor NEAR/9s budget", "the mayor|has a budget|again", "|mayor budget|"),
            ("mayor AND budget", "the mayor|has a budget|a budget|again", "||mayor budget|"),
            ("mayor NOT football", "the mayor|likes football|the mayor|again", "|||mayor"),
            ("mayor NOT NEAR/9s football", "the mayor|likes football|again", "||"),
        ];
        for (query, text, wanted) in cases {
            assert_eq!(due(query, text, 2), wanted, "{query}");
        }
    }
}
