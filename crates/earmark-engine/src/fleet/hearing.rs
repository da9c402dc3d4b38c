//! All that was learnt of one recording, in a form that can be sent.

use std::io::Cursor;
use std::sync::Arc;

use earmark_audio::{MediaInfo, Span};
use earmark_lattice::{Block, LatticeReader, LatticeWriter, Vocabulary};
use earmark_sound::Survey;
use earmark_topics::Story;
use serde::{Deserialize, Serialize};

use crate::Error;

/// What a worker returns for one recording.
#[derive(Default, Serialize, Deserialize)]
pub struct Hearing {
    /// What the media says of itself.
    pub info: MediaInfo,
    /// A lattice file, and the vocabularies that it names.
    lattice: (Vec<u8>, Vec<Vec<u8>>),
    /// Its sound classes, fingerprint and waveform.
    pub survey: Survey,
    /// Its stories, if they were found.
    pub stories: Option<Vec<Story>>,
    /// Why it was not wholly heard, without the file's name.
    pub(crate) fault: Option<Error>,
}

impl Hearing {
    /// One that has `blocks`, and nothing else yet.
    pub fn of(blocks: impl IntoIterator<Item = Block>) -> Self {
        let mut writer = LatticeWriter::new(Vec::new());
        blocks.into_iter().for_each(|block| writer.push(&block).expect("memory can be written"));
        let vocabularies = writer.vocabularies().iter().map(|vocabulary| vocabulary.to_bytes()).collect();
        Self {
            lattice: (writer.finish(String::new()).expect("memory can be written"), vocabularies),
            ..Self::default()
        }
    }

    /// Its blocks, unless they are damaged.
    pub(crate) fn blocks(&self) -> Option<impl Iterator<Item = Option<Block>>> {
        let (file, stored) = &self.lattice;
        let reader = LatticeReader::open(Cursor::new(file)).ok()?;
        let vocabulary =
            |(place, &id): (usize, &u64)| Vocabulary::from_bytes(stored.get(place)?, id).map(Arc::new);
        let vocabularies =
            reader.vocabulary_ids().iter().enumerate().map(vocabulary).collect::<Option<_>>()?;
        Some(reader.into_blocks(Span::ALL, vocabularies).map(Result::ok))
    }
}
