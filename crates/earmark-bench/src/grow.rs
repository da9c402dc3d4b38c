//! Fills an archive with varied lattices, through the path that indexing takes.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use earmark_engine::archive::{Heard, Labels, Media};
use earmark_engine::{Archive, Block, Length, Selection, Source, Span, Time};
use fastrand::Rng;
use rayon::prelude::*;

use crate::vary::Varier;

const STATIONS: usize = 20;
/// The index is extended after this many hours, which leaves it in several parts, as use would.
const HOURS_AT_ONCE: usize = 50;

#[derive(Args)]
pub struct Arguments {
    /// The archive to make, or to go on with
    archive: PathBuf,
    /// An archive of real recordings; repeat for more
    #[arg(long, required = true)]
    from: Vec<PathBuf>,
    /// How large it is to be
    #[arg(long)]
    hours: usize,
    /// The length of each recording
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..))]
    minutes: u16,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut real: Vec<Vec<Block>> = Vec::new();
    for archive in &arguments.from {
        let archive = Archive::open(archive)?;
        for recording in archive.recordings(&Selection::default())? {
            real.push(archive.blocks(&recording, Span::ALL)?.collect::<Result<_, _>>()?);
        }
    }
    let varier = Varier::new(&real.iter().flatten().next().context("those archives are empty")?.vocabulary);
    let (archive, minutes) = (Archive::create(&arguments.archive)?, usize::from(arguments.minutes));
    let stand_ins = arguments.archive.with_extension("media");
    fs::create_dir_all(&stand_ins)?;

    let add = |&number: &usize| -> Result<()> {
        let (mut rng, mut draft, mut now) = (Rng::with_seed(number as u64), archive.draft()?, Time::ZERO);
        let mut blocks =
            (0..).flat_map(|story| &real[Rng::with_seed((number << 20 | story) as u64).usize(..real.len())]);
        while let Some(block) =
            blocks.next().filter(|_| now < Time::ZERO + Length::from_seconds(60.0 * minutes as f64))
        {
            let block = varier.vary(block, now, &mut rng);
            draft.push(&block)?;
            now = block.span.end;
        }
        let (path, mut labels) = (stand_ins.join(format!("synthetic-{number:07}.mp3")), Labels::default());
        fs::write(&path, number.to_string())?;
        labels.station = Some(format!("Synthetic {}", number % STATIONS));
        labels.time = Some(format!("{}m", (1 + number / STATIONS) * minutes).parse()?);
        let (source, heard) = (Source::File(path), Heard { track: 1, ..Heard::default() });
        draft.commit(&Media::examine(&source)?, heard, &labels.details(&source, None).0)?;
        Ok(())
    };
    let numbers: Vec<_> =
        (archive.recordings(&Selection::default())?.len()..arguments.hours * 60 / minutes).collect();
    let mut indexing = 0.0;
    for numbers in numbers.chunks((HOURS_AT_ONCE * 60).div_ceil(minutes)) {
        numbers.par_iter().try_for_each(add)?;
        let started = Instant::now();
        archive.extend_index()?;
        indexing += started.elapsed().as_secs_f64();
    }
    let hours = archive.scope(&Selection::default())?.listened.hours();
    println!("{hours:.0} synthetic hours; building and merging the index took {indexing:.1} s");
    Ok(())
}
