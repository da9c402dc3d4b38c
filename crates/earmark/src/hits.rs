//! Prints the hits of `spot` and `search`.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Result, ensure};
use earmark_engine::archive::{Mark, TimeZone};
use earmark_engine::eval::KwslistWriter;
use earmark_engine::{Archived, Hit, HitRecord, Keyword, Kwlist, Language, Source};

use crate::Outcome;
use crate::arguments::{HitFormat, HitOutput, TermList};
use crate::output::{Format, in_context, place, printable};

/// Longer terms push their line's context out of the column instead of widening every line.
const WIDEST_TERM_COLUMN: usize = 24;

/// One hit, and all that is shown with it.
pub struct Shown<'a> {
    pub query: &'a str,
    pub source: &'a Source,
    pub archived: Option<&'a Archived>,
    pub zone: Option<&'a TimeZone>,
    pub hit: &'a Hit,
    pub record: HitRecord,
}

pub struct HitPrinter {
    records: Format,
    kwslist: Option<Kwslist>,
    width: usize,
    pub count: usize,
}

struct Kwslist {
    writer: KwslistWriter,
    /// Ids and texts.
    terms: Vec<(String, String)>,
    file_name: String,
    least_accepted: f32,
    /// Those of the hits, by name.
    languages: BTreeSet<String>,
    started: Instant,
}

impl HitFormat {
    pub fn records(self) -> Format {
        match self {
            Self::Jsonl => Format::Jsonl,
            Self::Csv => Format::Csv,
            Self::Text | Self::Kwslist => Format::Text,
        }
    }
}

impl HitPrinter {
    /// For the hits of `queries`, whose terms are `keywords` and came in part from `list`.
    pub fn new(output: &HitOutput, list: &TermList, queries: &[&str], keywords: &[Keyword]) -> Result<Self> {
        ensure!(
            output.decide.is_none() || output.format == HitFormat::Kwslist,
            "--decide is for --format kwslist"
        );
        let kwslist = (output.format == HitFormat::Kwslist).then(|| -> Result<_> {
            let file_name = list
                .files
                .first()
                .and_then(|file| file.file_name())
                .unwrap_or_default()
                .display()
                .to_string();
            let terms = with_ids(list, queries)?;
            Ok(Kwslist {
                writer: KwslistWriter::default(),
                terms,
                file_name,
                least_accepted: output.decide.unwrap_or(0.0),
                languages: BTreeSet::new(),
                started: Instant::now(),
            })
        });
        let width =
            keywords.iter().map(|keyword| console::measure_text_width(keyword.label())).max().unwrap_or(0);
        Ok(Self {
            records: output.format.records(),
            kwslist: kwslist.transpose()?,
            width: width.min(WIDEST_TERM_COLUMN),
            count: 0,
        })
    }

    pub fn header(&self) -> Option<String> {
        self.records.header::<HitRecord>()
    }

    pub fn line(
        &mut self,
        Shown { query, source, archived, zone, hit, record }: Shown,
    ) -> Result<Option<String>> {
        self.count += 1;
        if let Some(Kwslist { writer, least_accepted, languages, .. }) = &mut self.kwslist {
            languages.insert(Language::from_code(&hit.language).to_string().to_lowercase());
            writer.push(query, &source.to_string(), hit.span, hit.score, hit.score >= *least_accepted)?;
            return Ok(None);
        }
        Ok(self.records.line(&record).or_else(|| {
            let (place, term, width) =
                (place(source, archived, hit.span.start, zone), printable(&hit.query), self.width);
            let term = console::pad_str(&term, width, console::Alignment::Left, None);
            Some(
                format!("{place}  {}  {:.2}  {term}  {}", hit.span.start, hit.score, in_context(hit))
                    .trim_end()
                    .to_owned()
                    + if record.is_repeat() { "  (aired before)" } else { "" }
                    + if record.mark() == Some(Mark::Wrong) { "  (marked wrong)" } else { "" },
            )
        }))
    }

    /// What comes after the last hit, and how the search went.
    pub fn finish(self) -> (Option<String>, Outcome) {
        let xml = |it: Kwslist| {
            let language = Vec::from_iter(it.languages).join(" ");
            it.writer.finish(&it.terms, &it.file_name, &language, it.started.elapsed().as_secs_f64())
        };
        (self.kwslist.map(xml), if self.count > 0 { Outcome::Done } else { Outcome::NoHits })
    }
}

/// The ids and texts of the kwlists in `list`, and then the other `queries` as their own ids.
pub fn with_ids(list: &TermList, queries: &[&str]) -> Result<Vec<(String, String)>> {
    let mut terms = Vec::new();
    for file in list.files.iter().filter(|file| file.is_file()) {
        terms.extend(Kwlist::read(file)?.into_iter().flat_map(|kwlist| kwlist.terms));
    }
    let mut known: std::collections::HashSet<_> = terms.iter().map(|(_, text)| text.clone()).collect();
    terms.extend(
        queries
            .iter()
            .filter(|&&query| known.insert(query.to_owned()))
            .map(|&query| (query.to_owned(), query.to_owned())),
    );
    Ok(terms)
}
