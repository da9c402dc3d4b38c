//! The lattices of a folder of recordings, kept so that a refit need not listen again.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use earmark_engine::{Archive, Block, Engine, EngineOptions, Event, IndexOptions, Input, Source, Span};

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

/// Each recording's name and blocks. They are kept in an archive under `work`.
pub fn listen(audio: &Audio, work: &Path, model: Option<String>) -> Result<Vec<(String, Vec<Block>)>> {
    let model_folder = model.as_deref().unwrap_or("default-model").replace(['/', '\\'], "-");
    let archive = Archive::create(work.join(model_folder).join(audio.name()))?;
    let (mut options, mut recordings) = (EngineOptions::default(), Vec::new());
    options.model = model;
    eprintln!("reading {}", audio.folder.display());
    let input = Input::from_sources([Source::File(audio.folder.clone())]);
    for event in Engine::new(&options).index(&archive, input, &IndexOptions::default())? {
        if let Event::Found(recording, taken) = event? {
            let blocks = archive.blocks(&taken.recording, Span::ALL)?.collect::<Result<_, _>>()?;
            recordings.push((stem(recording.source.to_string().as_ref()), blocks));
        }
    }
    Ok(recordings)
}
