//! `earmark watch`.

use std::sync::Once;

use anyhow::{Result, ensure};
use earmark_engine::watch::{Alert, LiveHit, Plan, StreamOptions};
use earmark_engine::{Aliases, Archive, Keyword, Query};

use crate::Outcome;
use crate::arguments::{HitFormat, Location, Watch};
use crate::hits::{HitPrinter, Shown};
use crate::output::{print, printable, tell};
use crate::service::{engine, on_signal, start_log};

pub fn run(arguments: Watch, location: &Location) -> Result<Outcome> {
    let is_desk = arguments.source.to_lowercase().ends_with(".toml") && !arguments.source.contains("://");
    let (plan, keywords) = match arguments.recall.open(location)?.1 {
        aliases if is_desk => (desk_plan(&arguments, &aliases)?, Vec::new()),
        aliases => stream_plan(&arguments, &aliases)?,
    };
    if arguments.test_alert || arguments.check {
        plan.cautions().iter().for_each(tell);
        return if arguments.test_alert { test_alerts(&plan) } else { Ok(Outcome::Done) };
    }
    let labels: Vec<_> = keywords.iter().map(Keyword::label).collect();
    let mut printer = HitPrinter::new(&arguments.output, &arguments.terms, &labels, &keywords)?;
    let archive = (is_desk || arguments.record).then(|| Archive::create(location.path()?)).transpose()?;
    start_log(arguments.log);
    let mut options = arguments.model.options();
    options.hears_music = arguments.hear_music;
    let mut watch = engine(options).watch(plan, archive.as_ref())?;
    let remote = watch.remote();
    on_signal(move || remote.stop())?;

    print(printer.header())?;
    let unprinted = Once::new();
    for Alert { message, line, hit, .. } in &mut watch {
        let as_spot = hit.map(|LiveHit { query, source, hit, record, .. }| {
            printer.line(Shown {
                query: &query,
                source: &source,
                archived: None,
                zone: None,
                hit: &hit,
                record,
            })
        });
        let printed = print(match (is_desk, arguments.output.format) {
            (true, HitFormat::Text) => Some(printable(message)),
            (true, HitFormat::Jsonl) => Some(line.to_string()),
            _ => as_spot.transpose()?.flatten(),
        });
        // A desk has other ways to tell, and goes on.
        match printed {
            Err(error) if is_desk => {
                unprinted.call_once(|| tracing::warn!("{error:#}; they are in the archive"))
            }
            printed => printed?,
        }
        if arguments.output.limit.is_some_and(|limit| printer.count == limit.get()) {
            return print(printer.finish().0).map(|()| Outcome::Done);
        }
    }
    let (was_stopped, (last, outcome)) = (watch.remote().is_stopping(), printer.finish());
    print(last)?;
    watch.finish()?;
    Ok(if was_stopped || keywords.is_empty() { Outcome::Done } else { outcome })
}

fn desk_plan(arguments: &Watch, aliases: &Aliases) -> Result<Plan> {
    let Watch { terms, station, track, window, recall, .. } = arguments;
    ensure!(
        terms.keywords.is_empty()
            && terms.files.is_empty()
            && station.is_none()
            && track.is_none()
            && window.is_none(),
        "-k, -f, --station, --track and --window are for one stream; a file of stations sets these itself"
    );
    ensure!(!recall.no_archive, "a file of stations needs an archive; name one with --archive");
    ensure!(arguments.output.format != HitFormat::Kwslist, "--format kwslist is for one stream");
    Ok(Plan::read(&arguments.source, aliases, &arguments.matching.options()?)?)
}

fn stream_plan(arguments: &Watch, aliases: &Aliases) -> Result<(Plan, Vec<Keyword>)> {
    ensure!(
        !arguments.test_alert && !arguments.check,
        "--check and --test-alert are for a .toml file of stations"
    );
    let (keywords, mut stream) = (arguments.terms.read(aliases)?, StreamOptions::default());
    ensure!(
        !keywords.is_empty() || arguments.record,
        "give terms with -k or -f, or --record the stream, or name a .toml file of stations"
    );
    (stream.station, stream.track, stream.window) =
        (arguments.station.clone(), arguments.track, arguments.window);
    let queries = keywords.iter().cloned().map(Query::from).collect();
    Ok((Plan::single(&arguments.source, &stream, queries, arguments.matching.options()?)?, keywords))
}

fn test_alerts(plan: &Plan) -> Result<Outcome> {
    let mut outcomes = Vec::new();
    for (name, sent) in plan.test_alerts() {
        outcomes.push(sent.is_ok());
        print(printable(format!(
            "{name}: {}",
            sent.map_or_else(|fault| format!("FAILED: {fault}"), |()| "sent".to_owned())
        )))?;
    }
    ensure!(!outcomes.is_empty(), "the file is sound, but has no [[recipient]] to send to");
    Ok(if outcomes.contains(&false) { Outcome::Failed } else { Outcome::Done })
}
