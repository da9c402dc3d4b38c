//! Grows large synthetic archives from real lattices, and times searching them and adding to them.

mod grow;
mod intake;
mod synthetic;
mod timing;
mod vary;

use clap::Parser;

/// Benchmarks of earmark's archive.
#[derive(Parser)]
enum Command {
    /// Make a large synthetic archive by varying the lattices of real ones
    Grow(grow::Arguments),
    /// Time how fast `index --queue` takes in results, with no listening
    Intake(intake::Arguments),
    /// Time one search for each term: the best 100 hits
    Search(timing::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Grow(arguments) => grow::run(&arguments),
        Command::Intake(arguments) => intake::run(&arguments),
        Command::Search(arguments) => timing::run(&arguments),
    }
}
