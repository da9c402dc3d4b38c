//! Lines for standard output and standard error, in which users' text stays text.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use earmark_engine::archive::TimeZone;
pub use earmark_engine::cautions::counted;
use earmark_engine::{Archived, Hit, Source, Time, table};
use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Jsonl,
    Csv,
}

impl Format {
    /// What comes before the first record of type `R`.
    pub fn header<R: Serialize + Default>(self) -> Option<String> {
        (self == Self::Csv).then(table::csv_header::<R>)
    }

    /// `record` as a line; nothing for text, which each command words itself.
    pub fn line(self, record: &impl Serialize) -> Option<String> {
        match self {
            Self::Text => None,
            Self::Jsonl => Some(table::json_line(record)),
            Self::Csv => Some(table::csv_row(record)),
        }
    }

    /// Prints `items` as records, or for text as columns under any `heading`.
    pub fn print_all<T, R: Serialize + Default>(
        self,
        items: impl IntoIterator<Item = T>,
        record: impl Fn(&T) -> R,
        (heading, cells): (&[&str], impl Fn(&T) -> Vec<String>),
    ) -> Result<()> {
        if self != Self::Text {
            print(self.header::<R>())?;
            return items.into_iter().try_for_each(|item| print(self.line(&record(&item))));
        }
        let heading = Some(heading.iter().map(|&cell| cell.to_owned()).collect::<Vec<_>>())
            .filter(|cells| !cells.is_empty());
        let rows: Vec<Vec<_>> = heading
            .into_iter()
            .chain(items.into_iter().map(|item| cells(&item).iter().map(printable).collect()))
            .collect();
        let width = |column: usize| {
            rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
        rows.iter().try_for_each(|row| {
            let filled = row.iter().zip(&widths).filter(|&(_, &width)| width > 0);
            let padded =
                filled.map(|(cell, &width)| console::pad_str(cell, width, console::Alignment::Left, None));
            print(padded.collect::<Vec<_>>().join("  ").trim_end().to_owned())
        })
    }
}

/// Prints a result at once.
pub fn print(line: impl Into<Option<String>>) -> Result<()> {
    line.into().map_or(Ok(()), |line| writeln!(io::stdout(), "{line}")).context("cannot write the results")
}

pub fn write_file(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// `text` with control characters spelt out, so that a file name cannot drive the terminal.
pub fn printable(text: impl ToString) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.to_string().chars().map(escape).collect()
}

/// The heard words among their neighbours.
pub fn in_context(hit: &Hit) -> String {
    if hit.acoustic.is_some() {
        return String::new();
    }
    let heard = console::style(format!("[{}]", printable(&hit.heard))).bold();
    hit.surroundings().map(printable).join(&heard.to_string())
}

/// The station, and the date and time of day at `time`, each empty where it is not known.
pub fn broadcast(recording: &Archived, time: Time, zone: Option<&TimeZone>) -> [String; 2] {
    let clock =
        recording.clock_at(time, zone).map(|clock| clock.strftime("%Y-%m-%d %H:%M:%S %Z").to_string());
    let when = clock.or_else(|| recording.date_at(time, zone).map(|date| date.to_string()));
    [recording.station.clone().unwrap_or_default(), when.unwrap_or_default()]
}

/// What is known of where and when `time` was broadcast, and then `source`.
pub fn place(source: &Source, archived: Option<&Archived>, time: Time, zone: Option<&TimeZone>) -> String {
    let known = archived.into_iter().flat_map(|archived| broadcast(archived, time, zone));
    printable(
        known.filter(|cell| !cell.is_empty()).chain([source.to_string()]).collect::<Vec<_>>().join("  "),
    )
}

/// Sums up, for a person who is watching.
pub fn sum_up(message: impl ToString) {
    if io::stderr().is_terminal() {
        tell(message);
    }
}

/// Prints a note, warning or error.
pub fn tell(message: impl ToString) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "earmark: {}", printable(message));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_shown_not_sent() {
        assert_eq!(printable("né\u{1b}[2J\n"), "né\\u{1b}[2J\\n");
    }
}
