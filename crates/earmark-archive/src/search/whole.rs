//! Spots a search's queries in the whole of a recording, where the index cannot say what to read.

use std::collections::HashMap;
use std::sync::Arc;

use earmark_lattice::Block;
use earmark_spot::{Hit, Query, SpotOptions, Spotter, Terms};

use super::plan::Findings;
use crate::Error;

pub(super) struct WholeReading {
    /// The terms of each query with operators, and its place; and with no place, all the lone terms.
    groups: Vec<(Terms, Option<usize>)>,
    /// The place of each lone term's query.
    lone: HashMap<Arc<str>, usize>,
}

impl WholeReading {
    pub fn new(queries: &[Query], options: &SpotOptions) -> Result<Self, Error> {
        let (mut groups, mut lone, mut keywords) = (Vec::new(), HashMap::new(), Vec::new());
        for (place, query) in queries.iter().enumerate() {
            if query.is_one_term() {
                lone.insert(query.keywords()[0].label().into(), place);
                keywords.extend_from_slice(query.keywords());
            } else {
                groups.push((Terms::new(query.keywords(), options.clone())?, Some(place)));
            }
        }
        if !keywords.is_empty() {
            groups.push((Terms::new(&keywords, options.clone())?, None));
        }
        Ok(Self { groups, lone })
    }

    /// A damaged block is a gap. `select` applies the operators of the query at a place.
    pub fn read(
        &self,
        blocks: impl Iterator<Item = Result<Block, Error>>,
        select: impl Fn(usize, Vec<Hit>) -> Result<Vec<(usize, Hit)>, Error>,
    ) -> Findings {
        let mut spotters: Vec<_> =
            self.groups.iter().map(|(terms, _)| (Spotter::new(terms), Vec::new())).collect();
        let (mut found, mut fault) = (Vec::new(), None);
        for block in blocks {
            for (spotter, hits) in &mut spotters {
                hits.extend(if let Ok(block) = &block { spotter.push(block) } else { spotter.flush() });
            }
            fault = fault.or(block.err());
        }
        for (&(_, place), (mut spotter, mut hits)) in self.groups.iter().zip(spotters) {
            hits.extend(spotter.flush());
            match place {
                None => found.extend(hits.into_iter().map(|hit| (self.lone[&hit.query], hit))),
                // What could not be read might have held the term after a NOT.
                Some(_) if fault.is_some() => {}
                Some(place) => match select(place, hits) {
                    Ok(hits) => found.extend(hits),
                    Err(error) => fault = Some(error),
                },
            }
        }
        (found, fault)
    }
}
