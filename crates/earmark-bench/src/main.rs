//! Times earmark's features, and grows large synthetic archives from real lattices to time them on.

mod features;
mod grow;
mod intake;
mod synthetic;
mod timing;
mod vary;

use clap::Parser;

/// Benchmarks of earmark.
#[derive(Parser)]
enum Command {
    /// Time every feature through each interface, at two sizes
    Features(features::Arguments),
    /// Make a large synthetic archive by varying the lattices of real ones
    Grow(grow::Arguments),
    /// Time how fast `index --queue` takes in results, with no listening
    Intake(intake::Arguments),
    /// Time one search for each term: the best 100 hits
    Search(timing::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Features(arguments) => features::run(&arguments),
        Command::Grow(arguments) => grow::run(&arguments),
        Command::Intake(arguments) => intake::run(&arguments),
        Command::Search(arguments) => timing::run(&arguments),
    }
}
