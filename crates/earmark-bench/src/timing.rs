//! Times searches. Each term is searched once, so that nothing can answer from memory.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use earmark_engine::{Aliases, Archive, Order, Query, SearchOptions, read_keyword_file};

const LIMIT: usize = 100;

#[derive(Args)]
pub struct Arguments {
    /// The archive to search
    archive: PathBuf,
    /// A keyword file
    terms: PathBuf,
    /// Time this earmark program, start to exit, instead of the library
    #[arg(long)]
    program: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (archive, mut options) = (Archive::open(&arguments.archive)?, SearchOptions::default());
    (options.order, options.limit) = (Order::Score, Some(LIMIT));
    let (mut timings, mut hits) = (Vec::new(), 0);
    for keyword in read_keyword_file(&arguments.terms, &Aliases::default())? {
        let (term, started) = (keyword.label().to_owned(), Instant::now());
        hits += match &arguments.program {
            None => archive
                .search([Query::from(archive.aliases()?.keyword(&term)?)], &options)?
                .collect::<Result<Vec<_>, _>>()?
                .len(),
            Some(program) => {
                let mut command = Command::new(program);
                command.args(["search", "--order", "score", "--limit", &LIMIT.to_string(), "-k", &term]);
                let output = command.arg("--archive").arg(&arguments.archive).output()?;
                ensure!(
                    matches!(output.status.code(), Some(0 | 1)),
                    "{}",
                    String::from_utf8_lossy(&output.stderr)
                );
                output.stdout.iter().filter(|&&byte| byte == b'\n').count()
            }
        };
        timings.push((started.elapsed().as_secs_f64() * 1000.0, term));
    }
    timings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, total) = (timings.len(), timings.iter().map(|timing| timing.0).sum::<f64>());
    let percentile = |percent: usize| timings[(count * percent).div_ceil(100) - 1].0;
    let slowest: Vec<_> =
        timings.iter().rev().take(5).map(|(millis, term)| format!("{term} {millis:.0}")).collect();
    println!(
        "{count} terms, {:.0} hits each; in ms: mean {:.1}, median {:.1}, 95% under {:.1}; slowest: {}",
        hits as f64 / count as f64,
        total / count as f64,
        percentile(50),
        percentile(95),
        slowest.join(", ")
    );
    Ok(())
}
