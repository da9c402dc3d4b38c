//! What was really said in a set of recordings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use earmark_engine::{Length, Span, Time};
use serde::Deserialize;

/// As in NIST's scoring, a hit's middle may be this far outside the words.
const TOLERANCE: Length = Length::from_millis(500);
const LONGEST_PHRASE: usize = 5;
const EVERY_TERM: &str = "*";

#[derive(Deserialize)]
struct Occurrence {
    term: String,
    recording: String,
    start: f64,
    end: f64,
    kind: String,
}

/// Spans by text and recording name.
#[derive(Default)]
struct Places(HashMap<(String, String), Vec<Span>>);

impl Places {
    fn add(&mut self, text: &str, recording: &str, span: Span) {
        self.0.entry((text.to_owned(), recording.to_owned())).or_default().push(span.widened(TOLERANCE));
    }

    fn hold(&self, text: &str, recording: &str, time: Time) -> bool {
        let spans = self.0.get(&(text.to_owned(), recording.to_owned()));
        spans.is_some_and(|spans| spans.iter().any(|span| span.start <= time && time <= span.end))
    }
}

pub struct Reference {
    /// The set's own terms, whose occurrences are listed.
    pub terms: BTreeSet<String>,
    /// Each recording's words, in lower case.
    pub words: BTreeMap<String, Vec<(String, Span)>>,
    spoken: Places,
    unscored: Places,
    /// Every short run of words, by its letters.
    runs: Places,
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace([' ', '\''], "")
}

impl Reference {
    pub fn read(set: &Path) -> Result<Self> {
        let text = |name: &str| {
            std::fs::read_to_string(set.join(name))
                .with_context(|| format!("cannot read {}", set.join(name).display()))
        };
        let span = |start: f64, end: f64| Span::new(Time::from_seconds(start), Time::from_seconds(end));

        let mut words: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, line) in (1..).zip(text("words.ctm")?.lines()) {
            let seconds =
                |field: &str| field.parse::<f64>().with_context(|| format!("words.ctm, line {number}"));
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] | [";;", ..] => {}
                [recording, _, start, length, word, ..] => {
                    let when = span(seconds(start)?, seconds(start)? + seconds(length)?);
                    words.entry(recording.to_owned()).or_default().push((word.to_lowercase(), when));
                }
                _ => bail!("words.ctm, line {number}: expected recording, channel, start, length and word"),
            }
        }
        let [mut spoken, mut unscored, mut runs] = <[Places; 3]>::default();
        for (recording, words) in &words {
            for run in (1..=LONGEST_PHRASE).flat_map(|count| words.windows(count)) {
                let text: String = run.iter().map(|(word, _)| letters(word)).collect();
                runs.add(&text, recording, Span::new(run[0].1.start, run[run.len() - 1].1.end));
            }
        }
        let table = text("occurrences.tsv")?;
        for row in csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .quoting(false)
            .from_reader(table.as_bytes())
            .deserialize()
        {
            let row: Occurrence = row.context("in occurrences.tsv")?;
            let places = if row.kind == "spoken" { &mut spoken } else { &mut unscored };
            places.add(&row.term, &row.recording, span(row.start, row.end));
        }
        let terms = text("terms.txt")?
            .lines()
            .map(str::trim)
            .filter(|term| !term.is_empty())
            .map(str::to_owned)
            .collect();
        Ok(Self { terms, words, spoken, unscored, runs })
    }

    pub fn recording_count(&self) -> usize {
        self.words.len()
    }

    /// Whether `term` was said at `time`; nothing where the reference does not say, or has only
    /// `form`, the plural or possessive that matched.
    pub fn judge(&self, term: &str, form: &str, recording: &str, time: Time) -> Option<bool> {
        let is_right = match self.terms.contains(term) {
            true => self.spoken.hold(term, recording, time),
            false => self.runs.hold(&letters(term), recording, time),
        };
        let is_unscored = [term, EVERY_TERM].iter().any(|text| self.unscored.hold(text, recording, time))
            || [letters(form), letters(term) + "s"].iter().any(|text| self.runs.hold(text, recording, time));
        (is_right || !is_unscored).then_some(is_right)
    }
}
