//! What a search must read, and the reading of it.

use std::sync::{Arc, OnceLock};

use earmark_audio::Span;
use earmark_spot::{Damaged, Hit, Place, Probe, Query, SpotOptions};
use earmark_topics::Story;
use rayon::prelude::*;

use super::Within;
use super::memory::Recall;
use super::whole::WholeReading;
use crate::index::{Index, Segment};
use crate::{Archive, Archived, Error};

/// With more terms than this, reading every lattice is about as quick, and needs far less memory.
const MOST_PROBES: usize = 2000;

const PROBES_AT_ONCE: usize = 64;

/// A place that the index gave for one term.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub place: Place,
    /// In [`Plan::probes`].
    pub probe: u16,
    pub segment: u16,
}

/// Some reading in one recording.
pub(super) enum Work {
    /// The whole of it, since the index cannot say where.
    Whole,
    /// All the leads that it has. They are divided up when their turn comes, unless they must be read together.
    Leads(Vec<Lead>),
    /// One lead of a query that is one term.
    Lead(Lead),
    /// All the leads of a query with operators.
    Query(usize, Vec<Lead>),
}

/// Hits, each with its query's place in [`Plan::queries`]; and why there may be more.
pub(super) type Findings = (Vec<(usize, Hit)>, Option<Error>);

/// Boxed, since there is a place for every recording and few are filled.
type Stories = Box<Result<Vec<Story>, Error>>;

struct Term {
    probe: Probe,
    recall: Recall,
    /// Its query's place in [`Plan::queries`], and its own in that query.
    query: usize,
    place: usize,
}

pub(super) struct Plan {
    archive: Archive,
    pub index: Arc<Index>,
    pub queries: Vec<Query>,
    /// The terms of each query in turn.
    probes: Vec<Term>,
    options: SpotOptions,
    whole: OnceLock<WholeReading>,
    within: Within,
    /// For each recording of the listing, read when they are first needed.
    stories: Vec<OnceLock<Stories>>,
}

enum Failure {
    Index,
    Lattice(Error),
}

impl From<Damaged> for Failure {
    fn from(_: Damaged) -> Self {
        Self::Index
    }
}

impl Plan {
    pub fn new(
        archive: &Archive,
        queries: Vec<Query>,
        options: &SpotOptions,
        within: Within,
    ) -> Result<Self, Error> {
        let terms: Vec<_> = (0..)
            .zip(&queries)
            .flat_map(|(query, it)| {
                (0..).zip(it.keywords()).map(move |(term, keyword)| (keyword, query, term))
            })
            .collect();
        let probe = |&(keyword, query, place)| {
            let (probe, recall) =
                (Probe::new(keyword, options.clone())?, Recall::new(archive, keyword, options));
            Ok(Term { probe, recall, query, place })
        };
        let probes = if terms.len() > MOST_PROBES {
            Vec::new()
        } else {
            terms.par_iter().map(probe).collect::<Result<_, Error>>()?
        };
        let index = archive.index()?;
        let plan = Self {
            archive: archive.clone(),
            stories: vec![OnceLock::new(); index.listing.len()],
            index,
            within,
            queries,
            probes,
            options: options.clone(),
            whole: OnceLock::new(),
        };
        if plan.probes.is_empty() {
            let _ = plan.whole.set(WholeReading::new(&plan.queries, options)?);
        }
        Ok(plan)
    }

    /// The work for each recording that `is_chosen` and may have hits, by its place in the listing.
    pub fn work(&self, is_chosen: impl Fn(&Archived) -> bool + Sync) -> Vec<(usize, Work)> {
        let chosen =
            |recording: &Option<usize>| recording.filter(|&place| is_chosen(&self.index.listing[place]));
        let of_segment = |(number, segment): (usize, &Segment)| -> Vec<_> {
            let recordings: Vec<_> = segment.recordings.iter().map(chosen).collect();
            match self.leads(number, &recordings) {
                Some(leads) => {
                    let each = recordings.into_iter().zip(leads).filter(|(_, leads)| !leads.is_empty());
                    each.filter_map(|(recording, leads)| Some((recording?, Work::Leads(leads)))).collect()
                }
                None => recordings.into_iter().flatten().map(|recording| (recording, Work::Whole)).collect(),
            }
        };
        let uncovered =
            self.index.uncovered.iter().filter_map(|&place| Some((chosen(&Some(place))?, Work::Whole)));
        // One at a time, so that only one need be in memory. Each lookup uses every thread.
        uncovered.chain(self.index.segments.iter().enumerate().flat_map(of_segment)).collect()
    }

    /// For each of the `recordings` of a segment, its leads; none for those that are not chosen.
    /// Nothing, if the segment cannot say.
    fn leads(&self, segment: usize, recordings: &[Option<usize>]) -> Option<Vec<Vec<Lead>>> {
        let mut leads = vec![Vec::new(); recordings.len()];
        let Some((first, last)) =
            recordings.iter().position(Option::is_some).zip(recordings.iter().rposition(Option::is_some))
        else {
            return Some(leads);
        };
        if self.probes.is_empty() {
            return None;
        }
        let Segment { name, concordance, .. } = &self.index.segments[segment];
        let places = |Term { probe, recall, .. }: &Term| {
            recall.places(*name, first..last + 1, |recordings| concordance.places(probe, recordings))
        };
        for (start, probes) in (0..).step_by(PROBES_AT_ONCE).zip(self.probes.chunks(PROBES_AT_ONCE)) {
            let found: Vec<_> = probes.par_iter().map(places).collect();
            for (probe, places) in (start..).zip(found) {
                for &place in
                    places.ok()?.iter().filter(|place| recordings[place.recording as usize].is_some())
                {
                    leads[place.recording as usize].push(Lead { place, probe, segment: segment as u16 });
                }
            }
        }
        self.index.release();
        Some(leads)
    }

    /// One recording's `leads`, as pieces of work that stand alone.
    pub fn divide(&self, mut leads: Vec<Lead>) -> Vec<Work> {
        leads.sort_unstable_by(|a, b| {
            (a.probe, a.place.identity())
                .cmp(&(b.probe, b.place.identity()))
                .then(b.place.ceiling.total_cmp(&a.place.ceiling))
        });
        leads.dedup_by_key(|lead| (lead.probe, lead.place.identity()));
        let query_of = |lead: &Lead| self.probes[usize::from(lead.probe)].query;
        let mut work = Vec::new();
        for leads in leads.chunk_by(|a, b| query_of(a) == query_of(b)) {
            let (place, query) = (query_of(&leads[0]), &self.queries[query_of(&leads[0])]);
            let may_occur =
                |term| leads.iter().any(|lead| self.probes[usize::from(lead.probe)].place == term);
            if query.is_one_term() {
                work.extend(leads.iter().copied().map(Work::Lead));
            } else if query.may_match(&may_occur) {
                work.push(Work::Query(place, leads.to_vec()));
            }
        }
        work
    }

    /// The stories of `recording`; none, if it has not been divided.
    pub fn stories(&self, recording: usize) -> Result<&[Story], Error> {
        let read =
            || Box::new(self.archive.stories(&self.index.listing[recording]).map(Option::unwrap_or_default));
        self.stories[recording].get_or_init(read).as_deref().map_err(Error::clone)
    }

    pub fn story_of(&self, recording: usize, hit: &Hit) -> Result<Option<&Story>, Error> {
        let stories = self.stories(recording)?;
        Ok(Story::place_of(stories, hit.span.middle()).map(|place| &stories[place]))
    }

    /// The hits of `query`, from all those of its terms in `recording`.
    fn select(&self, recording: usize, query: usize, mut hits: Vec<Hit>) -> Result<Vec<(usize, Hit)>, Error> {
        let is_by_story = self.within == Within::Story && self.queries[query].spans_stories();
        let stories = if is_by_story { self.stories(recording)? } else { &[] };
        let select = |hits| {
            self.queries[query].select(hits, |hit| Story::place_of(stories, hit.span.middle()).unwrap_or(0))
        };
        let is_wrong = |hit: &Hit| self.index.listing[recording].is_wrong(hit);
        // A wrong hit bears on no other. It is given where it would be if it had no mark, so that the mark can be undone.
        let wrong = if hits.iter().any(is_wrong) { select(hits.clone()) } else { Vec::new() };
        hits.retain(|hit| !is_wrong(hit));
        let chosen = select(hits).into_iter().chain(wrong.into_iter().filter(is_wrong));
        Ok(chosen.map(|hit| (query, hit)).collect())
    }

    pub fn read(&self, recording: usize, work: &Work) -> Findings {
        let mut found = Vec::new();
        match self.follow_all(recording, work, &mut found) {
            Ok(()) => (found, None),
            Err(Failure::Lattice(error)) => (found, Some(error)),
            Err(Failure::Index) => {
                self.read_whole(recording).unwrap_or_else(|error| (Vec::new(), Some(error)))
            }
        }
    }

    fn follow_all(
        &self,
        recording: usize,
        work: &Work,
        found: &mut Vec<(usize, Hit)>,
    ) -> Result<(), Failure> {
        match work {
            Work::Whole => return Err(Failure::Index),
            Work::Lead(lead) => {
                found.extend(
                    self.follow(recording, lead)?
                        .map(|hit| (self.probes[usize::from(lead.probe)].query, hit)),
                );
            }
            Work::Query(query, leads) => {
                let hits = leads.iter().filter_map(|lead| self.follow(recording, lead).transpose());
                found.extend(
                    self.select(recording, *query, hits.collect::<Result<_, _>>()?)
                        .map_err(Failure::Lattice)?,
                );
            }
            Work::Leads(leads) => {
                // One damaged block spoils only its own leads.
                let outcomes: Vec<_> = self
                    .divide(leads.clone())
                    .iter()
                    .map(|work| self.follow_all(recording, work, found))
                    .collect();
                return outcomes.into_iter().collect();
            }
        }
        Ok(())
    }

    fn follow(&self, recording: usize, lead: &Lead) -> Result<Option<Hit>, Failure> {
        let read =
            |span| self.archive.blocks(&self.index.listing[recording], span)?.collect::<Result<_, _>>();
        let Segment { name, concordance, .. } = &self.index.segments[usize::from(lead.segment)];
        let Term { probe, recall, .. } = &self.probes[usize::from(lead.probe)];
        recall.hit(*name, &lead.place, || {
            concordance.hit_at(probe, &lead.place, |span| read(span).map_err(Failure::Lattice))
        })
    }

    fn read_whole(&self, recording: usize) -> Result<Findings, Error> {
        let compile =
            || WholeReading::new(&self.queries, &self.options).expect("the terms compiled one by one");
        let blocks = self.archive.blocks(&self.index.listing[recording], Span::ALL)?;
        Ok(self.whole.get_or_init(compile).read(blocks, |query, hits| self.select(recording, query, hits)))
    }
}
