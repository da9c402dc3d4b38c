//! The lattices of a folder of recordings, kept so that a refit need not listen again.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use earmark_engine::{Block, Engine, EngineOptions, Event, Input, Source};
use earmark_lattice::{decode_recording, encode_recording};

/// One copy of a set's recordings.
#[derive(Clone)]
pub struct Audio {
    pub folder: PathBuf,
    /// How many times as fast as the reference it plays.
    pub tempo: f64,
}

impl Audio {
    pub fn name(&self) -> String {
        stem(&self.folder)
    }
}

impl FromStr for Audio {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (folder, tempo) = text.rsplit_once('@').unwrap_or((text, "1"));
        Ok(Self { folder: folder.into(), tempo: tempo.parse()? })
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Each recording's name and blocks.
pub fn listen(audio: &Audio, work: &Path, model: Option<String>) -> Result<Vec<(String, Vec<Block>)>> {
    let model_folder = model.as_deref().unwrap_or("default-model").replace(['/', '\\'], "-");
    let kept = work.join(model_folder).join(audio.name());
    std::fs::create_dir_all(&kept).with_context(|| format!("cannot make {}", kept.display()))?;
    let name_of = |source: &Source| stem(source.to_string().as_ref());
    let file_of = |source: &Source| kept.join(name_of(source) + ".lattice");

    let sources: Vec<_> =
        Source::File(audio.folder.clone()).expand().into_iter().collect::<Result<_, _>>()?;
    let unheard: Vec<_> = sources.iter().filter(|source| !file_of(source).exists()).cloned().collect();
    if !unheard.is_empty() {
        eprintln!("listening to {} recordings in {}", unheard.len(), audio.folder.display());
        let (mut options, mut blocks) = (EngineOptions::default(), Vec::new());
        options.model = model;
        for event in Engine::load(&options)?.listen(Input::from_sources(unheard)) {
            match event? {
                Event::Found(_, block) => blocks.push(block),
                Event::Closed(recording) => {
                    std::fs::write(
                        file_of(&recording.source),
                        encode_recording(&std::mem::take(&mut blocks)),
                    )?;
                }
                _ => {}
            }
        }
    }
    let read = |source: &Source| {
        let file = file_of(source);
        let blocks =
            decode_recording(&std::fs::read(&file)?).with_context(|| format!("delete {}", file.display()))?;
        Ok((name_of(source), blocks))
    };
    sources.iter().map(read).collect()
}
