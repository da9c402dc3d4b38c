//! The `earmark` command: flags in, library calls, lines out.

mod arguments;
mod explain;
mod output;
mod session;
mod spot;
mod transcript;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command};

/// How a command ended, as grep's exit codes have it.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Done = 0,
    NoHits = 1,
    Failed = 2,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Spot(arguments) => spot::run(arguments),
        Command::Transcript(arguments) => transcript::run(arguments),
        Command::Explain(arguments) => explain::run(arguments),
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

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "earmark", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}
