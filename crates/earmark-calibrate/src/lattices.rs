//! The lattices of a folder of recordings, kept so that a refit need not listen again.

use std::path::Path;

use anyhow::Result;
use earmark_engine::{
    Archive, Block, Engine, EngineOptions, ErrorKind, Event, IndexOptions, Input, Source, Span,
};

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name and blocks of each recording in `folder`. They are kept in `archive`.
pub fn listen(folder: &Path, archive: &Path, model: &str) -> Result<Vec<(String, Vec<Block>)>> {
    let (archive, mut options, mut recordings) =
        (Archive::create(archive)?, EngineOptions::default(), Vec::new());
    options.models = vec![model.to_owned()];
    eprintln!("reading {}", folder.display());
    let input = Input::from_sources([Source::File(folder.to_owned())]);
    for event in Engine::new(&options).index(&archive, input, &IndexOptions::default())? {
        match event {
            Ok(Event::Found(recording, taken)) => {
                let blocks = archive.blocks(&taken.recording, Span::ALL)?.collect::<Result<_, _>>()?;
                recordings.push((stem(recording.source.to_string().as_ref()), blocks));
            }
            Err(error) if error.kind() == ErrorKind::PartlyHeard => eprintln!("{error}"),
            other => drop(other?),
        }
    }
    Ok(recordings)
}
