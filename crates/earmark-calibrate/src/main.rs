//! Fits the calibration that turns evidence into probabilities, and tests it by cross-validation.

mod examples;
mod fit;
mod lattices;
mod reference;
mod report;
mod terms;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use earmark_spot::{ALL_FEATURES, Calibration, LATTICE_FEATURES, WORD_FEATURES};
use rayon::prelude::*;

use examples::Example;
use lattices::Audio;
use reference::Reference;

/// Fits earmark's calibration on recordings whose words are known.
///
/// Each fold of recordings is also scored by a calibration fitted on the others. Those scores are
/// summarised on standard output and written to the work folder, as hits for the set's terms.
#[derive(Parser)]
struct Arguments {
    /// A folder with audio/, words.ctm, recordings.tsv, terms.tsv and occurrences.tsv
    set: PathBuf,
    /// Also fit on an altered copy of the audio, played TEMPO times as fast
    #[arg(long, value_name = "FOLDER[@TEMPO]")]
    also: Vec<Audio>,
    /// Where lattices are kept between runs, and held-out hits are written
    #[arg(long, value_name = "FOLDER")]
    work: PathBuf,
    /// The calibration file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A hub name or a folder
    #[arg(long)]
    model: Option<String>,
    /// How many parts the recordings are divided into
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    folds: u8,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let reference = Reference::read(&arguments.set)?;
    let terms = terms::TrainingTerms::new(&reference)?;
    let audios = [vec![Audio { folder: arguments.set.join("audio"), tempo: 1.0 }], arguments.also].concat();
    let (mut examples, mut model) = (Vec::new(), String::new());
    for (copy, audio) in audios.iter().enumerate() {
        let recordings = lattices::listen(audio, &arguments.work, arguments.model.clone())?;
        model = recordings
            .iter()
            .find_map(|(_, blocks)| blocks.first())
            .context("no audio")?
            .vocabulary
            .model
            .clone();
        examples.extend(examples::collect(&terms, &recordings, &reference, copy, audio.tempo)?);
    }
    let folds = usize::from(arguments.folds);
    ensure!(reference.recording_count() >= folds, "there are fewer recordings than folds; lower --folds");

    // The last round leaves nothing out, and is the one that is kept.
    let mut fitted: Vec<Calibration> = (0..=folds)
        .into_par_iter()
        .map(|fold| calibrate(examples.iter().filter(|example| example.recording % folds != fold), &model))
        .collect();
    for exact in [false, true] {
        let held_out =
            |example: &Example| fitted[example.recording % folds].score(&example.hit.evidence, exact);
        for (copy, audio) in audios.iter().enumerate() {
            let scored = examples.iter().filter(|example| example.copy == copy);
            let scored: Vec<_> = scored.filter_map(|example| Some((example, held_out(example)?))).collect();
            let name = format!("{}{}", audio.name(), if exact { "-exact" } else { "" });
            report::write_hits(&scored, &reference, &arguments.work.join(format!("{name}.jsonl")))?;
            report::print_reliability(&name, &scored, &reference);
        }
    }
    let json = serde_json::to_string(&fitted.pop())? + "\n";
    std::fs::write(&arguments.output, json)
        .with_context(|| format!("cannot write {}", arguments.output.display()))
}

fn calibrate<'a>(examples: impl Iterator<Item = &'a Example> + Clone, model: &str) -> Calibration {
    let in_lattice = examples.clone().filter(|example| example.hit.evidence.is_in_lattice());
    let by_sound = examples.clone().filter(|example| !example.hit.evidence.other_number);
    Calibration {
        version: Calibration::VERSION,
        model: model.to_owned(),
        language: "en".to_owned(),
        with_sound: fit::fit(&examples::thinned(by_sound, ALL_FEATURES)),
        lattice_only: fit::fit(&examples::thinned(in_lattice, LATTICE_FEATURES)),
        words_only: fit::fit(&examples::thinned(examples, WORD_FEATURES)),
    }
}
