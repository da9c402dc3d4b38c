//! Lines for standard output and standard error, in which users' text stays text.

use std::io::{self, Write};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value};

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
        (self == Self::Csv).then(|| csv_line(fields(&R::default()).keys()))
    }

    /// `record` as a line; nothing for text, which each command words itself.
    pub fn line(self, record: &impl Serialize) -> Option<String> {
        match self {
            Self::Text => None,
            Self::Jsonl => Some(Value::Object(fields(record)).to_string()),
            Self::Csv => Some(csv_line(fields(record).values().map(csv_cell))),
        }
    }
}

fn fields(record: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("records are plain structs"),
    }
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
fn csv_cell(value: &Value) -> String {
    match value {
        Value::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn csv_line(cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("writing to memory cannot fail");
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned()
}

/// `text` with control characters spelt out, so that a file name cannot drive the terminal.
pub fn printable(text: impl ToString) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.to_string().chars().map(escape).collect()
}

/// The heard words among their neighbours.
pub fn in_context(hit: &earmark_engine::Hit) -> String {
    let heard = console::style(format!("[{}]", printable(&hit.heard))).bold();
    format!("{} {heard} {}", printable(&hit.before), printable(&hit.after)).trim().to_owned()
}

/// Prints a note, warning or error.
pub fn tell(message: impl ToString) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "earmark: {}", printable(message));
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn csv_cells_are_never_formulas() {
        let record = json!({"query": "=1+1", "recording": "a,\"b\"", "lattice": -2.5});
        assert_eq!(Format::Csv.line(&record).unwrap(), "'=1+1,\"a,\"\"b\"\"\",-2.5");
    }

    #[test]
    fn control_characters_are_shown_not_sent() {
        assert_eq!(printable("né\u{1b}[2J\n"), "né\\u{1b}[2J\\n");
    }
}
