//! The hits to be scored.

use std::path::Path;

use earmark_audio::Span;
use serde::Deserialize;

use crate::rows::read_rows;
use crate::tables::span_between;
use crate::text::read_text;
use crate::{Error, kwslist};

/// A system's claim that a term was spoken.
#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    /// The term's text, or its id.
    pub term: String,
    /// Whether that is its id.
    pub is_id: bool,
    /// The recording's path, name or stem.
    pub recording: String,
    /// Its channel, from 1; by default its first.
    pub channel: Option<u32>,
    /// When.
    pub span: Span,
    /// Higher is surer.
    pub score: f64,
    /// Whether the system stands by it. The others count only towards MTWV and the curves.
    pub is_accepted: bool,
}

#[derive(Deserialize)]
struct Line {
    query: String,
    term: Option<String>,
    recording: String,
    start: f64,
    end: f64,
    score: f64,
}

/// Reads hits as earmark prints them: JSON lines, CSV or a kwslist. `-` is standard input.
pub fn read_detections(path: &Path) -> Result<Vec<Detection>, Error> {
    let (text, mut found) = (read_text(path)?, Vec::new());
    let mut take = |[term, recording, start, end, score]: [&str; 5]| {
        let (term, recording, span) = (term.to_owned(), recording.to_owned(), span_between(start, end)?);
        found.push(Detection {
            term,
            is_id: false,
            recording,
            channel: None,
            span,
            score: read_score(score)?,
            is_accepted: true,
        });
        Ok(())
    };
    match text.trim_start().chars().next() {
        Some('<') => return kwslist::read(&text).map_err(|problem| Error::new(path.display(), problem)),
        Some('{') | None => {
            for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
                let read = serde_json::from_str(line).map_err(|error| format!("not a hit as JSON ({error})"));
                read.and_then(|Line { query, term, recording, start, end, score }| {
                    take([
                        &term.unwrap_or(query),
                        &recording,
                        &start.to_string(),
                        &end.to_string(),
                        &score.to_string(),
                    ])
                })
                .map_err(|problem| Error::new(format!("{}, line {number}", path.display()), problem))?;
            }
        }
        Some(_) => {
            // earmark's CSV guards text that looks like a formula with an apostrophe.
            let unguarded = |[query, recording, start, end, score, term]: [&str; 6]| {
                take([if term.is_empty() { query } else { term }, recording, start, end, score].map(|cell| {
                    cell.strip_prefix('\'')
                        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
                        .unwrap_or(cell)
                }))
            };
            read_rows(&text, path, (["query", "recording", "start", "end", "score", "term"], 5), unguarded)
                .map_err(|error| Error::new(error, "hits are read from --format jsonl, csv or kwslist"))?;
        }
    }
    Ok(found)
}

pub(crate) fn read_score(text: &str) -> Result<f64, String> {
    let score = text.trim().replace(',', ".").parse().ok().filter(|score: &f64| score.is_finite());
    score.ok_or_else(|| format!("{text:?} is not a score"))
}
