//! Grows large synthetic archives from real lattices, and times searches of them.

mod grow;
mod timing;
mod vary;

use clap::Parser;

/// Benchmarks of earmark's archive.
#[derive(Parser)]
enum Command {
    /// Make a large synthetic archive by varying the lattices of real ones
    Grow(grow::Arguments),
    /// Time one search for each term: the best 100 hits
    Search(timing::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Grow(arguments) => grow::run(&arguments),
        Command::Search(arguments) => timing::run(&arguments),
    }
}
