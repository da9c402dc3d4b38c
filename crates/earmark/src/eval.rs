//! `earmark eval`.

use anyhow::{Result, ensure};
use earmark_engine::eval::{Alignment, Figures, Plot, Reference, Term, Transcript, read_detections};
use earmark_engine::{Aliases, Kwlist, read_keyword_file};

use crate::Outcome;
use crate::arguments::{Eval, TermList};
use crate::clip::hits_path;
use crate::hits::with_ids;
use crate::output::{counted, tell, write_file};

const HEADING: [&str; 12] = [
    "",
    "terms",
    "spoken",
    "correct",
    "false",
    "ATWV",
    "MTWV",
    "at score",
    "recall",
    "precision",
    "EER",
    "false/hour",
];

pub fn run(arguments: Eval) -> Result<Outcome> {
    let reference = read_reference(&arguments)?;
    let mut detections = read_detections(&hits_path(arguments.hits)?)?;
    if detections.is_empty() {
        tell("there are no hits, so every occurrence is a miss");
    }
    if let Some(least) = arguments.min_score {
        ensure!(least.is_finite(), "--min-score must be a number");
        detections.iter_mut().for_each(|detection| detection.is_accepted = detection.score >= least);
    }
    let alignment = Alignment::new(&reference, &detections)?;
    if alignment.outside() > 0 {
        tell(format!(
            "not scored, being outside the ecf's excerpts: {}",
            counted(alignment.outside(), "hit")
        ));
    }
    for (plot, path) in [(Plot::Det, arguments.det), (Plot::Roc, arguments.roc)] {
        if let Some(path) = path {
            write_file(&path, &alignment.plot(plot))?;
        }
    }
    let by_term = if arguments.by_term { alignment.figures_by_term() } else { Vec::new() };
    let all = by_term.into_iter().chain(alignment.figures_by_group()).chain([alignment.figures()]);
    arguments.printing.format.print_all(all, Figures::clone, (&HEADING, cells))?;
    Ok(Outcome::Done)
}

fn read_reference(Eval { reference, ecf, terms, .. }: &Eval) -> Result<Reference> {
    let has_terms = !terms.keywords.is_empty() || !terms.files.is_empty();
    if reference.is_dir() {
        ensure!(
            !has_terms && ecf.is_none(),
            "a folder of tables has its own terms and recordings; leave out -k, -f and --ecf"
        );
        return Ok(Reference::read_tables(reference)?);
    }
    // Taking the terms from the hits would overlook every term that was never found.
    ensure!(has_terms, "give the terms that were searched for, with -k or -f");
    let read = Transcript::read(reference)?.reference(read_terms(terms)?, ecf.as_deref())?;
    if ecf.is_none() {
        let hours = read.length().hours();
        tell(format!(
            "with no --ecf, each recording is taken to end with its last word: {hours:.2} hours in all"
        ));
    }
    Ok(read)
}

/// A kwlist may be in any language, since its terms are only compared.
fn read_terms(list: &TermList) -> Result<Vec<Term>> {
    let mut labels: Vec<_> =
        list.keywords.iter().map(|text| Aliases::split(text).0.trim().to_owned()).collect();
    for file in &list.files {
        if !file.is_file() || Kwlist::read(file)?.is_none() {
            labels.extend(
                read_keyword_file(file, &Aliases::default())?
                    .iter()
                    .map(|keyword| keyword.label().to_owned()),
            );
        }
    }
    let terms = with_ids(list, &labels.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok(terms.into_iter().map(|(id, text)| Term { id, text, group: None }).collect())
}

fn cells(figures: &Figures) -> Vec<String> {
    let counts =
        [figures.terms, figures.spoken, figures.correct, figures.false_alarms].map(|count| count.to_string());
    let Figures {
        atwv,
        mtwv,
        mtwv_threshold,
        recall,
        precision,
        equal_error_rate,
        false_alarms_per_hour,
        ..
    } = *figures;
    let measures =
        [atwv, mtwv, mtwv_threshold, recall, precision, equal_error_rate, Some(false_alarms_per_hour)];
    let measures = measures.map(|measure| measure.map_or("-".to_owned(), |measure| format!("{measure:.3}")));
    let aligned = counts
        .into_iter()
        .chain(measures)
        .zip(&HEADING[1..])
        .map(|(cell, name)| format!("{cell:>0$}", name.len()));
    [figures.group.clone()].into_iter().chain(aligned).collect()
}
