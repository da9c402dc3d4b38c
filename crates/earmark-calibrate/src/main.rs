//! Fits the calibrations that turn evidence into probabilities, and tests them by cross-validation.

mod examples;
mod fit;
mod lattices;
mod reference;
mod report;
mod set;
mod terms;
mod utterances;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use earmark_engine::{Language, Tongue};
use earmark_spot::{ALL_FEATURES, Calibration, Evidence, LATTICE_FEATURES, WORD_FEATURES};
use rayon::prelude::*;

use examples::Example;
use lattices::stem;
use set::Set;

/// Fits earmark's calibrations for one language, on recordings whose words are known.
///
/// Each fold of recordings is also scored by a calibration fitted on the others. Those scores are
/// summarised on standard output and written to the work folder, as hits for each set's terms.
#[derive(Parser)]
struct Arguments {
    /// A folder with audio/, recordings.tsv, terms.tsv, occurrences.tsv, and words.ctm for English or
    /// else utterances.tsv; then the model to hear it with. Models share what they have in common
    #[arg(required = true, value_name = "SET=MODEL", value_parser = set_and_model)]
    sets: Vec<(PathBuf, String)>,
    /// The language spoken
    #[arg(long, default_value = "en")]
    language: Language,
    /// Also fit on an altered copy of the first set's audio, played TEMPO times as fast
    #[arg(long, value_name = "FOLDER[@TEMPO]", value_parser = folder_and_tempo)]
    also: Vec<(PathBuf, f64)>,
    /// Where lattices are kept between runs, and held-out hits are written
    #[arg(long, value_name = "FOLDER")]
    work: PathBuf,
    /// Where to write a calibration for each model
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// How many parts the recordings are divided into
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    folds: u8,
}

fn set_and_model(text: &str) -> Result<(PathBuf, String)> {
    let (set, model) = text.split_once('=').context("write it as SET=MODEL")?;
    Ok((set.into(), model.to_owned()))
}

fn folder_and_tempo(text: &str) -> Result<(PathBuf, f64)> {
    let (folder, tempo) = text.rsplit_once('@').unwrap_or((text, "1"));
    Ok((folder.into(), tempo.parse()?))
}

/// One copy of one set, as one model heard it.
struct HeardCopy {
    /// Its archive. Held-out hits are written beside that.
    path: PathBuf,
    /// A place in the list of models.
    model: usize,
    examples: Vec<Example>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let language = arguments.language.code();
    let models =
        Vec::from_iter(arguments.sets.iter().map(|(_, model)| model.as_str()).collect::<BTreeSet<_>>());
    let mut hearings = Vec::new();
    for (number, (folder, model)) in arguments.sets.iter().enumerate() {
        let set = Set::read(folder, Tongue::of(language))?;
        let altered = arguments
            .also
            .iter()
            .filter(|_| number == 0)
            .map(|(audio, tempo)| (stem(audio), audio.clone(), *tempo));
        for (name, audio, tempo) in [(stem(folder), folder.join("audio"), 1.0)].into_iter().chain(altered) {
            let path = arguments.work.join(model.replace(['/', '\\'], "-")).join(name);
            let examples = set.examples(&lattices::listen(&audio, &path, model)?, language, tempo);
            hearings.push(HeardCopy {
                path,
                model: models.partition_point(|other| *other < model.as_str()),
                examples,
            });
        }
    }
    let examples = || hearings.iter().flat_map(|it| it.examples.iter().map(|example| (it.model, example)));
    let (folds, names) = (usize::from(arguments.folds), examples().map(|(_, example)| &example.recording));
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    ensure!(
        names.len() >= folds,
        "fewer recordings than folds have candidates in {}; lower --folds",
        arguments.language
    );
    let fold_of = |example: &Example| names.partition_point(|name| **name < example.recording) % folds;

    // The last round leaves nothing out, and is the one that is kept.
    let fit = |fold| calibrate(examples().filter(|(_, example)| fold_of(example) != fold), language, &models);
    let fitted: Vec<_> = (0..=folds).into_par_iter().map(fit).collect();
    for (HeardCopy { path, model, examples }, exact) in
        hearings.iter().flat_map(|it| [(it, false), (it, true)])
    {
        let held_out =
            |example| Some((example, fitted[fold_of(example)][*model].score(&example.hit.evidence, exact)?));
        let scored: Vec<_> = examples.iter().filter_map(held_out).collect();
        let name = format!("{}{}.jsonl", path.display(), if exact { "-exact" } else { "" });
        report::write_hits(&scored, name.as_ref())?;
        report::print_reliability(&name, &scored);
    }
    for calibration in &fitted[folds] {
        let model = Path::new(&calibration.model).file_name().unwrap_or_default().display();
        let path = arguments.output.join(format!("{language}-{model}.json"));
        let json = serde_json::to_string(calibration)? + "\n";
        std::fs::write(&path, json).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// One for each of `models`. They are fitted as one, with a feature that tells them apart.
fn calibrate<'a>(
    examples: impl Iterator<Item = (usize, &'a Example)> + Clone,
    language: &str,
    models: &[&str],
) -> Vec<Calibration> {
    let fit = |counts: fn(&Evidence) -> bool, features| {
        let examples = examples.clone().filter(|(_, example)| counts(&example.hit.evidence));
        fit::fit(&examples::thinned(examples, features, models.len()))
    };
    let with_sound = fit(|evidence| !evidence.other_number && !evidence.other_word, ALL_FEATURES);
    let (lattice_only, words_only) =
        (fit(Evidence::is_in_lattice, LATTICE_FEATURES), fit(|_| true, WORD_FEATURES));
    let of_model = |(place, model): (usize, &&str)| {
        let marks: Vec<f32> = (1..models.len()).map(|other| f32::from(other == place)).collect();
        let [with_sound, lattice_only, words_only] =
            [&with_sound, &lattice_only, &words_only].map(|it| fit::with_fixed(it, &marks));
        let (model, language) = ((*model).to_owned(), language.to_owned());
        Calibration { version: Calibration::VERSION, model, language, with_sound, lattice_only, words_only }
    };
    models.iter().enumerate().map(of_model).collect()
}
