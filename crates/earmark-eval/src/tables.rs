//! A reference as three tables in a folder, which lists the occurrences outright.

use std::collections::HashMap;
use std::path::Path;

use earmark_audio::{Length, Span, Time};

use crate::nist::seconds;
use crate::reference::composed;
use crate::rows::read_rows;
use crate::text::read_text;
use crate::{Error, Reference, Term};

/// An occurrence may span a whole utterance, which must not make any hit in it right.
const LONGEST_HIT: Length = Length::from_millis(5000);
const EVERY_TERM: &str = "*";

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
