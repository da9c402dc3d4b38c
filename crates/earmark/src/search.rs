//! `earmark search`.

use anyhow::{Result, ensure};
use earmark_engine::archive::{self, Count, Grouping, Tally};
use earmark_engine::{Archive, CountRecord, HitRecord, Length, Mention, Order, Query, SearchOptions};

use crate::arguments::{CountBy, HitFormat, Location, Search, SearchOrder, Sought, Within};
use crate::hits::{HitPrinter, Shown};
use crate::output::{Format, counted, print, sum_up, tell};
use crate::{Outcome, cautions, spot, stories, use_threads};

/// Reading this much whole takes about a second.
const SLOW_TO_READ: Length = Length::from_millis(100 * 3600 * 1000);

/// A search that is ready to run.
pub struct Prepared {
    pub archive: Archive,
    pub queries: Vec<Query>,
    pub options: SearchOptions,
}

pub fn prepare(sought: &Sought, location: &Location) -> Result<Prepared> {
    use_threads(sought.threads.threads)?;
    let archive = location.open()?;
    let aliases = archive.aliases()?;
    let typed =
        (!sought.query.is_empty()).then(|| Query::parse(&sought.query.join(" "), &aliases)).transpose()?;
    typed.iter().filter_map(cautions::about_phrase).for_each(tell);
    let queries: Vec<_> =
        typed.into_iter().chain(sought.terms.read(&aliases)?.into_iter().map(Query::from)).collect();

    let mut options = SearchOptions::default();
    (options.selection, options.matching) = (sought.choosing.selection()?, sought.matching.options()?);
    (options.without_repeats, options.with_wrong) = (sought.no_repeats, sought.with_wrong);
    options.topics = sought.topics.topics.clone();
    options.within = match sought.within {
        Within::Story => archive::Within::Story,
        Within::Recording => archive::Within::Recording,
    };
    options.order = match sought.order {
        SearchOrder::Time => Order::Time,
        SearchOrder::Newest => Order::Newest,
        SearchOrder::Score => Order::Score,
    };
    Ok(Prepared { archive, queries, options })
}

pub fn run(arguments: Search, location: &Location) -> Result<Outcome> {
    if let Some(options) = arguments.acoustic.options(arguments.sought.matching.min_score)? {
        return spot::search_by_hmm(&arguments, options, location);
    }
    let Prepared { archive, queries, mut options } = prepare(&arguments.sought, location)?;
    let scope = archive.scope(&options.selection)?;
    cautions::about_search(&archive, &scope, &queries, &options, arguments.stories)?.iter().for_each(tell);
    let keywords: Vec<_> = queries.iter().flat_map(Query::keywords).cloned().collect();
    options.limit = arguments.output.limit.map(usize::from);
    let texts: Vec<_> = queries.iter().map(|query| &**query.text()).collect();
    let mut printer = HitPrinter::new(&arguments.output, &arguments.sought.terms, &texts, &keywords)?;
    let search = archive.search(queries.iter().cloned(), &options)?;
    if search.unindexed() > SLOW_TO_READ {
        let hours = search.unindexed().hours();
        tell(format!(
            "{hours:.0} hours must be read whole, which is slow: there are over 2,000 terms, or the index lacks \
             those hours and `earmark check` will rebuild it"
        ));
    }
    let mut has_failed = false;
    let outcome = if arguments.stories {
        ensure!(arguments.output.format != HitFormat::Kwslist, "a kwslist holds hits, not stories");
        stories::print_found(
            search.stories(),
            options.selection.timezone.as_ref(),
            arguments.output.format.records(),
        )?
    } else if let Some(group) = arguments.count_by {
        ensure!(arguments.output.format != HitFormat::Kwslist, "a kwslist holds hits, not counts");
        let grouping = match group {
            CountBy::Day => Grouping::Day,
            CountBy::Station => Grouping::Station,
            CountBy::Recording => Grouping::Recording,
        };
        let (tally, errors) = search.tally(grouping);
        has_failed = !errors.is_empty();
        errors.iter().for_each(tell);
        print_counts(&tally, grouping, arguments.output.format.records())?;
        if tally.counts().any(|count| count.mentions > 0) { Outcome::Done } else { Outcome::NoHits }
    } else {
        print(printer.header())?;
        for found in search {
            has_failed |= found.is_err();
            let Ok(mention) = found.map_err(tell) else { continue };
            let Mention { recording, query, hit, .. } = &mention;
            let zone = options.selection.timezone.as_ref();
            let record = HitRecord::of_mention(&mention, zone);
            print(printer.line(Shown {
                query,
                source: &recording.source,
                archived: Some(recording),
                zone,
                hit,
                record,
            })?)?;
        }
        let (recordings, hours) = (counted(scope.recordings, "recording"), scope.listened.hours());
        sum_up(format!("{} in {recordings}, {hours:.1} hours", counted(printer.count, "hit")));
        let (last, outcome) = printer.finish();
        print(last)?;
        outcome
    };
    Ok(if has_failed { Outcome::Failed } else { outcome })
}

fn print_counts(tally: &Tally, grouping: Grouping, format: Format) -> Result<()> {
    let name = match grouping {
        Grouping::Day => "day",
        Grouping::Station => "station",
        _ => "recording",
    };
    let cells = |count: &Count| {
        let group = match grouping {
            Grouping::Day => {
                count.day.map(|day| format!("{day} {}", count.zones.join(", ")).trim().to_owned())
            }
            Grouping::Station => count.station.clone(),
            _ => Some(format!("{}  {}", count.first.id, count.first.source)),
        };
        let (mentions, hours) = (format!("{:8}", count.mentions), format!("{:14.2}", count.listened.hours()));
        vec![count.query.to_string(), group.unwrap_or("(not known)".to_owned()), mentions, hours]
    };
    format.print_all(
        tally.counts(),
        |count| CountRecord::new(count, grouping),
        (&["query", name, "mentions", "hours listened"], cells),
    )
}
