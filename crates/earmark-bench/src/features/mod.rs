//! Times every feature through the command, the library and HTTP, on a usual input and on one ten times as large.

mod table;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use earmark_engine::{Archive, Archived, Engine, EngineOptions, IndexOptions, Input, Selection, Terms};
use earmark_server::{Server, ServerOptions};
use reqwest::blocking::Client;

use crate::grow;
use crate::synthetic::Recipe;
use table::{FEATURES, Feature, Subject};

const SIZES: [usize; 2] = [1, 10];
/// A quick job is done again, for up to this long and three times in all, and its best time is taken.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Arguments {
    /// A recording of English speech; it is looped if it is too short
    audio: PathBuf,
    /// The earmark program
    #[arg(long)]
    program: PathBuf,
    /// The usual recording's length
    #[arg(long, default_value_t = 60)]
    seconds: usize,
    /// The usual archive's size
    #[arg(long, default_value_t = 30)]
    hours: usize,
    /// Only the features whose names hold this
    #[arg(long, default_value = "")]
    only: String,
}

/// What a feature is tried on, at one size.
struct Trial<'a> {
    engine: &'a Engine,
    program: &'a Path,
    audio: PathBuf,
    /// It holds only that recording, or else is grown from the longer one.
    archive: Archive,
    recording: Arc<Archived>,
    /// A term that is spoken in it.
    term: &'a str,
    scratch: &'a Path,
}

impl Trial<'_> {
    fn input(&self) -> Input {
        Input::new([&self.audio]).archive(&self.archive)
    }

    fn terms(&self) -> Result<Terms> {
        Ok(Terms::parse([self.term])?)
    }

    /// A path that nothing has.
    fn fresh(&self) -> PathBuf {
        self.scratch.join(fastrand::u64(..).to_string())
    }

    fn filled(&self, template: &str) -> String {
        let [audio, fresh] = [&self.audio, &self.fresh()].map(|path| path.display().to_string());
        template
            .replace("/ID", &format!("/{}", self.recording.id))
            .replace("TERM", self.term)
            .replace("FRESH", &fresh)
            .replace("AUDIO", &audio)
    }

    fn by_command(&self, template: &str) -> Result<()> {
        let mut command = Command::new(self.program);
        command
            .args(template.split(' ').map(|word| self.filled(word)))
            .env("EARMARK_ARCHIVE", self.archive.path());
        let output = command.stdout(Stdio::null()).output()?;
        ensure!(output.status.success(), "{template}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Each request has a server of its own, so that none is answered from memory.
    fn by_http(&self, path: &str) -> Result<Duration> {
        let is_upload = path.starts_with("uploads");
        let archive = Archive::create(if is_upload { self.fresh() } else { self.archive.path().into() })?;
        let (server, client) = (
            Server::bind("127.0.0.1:0", &ServerOptions::default())?,
            Client::builder().no_proxy().timeout(None).build()?,
        );
        let (api, stop) = (format!("{}api/", server.url()), server.stopper());
        let get =
            |path: &str| anyhow::Ok(client.get(format!("{api}{path}")).send()?.error_for_status()?.bytes()?);
        let ask = || {
            get("session")?;
            timed(|| {
                if !is_upload {
                    return get(&self.filled(path)).map(drop);
                }
                client
                    .post(format!("{api}{path}"))
                    .body(std::fs::read(&self.audio)?)
                    .send()?
                    .error_for_status()?;
                loop {
                    match String::from_utf8_lossy(&get("uploads")?) {
                        state if state.contains("\"added\"") => return Ok(()),
                        state => ensure!(
                            state.contains("\"waiting\"") || state.contains("\"listening\""),
                            "{state}"
                        ),
                    }
                    std::thread::sleep(Duration::from_millis(20));
                }
            })
        };
        std::thread::scope(|scope| {
            scope.spawn(|| server.run(self.engine, &archive, None));
            let outcome = ask();
            stop();
            outcome
        })
    }

    /// By the command, the library and HTTP, where the feature has those.
    fn times(&self, feature: &Feature) -> Result<[Option<Duration>; 3]> {
        Ok([
            feature.command.map(|command| best(|| timed(|| self.by_command(command)))).transpose()?,
            Some(best(|| timed(|| (feature.library)(self)))?),
            feature.http.map(|path| best(|| self.by_http(path))).transpose()?,
        ])
    }
}

fn timed(job: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let began = Instant::now();
    job().map(|()| began.elapsed())
}

fn best(job: impl Fn() -> Result<Duration>) -> Result<Duration> {
    let mut times = vec![job()?];
    while times.len() < 3 && times.iter().sum::<Duration>() < PATIENCE {
        times.push(job()?);
    }
    Ok(times.into_iter().min().unwrap_or_default())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (engine, folder) = (Engine::load(&EngineOptions::default())?, tempfile::tempdir()?);
    let path = |name: &str, size: usize| folder.path().join(format!("{size}-{name}"));
    let mut recordings = Vec::new();
    for size in SIZES {
        let (mut ffmpeg, audio) = (Command::new("ffmpeg"), path("audio.mp3", size));
        ffmpeg
            .args(["-v", "error", "-stream_loop", "-1", "-i"])
            .arg(&arguments.audio)
            .arg("-t")
            .arg((size * arguments.seconds).to_string());
        ensure!(ffmpeg.arg(&audio).status()?.success(), "ffmpeg cannot read that recording");
        let archive = Archive::create(path("one", size))?;
        engine
            .index(&archive, Input::new([audio]), &IndexOptions::default())?
            .try_for_each(|event| event.map(drop))?;
        recordings.push(archive.recordings(&Selection::default())?.remove(0));
    }
    for size in SIZES {
        let recipe = Recipe { from: vec![path("one", SIZES[1])], hours: size * arguments.hours, minutes: 60 };
        grow::run(&grow::Arguments { archive: path("many", size), recipe })?;
    }
    let stories = Archive::open(path("one", 1))?.stories(&recordings[0])?.unwrap_or_default();
    let term = stories
        .iter()
        .flat_map(|story| &story.keywords)
        .next()
        .context("no story was found in that recording")?;

    println!(
        "In ms, for {} s of audio or {} synthetic hours, and for ten times that. The term is {term:?}.\n",
        arguments.seconds, arguments.hours
    );
    println!("| Feature | Command | Library | HTTP |\n|---|---|---|---|");
    for feature in FEATURES.iter().filter(|feature| feature.name.contains(&arguments.only)) {
        let times = |(size, recording): (usize, &Arc<Archived>)| {
            let archive =
                Archive::open(path(if feature.subject == Subject::Archive { "many" } else { "one" }, size))?;
            let (program, audio, recording) =
                (&*arguments.program, path("audio.mp3", size), recording.clone());
            Trial { engine: &engine, program, audio, archive, recording, term, scratch: folder.path() }
                .times(feature)
        };
        let times: Vec<_> =
            SIZES.into_iter().zip(&recordings).map(times).collect::<Result<_>>().context(feature.name)?;
        let cell = |(usual, large): (&Option<Duration>, &Option<Duration>)| {
            usual.zip(*large).map_or(String::new(), |(usual, large)| {
                format!("{} → {}", usual.as_millis().max(1), large.as_millis().max(1))
            })
        };
        println!(
            "| {} | {} |",
            feature.name,
            Vec::from_iter(times[0].iter().zip(&times[1]).map(cell)).join(" | ")
        );
    }
    Ok(())
}
