//! `earmark report`.

use anyhow::{Result, ensure};
use earmark_engine::Report;

use crate::arguments::{self, Location, ReportFormat};
use crate::output::{Format, print, tell, write_file};
use crate::search::{Prepared, prepare};
use crate::{Outcome, cautions, stories};

pub fn run(arguments: arguments::Report, location: &Location) -> Result<Outcome> {
    let Prepared { archive, queries, options } = prepare(&arguments.sought, location)?;
    let lines = match arguments.format {
        ReportFormat::Html => None,
        ReportFormat::Text => Some(Format::Text),
        ReportFormat::Jsonl => Some(Format::Jsonl),
        ReportFormat::Csv => Some(Format::Csv),
    };
    if let Some(format) = lines {
        ensure!(arguments.output.is_none(), "-o is for the HTML page; other formats go to standard output");
        cautions::about_search(&archive, &archive.scope(&options.selection)?, &queries, &options, true)?
            .iter()
            .for_each(tell);
        return stories::print_found(
            archive.search(queries, &options)?.stories(),
            options.selection.timezone.as_ref(),
            format,
        );
    }
    let mut report = Report::new(&archive, queries, &options)?;
    report.title = arguments.title.unwrap_or(report.title);
    report.cautions.iter().for_each(tell);
    report.errors.iter().for_each(tell);
    match arguments.output {
        Some(path) => write_file(&path, &report.to_html())?,
        None => print(report.to_html())?,
    }
    Ok(if report.errors.is_empty() { Outcome::Done } else { Outcome::Failed })
}
