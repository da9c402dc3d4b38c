//! The `earmark` command: flags in, library calls, lines out.

mod alias;
mod arguments;
mod catalogue;
mod clip;
mod enrol;
mod eval;
mod explain;
mod fleet_view;
mod hits;
mod index;
mod output;
mod report;
mod search;
mod serve;
mod service;
mod session;
mod sounds;
mod spot;
mod stories;
mod topic_models;
mod topics;
mod transcript;
mod upkeep;
mod watch;
mod watch_log;
mod worker;

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use earmark_engine::cautions;

use arguments::{Arguments, Command, Topics};

/// How a command ended, as grep's exit codes have it.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Done = 0,
    NoHits = 1,
    Failed = 2,
}

fn main() -> ExitCode {
    let Arguments { command, location } = Arguments::parse();
    let outcome = match command {
        Command::Spot(arguments) => spot::run(arguments, &location),
        Command::Transcript(arguments) => transcript::run(arguments, &location),
        Command::Explain(arguments) => explain::run(arguments, &location),
        Command::Index(arguments) => index::run(arguments, &location),
        Command::Search(arguments) => search::run(arguments, &location),
        Command::Watch(arguments) => watch::run(arguments, &location),
        Command::Serve(arguments) => serve::run(arguments, &location),
        Command::Worker(arguments) => worker::run(arguments),
        Command::Alerts(arguments) => watch_log::alerts(arguments, &location),
        Command::Outages(arguments) => watch_log::outages(arguments, &location),
        Command::Hold(arguments) => catalogue::hold(arguments, &location),
        Command::Stories(arguments) => stories::run(arguments, &location),
        Command::Topics(Topics::Show(arguments)) => topics::show(arguments, &location),
        Command::Topics(Topics::Train(arguments)) => topic_models::train(arguments),
        Command::Topics(Topics::Eval(arguments)) => topic_models::eval(arguments),
        Command::Topics(Topics::Keywords(arguments)) => topic_models::keywords(arguments),
        Command::Report(arguments) => report::run(arguments, &location),
        Command::Clip(arguments) => clip::run(arguments, &location),
        Command::Segment(arguments) => sounds::segment(arguments, &location),
        Command::Denoise(arguments) => sounds::denoise(arguments),
        Command::Enrol(arguments) => enrol::run(arguments, &location),
        Command::List(arguments) => catalogue::list(arguments, &location),
        Command::Edit(arguments) => catalogue::edit(arguments, &location),
        Command::Remove(arguments) => catalogue::remove(arguments, &location),
        Command::Alias(arguments) => alias::run(arguments, &location),
        Command::Check(arguments) => upkeep::check(arguments, &location),
        Command::Backup(arguments) => upkeep::backup(arguments, &location),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Completions { shell } => print_completions(shell),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        // Whoever closed the pipe, as `head` does, has all that they wanted.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return Outcome::Done;
        }
        format!("{error:#}").lines().for_each(output::tell);
        Outcome::Failed
    });
    ExitCode::from(outcome as u8)
}

/// Sets the threads that search and build the index.
fn use_threads(count: Option<NonZeroUsize>) -> anyhow::Result<()> {
    let count = count.map_or(0, |count| count.get().min(earmark_engine::MOST_THREADS));
    Ok(rayon::ThreadPoolBuilder::new().num_threads(count).build_global()?)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "earmark", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}
