//! A reference as three tables in a folder, which lists the occurrences outright.

use std::collections::HashMap;
use std::path::Path;

use earmark_audio::{Length, Span, Time};

use crate::error::read_text;
use crate::nist::seconds;
use crate::reference::composed;
use crate::{Error, Reference, Term};

/// An occurrence may span a whole utterance, which must not make any hit in it right.
const LONGEST_HIT: Length = Length::from_millis(5000);
const EVERY_TERM: &str = "*";

/// Calls `take` with the `columns` of each row of `text`. Those from `required` on may be absent.
/// The header is the first line that has the others, and its separator is the table's.
pub(crate) fn read_rows<const N: usize>(
    text: &str,
    name: &Path,
    (columns, required): ([&str; N], usize),
    mut take: impl FnMut([&str; N]) -> Result<(), String>,
) -> Result<(), Error> {
    for delimiter in [b'\t', b',', b';'] {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        let places = |row: csv::StringRecord| {
            let places = columns.map(|column| row.iter().position(|cell| cell.eq_ignore_ascii_case(column)));
            places[..required].iter().all(Option::is_some).then_some(places)
        };
        let Some(places) = rows.find_map(places) else { continue };
        for row in rows.filter(|row| row.iter().any(|cell| !cell.is_empty())) {
            let place = format!("{}, line {}", name.display(), row.position().map_or(0, csv::Position::line));
            take(places.map(|at| at.and_then(|at| row.get(at)).unwrap_or_default()))
                .map_err(|problem| Error::new(place, problem))?;
        }
        return Ok(());
    }
    Err(Error::new(
        name.display(),
        format!("it needs a header with the columns {}", columns[..required].join(", ")),
    ))
}

pub(crate) fn span_between(start: &str, end: &str) -> Result<Span, String> {
    let times = seconds(start).zip(seconds(end)).filter(|(start, end)| start <= end);
    let (start, end) =
        times.ok_or_else(|| format!("{start:?} and {end:?} are not a start and an end in seconds"))?;
    Ok(Span::new(Time::from_seconds(start), Time::from_seconds(end)))
}

impl Reference {
    /// Reads `recordings.tsv`, `terms.tsv` and `occurrences.tsv` in `folder`.
    pub fn read_tables(folder: &Path) -> Result<Self, Error> {
        let mut reference = Self { longest_hit: Some(LONGEST_HIT), ..Self::default() };
        let path = folder.join("recordings.tsv");
        read_rows(&read_text(&path)?, &path, (["id", "seconds"], 2), |[id, length]| {
            reference.trials +=
                seconds(length).ok_or_else(|| format!("{length:?} is not a number of seconds"))?;
            match reference.excerpts.insert((composed(id), 1), vec![Span::ALL]) {
                Some(_) => Err(format!("{id:?} is listed twice")),
                None => Ok(()),
            }
        })?;
        let (path, mut places) = (folder.join("terms.tsv"), HashMap::new());
        read_rows(&read_text(&path)?, &path, (["term", "group"], 1), |[text, group]| {
            places.entry(composed(text)).or_insert_with(|| {
                let group = Some(group.to_owned()).filter(|group| !group.is_empty());
                reference.terms.push(Term { id: text.to_owned(), text: text.to_owned(), group });
                reference.terms.len() - 1
            });
            Ok(())
        })?;
        let (path, columns) = (folder.join("occurrences.tsv"), ["term", "recording", "start", "end", "kind"]);
        read_rows(&read_text(&path)?, &path, (columns, 4), |[term, recording, start, end, kind]| {
            let (channel, span) = ((composed(recording), 1), span_between(start, end)?);
            // A test may use only some of the terms and recordings that the occurrences have.
            let spans = match (&*kind.to_lowercase(), places.get(&composed(term)).copied()) {
                ("spoken" | "" | "unscored", _) if !reference.excerpts.contains_key(&channel) => {
                    return Ok(());
                }
                ("spoken" | "", Some(term)) => reference.spoken.entry((term, channel)).or_default(),
                ("unscored", place) if place.is_some() || term == EVERY_TERM => {
                    reference.unscored.entry((place, channel)).or_default()
                }
                ("spoken" | "" | "unscored", _) => return Ok(()),
                _ => return Err(format!("{kind:?} is not a kind; write spoken or unscored")),
            };
            spans.push(span);
            Ok(())
        })?;
        Ok(reference)
    }
}
