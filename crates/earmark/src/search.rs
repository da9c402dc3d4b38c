//! `earmark search`.

use anyhow::{Result, ensure};
use earmark_engine::archive::{Count, Grouping, Scope, Tally};
use earmark_engine::{CountRecord, HitRecord, Language, Length, Mention, Order, Query, SearchOptions, Terms};

use crate::arguments::{CountBy, HitFormat, Location, Search, SearchOrder};
use crate::hits::{HitPrinter, Shown};
use crate::output::{Format, counted, print, sum_up, tell};
use crate::{Outcome, cautions, use_threads};

/// Reading this much whole takes about a second.
const SLOW_TO_READ: Length = Length::from_millis(100 * 3600 * 1000);
const MOST_STATIONS_NAMED: usize = 20;

pub fn run(arguments: Search, location: &Location) -> Result<Outcome> {
    use_threads(arguments.threads.threads)?;
    let archive = location.open()?;
    let aliases = archive.aliases()?;
    let typed = (!arguments.query.is_empty())
        .then(|| Query::parse(&arguments.query.join(" "), &aliases))
        .transpose()?;
    if typed.as_ref().is_some_and(Query::looks_like_several) {
        tell("this is searched as one phrase; to join terms, write AND, OR or NOT in capitals");
    }
    let queries: Vec<_> =
        typed.into_iter().chain(arguments.terms.read(&aliases)?.into_iter().map(Query::from)).collect();
    let keywords: Vec<_> = queries.iter().flat_map(Query::keywords).cloned().collect();

    let mut options = SearchOptions::default();
    options.selection = arguments.choosing.selection()?;
    let scope = archive.scope(&options.selection)?;
    options.matching = arguments.matching.options()?;
    options.limit = arguments.output.limit.map(usize::from);
    options.order = match arguments.order {
        SearchOrder::Time => Order::Time,
        SearchOrder::Newest => Order::Newest,
        SearchOrder::Score => Order::Score,
    };
    tell_of_terms(&Terms::new(&keywords, options.matching.clone())?, &scope);
    tell_of_limits(&scope);

    let texts: Vec<_> = queries.iter().map(|query| &**query.text()).collect();
    let mut printer = HitPrinter::new(&arguments.output, &arguments.terms, &texts, &keywords)?;
    let search = archive.search(queries.iter().cloned(), &options)?;
    if search.unindexed() > SLOW_TO_READ {
        let hours = search.unindexed().hours();
        tell(format!(
            "{hours:.0} hours must be read whole, which is slow: there are over 2,000 terms, or the index lacks \
             those hours and `earmark check` will rebuild it"
        ));
    }
    let mut has_failed = false;
    let outcome = if let Some(group) = arguments.count_by {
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

fn tell_of_terms(terms: &Terms, scope: &Scope) {
    cautions::about_short_terms(terms).into_iter().for_each(tell);
    for (code, count) in &scope.languages {
        let place = format!("{count} of {}", counted(scope.recordings, "recording"));
        cautions::about_script(terms, &Language::from_code(code), &place).into_iter().for_each(tell);
    }
    for (code, model) in &scope.models {
        cautions::about_scores(terms, &Language::from_code(code), model).into_iter().for_each(tell);
    }
}

/// "No hits" must not hide "did not listen".
pub fn tell_of_limits(scope: &Scope) {
    for station in &scope.unknown_stations {
        let known: Vec<_> = scope.stations.iter().take(MOST_STATIONS_NAMED).cloned().collect();
        let others = if known.is_empty() {
            "none has a station".to_owned()
        } else {
            format!("there are {}", known.join(", "))
        };
        tell(format!("no recording is from the station {station:?}; {others}"));
    }
    if scope.undated > 0 {
        let undated = counted(scope.undated, "recording");
        tell(format!("left out, for lack of a broadcast time: {undated}; `earmark edit` gives one"));
    }
    if scope.superseded > 0 {
        let superseded = counted(scope.superseded, "recording");
        tell(format!(
            "left out, since their files were written over: {superseded}; --superseded takes them in"
        ));
    }
    if scope.unheard > 0 {
        tell(format!(
            "could not be heard at all: {}; `earmark check` says which, and why",
            counted(scope.unheard, "file")
        ));
    }
    if scope.recordings == 0 {
        tell("nothing was listened to there: the archive has no such recordings");
    }
    if scope.partly_heard > 0 {
        tell(format!(
            "only partly heard: {}; `earmark list` says which, and why",
            counted(scope.partly_heard, "recording")
        ));
    }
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
            Grouping::Station => count.first.station.clone(),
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
