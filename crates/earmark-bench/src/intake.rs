//! Times the indexing side of a fleet, whose workers answer at once with made-up results.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use earmark_engine::fleet::{Address, Fleet, Hearing, Worker};
use earmark_engine::topics::Story;
use earmark_engine::{Archive, Engine, EngineOptions, Event, IndexOptions, Input, Selection, Span, Time};

use crate::synthetic::Recipe;

const STORY_SECONDS: usize = 300;

#[derive(Args)]
pub struct Arguments {
    /// The archive to make, or to add to
    archive: PathBuf,
    #[command(flatten)]
    recipe: Recipe,
    /// A running `nats-server -js`, with no workers
    #[arg(long)]
    queue: String,
    /// The size of each stand-in for a media file, to time the sending of media
    #[arg(long, default_value_t = 0)]
    megabytes: u64,
}

pub fn run(Arguments { archive, recipe, queue, megabytes }: &Arguments) -> Result<()> {
    let (synthesiser, stand_ins) = (recipe.synthesiser()?, archive.with_extension("sent"));
    let (archive, engine, address) =
        (Archive::create(archive)?, Engine::new(&EngineOptions::default()), Address::new(queue));
    fs::create_dir(&stand_ins)?;
    for number in (archive.recordings(&Selection::default())?.len()..).take(recipe.count()) {
        let mut file = File::create(stand_ins.join(format!("synthetic-{number:07}.mp3")))?;
        writeln!(file, "{number}")?;
        file.set_len(16 + megabytes * 1_000_000)?;
    }
    let seconds = 60 * usize::from(recipe.minutes);
    let recall = move |media: &Path| {
        let first_line = BufReader::new(File::open(media).expect("it was fetched")).lines().next();
        let number = first_line.and_then(|line| line.ok()?.parse().ok()).expect("it is a stand-in");
        let mut hearing = Hearing::of(synthesiser.blocks(number));
        let story = |start: usize| {
            let [start, end] = [start, start + STORY_SECONDS].map(|it| Time::from_seconds(it as f64));
            Story::over(Span::new(start, end))
        };
        (hearing.info.track, hearing.survey) = (1, synthesiser.survey(number));
        hearing.stories = Some((0..seconds).step_by(STORY_SECONDS).map(story).collect());
        hearing
    };
    let (worker, mut options) = (Worker::connect(&address, &engine)?, IndexOptions::default());
    std::thread::spawn(move || worker.run_with(recall));
    options.fleet = Some(Fleet::new(address));

    let (began, mut count, fifth) = (Instant::now(), 0, recipe.count().div_ceil(5));
    let (mut since, hours) = (began, |count: usize| (count * seconds) as f64 / 3600.0);
    let pace = |count, since: Instant| 3600.0 * hours(count) / since.elapsed().as_secs_f64();
    for event in engine.index(&archive, Input::new([&stand_ins]), &options)? {
        if let Event::Found(..) = event? {
            count += 1;
            if count % fifth == 0 {
                println!("up to {:.0} hours: {:.0} an hour", hours(count), pace(fifth, since));
                since = Instant::now();
            }
        }
    }
    let sent = (count as u64 * megabytes) as f64 / began.elapsed().as_secs_f64();
    println!("in all: {:.0} hours an hour, and {sent:.0} MB of media a second", pace(count, began));
    Ok(fs::remove_dir_all(stand_ins)?)
}
