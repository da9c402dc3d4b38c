//! A watchlist's mentions over a period, by story, beside the hours that were listened to.

mod html;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use earmark_archive::{Archive, Count, Grouping, SearchOptions, StoryMentions};
use earmark_audio::Length;
use earmark_spot::Query;

use crate::{Error, cautions};

/// A digest, which [`Report::to_html`] makes into a page.
#[non_exhaustive]
pub struct Report {
    /// Its heading.
    pub title: String,
    /// What its reader should know of how far to trust it.
    pub cautions: Vec<String>,
    /// The stories that have hits, in the search's order.
    pub stories: Vec<StoryMentions>,
    /// The recordings that could not be read. They count as not listened to.
    pub errors: Vec<Error>,
    queries: Vec<Arc<str>>,
    options: SearchOptions,
    /// How long was listened to on each day, and on each station.
    days: Vec<Count>,
    stations: Vec<Count>,
}

/// One query's part of a report.
#[derive(Default)]
struct Totals {
    mentions: usize,
    stories: usize,
}

impl Report {
    /// Searches `archive` for `queries`. Every hit is taken, whatever limit the `options` have.
    pub fn new(archive: &Archive, queries: Vec<Query>, options: &SearchOptions) -> Result<Self, Error> {
        let (queries, mut options) = (Query::merged(queries), options.clone());
        options.limit = None;
        let cautions =
            cautions::about_search(archive, &archive.scope(&options.selection)?, &queries, &options, true)?;
        let (mut search, mut stories, mut errors) =
            (archive.search(queries.clone(), &options)?.stories(), Vec::new(), Vec::new());
        for found in &mut search {
            match found {
                Ok(found) => stories.push(found),
                Err(error) => errors.push(Error::from(error)),
            }
        }
        let [days, stations] = [Grouping::Day, Grouping::Station].map(|grouping| search.listening(grouping));
        Ok(Self {
            title: "Mentions in the news".to_owned(),
            cautions,
            stories,
            errors,
            queries: queries.iter().map(|query| query.text().clone()).collect(),
            options,
            days,
            stations,
        })
    }

    fn listened(&self) -> Length {
        self.stations.iter().map(|count| count.listened).sum()
    }

    fn totals(&self) -> HashMap<&str, Totals> {
        let mut totals = HashMap::<_, Totals>::new();
        for found in &self.stories {
            let mut seen = HashSet::new();
            for mention in &found.mentions {
                let totals = totals.entry(&*mention.query).or_default();
                totals.mentions += 1;
                totals.stories += usize::from(seen.insert(&mention.query));
            }
        }
        totals
    }
}
