//! Searches an archive, best first. The index bounds where each unread place's hits can come in the
//! order, so a hit is given out once nothing unread can come before it, and the rest may never be read.

mod by_story;
mod memory;
mod order;
mod plan;
mod tally;
mod whole;

use std::collections::{BinaryHeap, VecDeque};
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use earmark_audio::{Length, Span};
use earmark_spot::{Hit, Query, SpotOptions};
use earmark_topics::is_among;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::disk::Lock;
use crate::{Archive, Archived, Error, ErrorKind, Selection, has_topic};
use by_story::Gathered;
pub use by_story::{StoryMentions, StorySearch};
pub(crate) use memory::Memory;
pub use order::{Cursor, Order};
use order::{Rank, Ranked};
use plan::{Lead, Plan, Work};
pub use tally::{Count, Grouping, Tally};

/// How many leads are read at once, at least and at most. A minute of a whole reading counts as one.
const BATCH: std::ops::RangeInclusive<usize> = 16..=1024;
/// Each lead that is read can bring a large page of the index into memory.
const RELEASE_AFTER: usize = 256;

/// How to search. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SearchOptions {
    /// How terms are matched.
    pub matching: SpotOptions,
    /// Where to search.
    pub selection: Selection,
    /// Only in stories that have one of these topics, as [`is_among`] reads them. With none, anywhere.
    pub topics: Vec<String>,
    /// Leaves out the hits in audio that has aired before. Operators still see them.
    pub without_repeats: bool,
    /// Also gives the hits that were [marked](Archive::mark) wrong. Operators never see them.
    pub with_wrong: bool,
    /// What AND and NOT span.
    pub within: Within,
    /// The order of the hits.
    pub order: Order,
    /// How many hits to give at most.
    pub limit: Option<usize>,
    /// Only the hits that come after this one, of a search for the same queries in the same order.
    pub after: Option<Cursor>,
    /// Once this is set, the search ends with an error.
    pub cancel: Option<Arc<AtomicBool>>,
}

/// What AND and NOT span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Within {
    /// A story; or a whole recording, if that has not been divided into stories.
    #[default]
    Story,
    /// A recording.
    Recording,
}

/// A hit in an archive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mention {
    /// Where it is.
    pub recording: Arc<Archived>,
    /// The query, as it was typed.
    pub query: Arc<str>,
    /// The hit. Its own `query` is the term that was heard.
    pub hit: Hit,
    /// Its place in the order.
    pub cursor: Cursor,
}

/// The hits of a search, read as they are asked for. An `Err` item names a recording that could not
/// be read, and the search goes on: do not drop errors, or "no hits" may mean "could not read".
pub struct Search {
    plan: Plan,
    options: SearchOptions,
    /// Each with its recording's place in the listing.
    unread: BinaryHeap<Ranked<Rank, (usize, Work)>>,
    found: BinaryHeap<Ranked<Cursor, (usize, Mention)>>,
    /// Set if stories are wanted. Each recording's leads are then read together, so that its stories are complete.
    gathered: Option<Gathered>,
    /// A hit can be found twice, if the index fails part of the way through: its recording, query and span.
    seen: FxHashSet<(usize, usize, Span)>,
    faulty: FxHashSet<usize>,
    errors: VecDeque<Error>,
    given: usize,
    /// Pieces of work done since the index was last released.
    done: usize,
    unindexed: Length,
    _reading: Option<File>,
}

impl Archive {
    /// Searches for `queries`, in the recordings that are there now. The hits of a term are those
    /// that spotting it in the same recordings gives.
    pub fn search(
        &self,
        queries: impl IntoIterator<Item = Query>,
        options: &SearchOptions,
    ) -> Result<Search, Error> {
        options.selection.validate()?;
        // A copy on a read-only disk may have no lock, and needs none.
        let reading = Lock::Reading.share(self.path()).ok();
        let plan = Plan::new(self, Query::merged(queries), &options.matching, options.within)?;
        let topics = (!options.topics.is_empty()).then(|| self.topics_by_lattice()).transpose()?;
        let is_chosen = |recording: &Archived| {
            options.selection.span_of(recording).is_some()
                && topics.as_ref().is_none_or(|all| {
                    all.get(&recording.lattice)
                        .is_some_and(|its| its.lines().any(|its| is_among(&options.topics, its)))
                })
        };
        // Those whose topics are not known are not searched, so they must not count as listened to.
        let is_unjudged = |&place: &usize| {
            topics.as_ref().is_some_and(|all| !all.contains_key(&plan.index.listing[place].lattice))
        };
        let faulty = (0..plan.index.listing.len()).filter(is_unjudged).collect();
        let (work, options) = (plan.work(is_chosen), options.clone());
        let mut search = Search {
            plan,
            options,
            unread: BinaryHeap::with_capacity(work.len()),
            found: BinaryHeap::new(),
            gathered: None,
            seen: FxHashSet::default(),
            faulty,
            errors: VecDeque::new(),
            given: 0,
            done: 0,
            unindexed: Length::ZERO,
            _reading: reading,
        };
        work.into_iter().for_each(|(recording, work)| search.queue(recording, work));
        Ok(search)
    }
}

impl Search {
    /// How much audio must be read whole, and so slowly, because the index lacks it or is damaged,
    /// or because there are over 2,000 terms.
    pub fn unindexed(&self) -> Length {
        self.unindexed
    }

    fn queue(&mut self, place: usize, work: Work) {
        let recording = &*self.plan.index.listing[place];
        let Some(chosen) = self.options.selection.span_of(recording) else { return };
        let rank = |starts: Span, ceiling| {
            let SearchOptions { order, after, .. } = self.options;
            let is_past = after.is_some_and(|after| order.last_rank(recording, starts) < after.rank);
            (starts.start < chosen.end && chosen.start <= starts.end && !is_past)
                .then(|| order.rank(recording, starts, ceiling))
        };
        let of_lead = |lead: &Lead| rank(lead.place.starts().within(recording.span()), lead.place.ceiling);
        let best = match &work {
            Work::Whole => {
                self.unindexed += recording.length;
                rank(recording.span(), 1.0)
            }
            Work::Lead(lead) => of_lead(lead),
            Work::Leads(leads) | Work::Query(_, leads) => leads.iter().filter_map(of_lead).min(),
        };
        self.unread.extend(best.map(|rank| Ranked(rank, (place, work))));
    }

    /// Does the most promising of the unread work, on all threads.
    fn read_more(&mut self) {
        if self.options.cancel.as_ref().is_some_and(|cancel| cancel.load(Relaxed)) {
            (self.unread, self.found) = Default::default();
            return self
                .errors
                .push_back(Error::new(ErrorKind::Cancelled, "the search was stopped before its end"));
        }
        let wanted = self
            .options
            .limit
            .map_or(self.given, |limit| (limit - self.given).saturating_sub(self.found.len()));
        let (mut room, mut batch) = (wanted.clamp(*BATCH.start(), *BATCH.end()), Vec::new());
        while room > 0 || batch.len() < rayon::current_num_threads() {
            let Some(Ranked(_, (recording, work))) = self.unread.pop() else { break };
            room = room.saturating_sub(match work {
                Work::Leads(leads) if self.gathered.is_none() => {
                    self.plan.divide(leads).into_iter().for_each(|work| self.queue(recording, work));
                    continue;
                }
                Work::Whole => 1 + self.plan.index.listing[recording].length.seconds() as usize / 60,
                Work::Leads(ref leads) | Work::Query(_, ref leads) => leads.len(),
                Work::Lead(_) => 1,
            });
            batch.push((recording, work));
        }
        let read: Vec<_> =
            batch.par_iter().map(|(recording, work)| self.plan.read(*recording, work)).collect();
        self.done += batch.len();
        if self.done >= RELEASE_AFTER {
            self.plan.index.release();
            self.done = 0;
        }
        for (&(place, _), (hits, fault)) in batch.iter().zip(read) {
            let needs_stories = self.gathered.is_some() || !self.options.topics.is_empty();
            let fault = fault.or_else(|| needs_stories.then(|| self.plan.stories(place).err()).flatten());
            self.errors.extend(fault.filter(|_| self.faulty.insert(place)));
            let recording = &self.plan.index.listing[place];
            let chosen = self.options.selection.span_of(recording).unwrap_or_default();
            for (query, hit) in hits {
                let start = hit.span.start;
                let story = needs_stories.then(|| self.plan.story_of(place, &hit).ok().flatten()).flatten();
                let rank = self.options.order.rank(recording, Span::new(start, start), hit.score);
                let cursor = Cursor { rank, ties: [query as i64, hit.span.end.millis() as i64] };
                if (chosen.start..chosen.end).contains(&start)
                    && self.options.after.is_none_or(|after| after < cursor)
                    && (self.options.with_wrong || !recording.is_wrong(&hit))
                    && story.map_or(self.options.topics.is_empty(), |story| {
                        has_topic(story, &self.options.topics)
                    })
                    && !(self.options.without_repeats && recording.is_repeat(hit.span))
                    && self.seen.insert((place, query, hit.span))
                {
                    let mention = Mention {
                        recording: recording.clone(),
                        query: self.plan.queries[query].text().clone(),
                        hit,
                        cursor,
                    };
                    self.gathered.iter_mut().for_each(|gathered| gathered.add(&mention, story));
                    self.found.push(Ranked(cursor, (place, mention)));
                }
            }
        }
    }

    /// The next hit, with its recording's place in the listing.
    fn next_in_listing(&mut self) -> Option<Result<(usize, Mention), Error>> {
        loop {
            if let Some(error) = self.errors.pop_front() {
                return Some(Err(error));
            }
            if Some(self.given) == self.options.limit {
                return None;
            }
            match (self.found.peek(), self.unread.peek()) {
                (Some(Ranked(found, _)), Some(Ranked(unread, _))) if *unread <= found.rank => {
                    self.read_more()
                }
                (None, Some(_)) => self.read_more(),
                _ => {
                    let Ranked(_, found) = self.found.pop()?;
                    self.given += 1;
                    return Some(Ok(found));
                }
            }
        }
    }
}

impl Iterator for Search {
    type Item = Result<Mention, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_in_listing()?.map(|(_, mention)| mention))
    }
}
