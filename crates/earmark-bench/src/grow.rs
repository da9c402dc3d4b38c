//! Fills an archive with varied lattices, through the path that indexing takes.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use earmark_engine::archive::{Heard, Labels, Media};
use earmark_engine::{Archive, Selection, Source};
use rayon::prelude::*;

use crate::synthetic::Recipe;

const STATIONS: usize = 20;
/// The index is extended after this many hours, which leaves it in several parts, as use would.
const HOURS_AT_ONCE: usize = 50;

#[derive(Args)]
pub struct Arguments {
    /// The archive to make, or to go on with
    pub archive: PathBuf,
    #[command(flatten)]
    pub recipe: Recipe,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let synthesiser = arguments.recipe.synthesiser()?;
    let (archive, minutes) = (Archive::create(&arguments.archive)?, usize::from(arguments.recipe.minutes));
    let stand_ins = arguments.archive.with_extension("media");
    fs::create_dir_all(&stand_ins)?;

    let add = |&number: &usize| -> Result<()> {
        let mut draft = archive.draft()?;
        synthesiser.blocks(number).try_for_each(|block| draft.push(&block))?;
        let (path, mut labels) = (stand_ins.join(format!("synthetic-{number:07}.mp3")), Labels::default());
        fs::write(&path, number.to_string())?;
        labels.station = Some(format!("Synthetic {}", number % STATIONS));
        labels.time = Some(format!("{}m", (1 + number / STATIONS) * minutes).parse()?);
        let (source, heard) = (Source::File(path), Heard { track: 1, ..Heard::default() });
        draft.commit(&Media::examine(&source)?, heard, &labels.details(&source, None).0)?;
        Ok(())
    };
    let numbers: Vec<_> =
        (archive.recordings(&Selection::default())?.len()..arguments.recipe.count()).collect();
    let mut indexing = 0.0;
    for numbers in numbers.chunks((HOURS_AT_ONCE * 60).div_ceil(minutes)) {
        numbers.par_iter().try_for_each(add)?;
        let started = Instant::now();
        archive.extend_index()?;
        indexing += started.elapsed().as_secs_f64();
    }
    let hours = archive.scope(&Selection::default())?.listened.hours();
    eprintln!("{hours:.0} synthetic hours; building and merging the index took {indexing:.1} s");
    Ok(())
}
