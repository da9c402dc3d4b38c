//! Reading an archive's lattice files, and the vocabularies that they share.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Arc;

use earmark_audio::{Source, Span};
use earmark_lattice::{Block, LatticeReader, ReadError, Vocabulary};

use crate::disk::{Partial, Shelf};
use crate::{Archive, Archived, Error, ErrorKind};

impl Archive {
    /// The blocks of `recording` that reach into `span`, with only the slots that begin in it.
    /// [`Span::ALL`] gives them as they were heard. A damaged block does not spoil the others.
    pub fn blocks(
        &self,
        recording: &Archived,
        span: Span,
    ) -> Result<impl Iterator<Item = Result<Block, Error>> + Send + use<>, Error> {
        let (source, path) = (recording.source.clone(), Shelf::LATTICES.path(self.path(), recording.lattice));
        let opened = self.open_lattice(recording.lattice).and_then(|lattice| self.blocks_of(lattice, span));
        let unreadable = move |cause: ReadError| {
            let fix = match source {
                Source::Stdin => "restore it from a backup",
                _ => "run `earmark check` and index the recording again, or restore that file from a backup",
            };
            let message =
                format!("{source}: cannot read what was heard, in {}: {cause}; {fix}", path.display());
            Error::new(ErrorKind::Lattice, message)
        };
        Ok(opened.map_err(&unreadable)?.map(move |block| block.map_err(&unreadable)))
    }

    /// Checks every checksum of the lattice of `recording`.
    pub fn verify(&self, recording: &Archived) -> Result<(), Error> {
        self.blocks(recording, Span::ALL)?.try_for_each(|block| block.map(drop))
    }

    pub(crate) fn open_lattice(&self, name: u64) -> Result<LatticeReader<File>, ReadError> {
        LatticeReader::open(File::open(Shelf::LATTICES.path(self.path(), name))?)
    }

    fn blocks_of(
        &self,
        lattice: LatticeReader<File>,
        span: Span,
    ) -> Result<impl Iterator<Item = Result<Block, ReadError>> + use<>, ReadError> {
        let vocabularies =
            lattice.vocabulary_ids().iter().map(|&id| self.vocabulary(id)).collect::<Result<_, _>>()?;
        Ok(lattice.into_blocks(span, vocabularies))
    }

    fn vocabulary(&self, id: u64) -> io::Result<Arc<Vocabulary>> {
        let mut known = self.0.vocabularies.lock();
        if let Some(vocabulary) = known.get(&id) {
            return Ok(vocabulary.clone());
        }
        let path = Shelf::VOCABULARIES.path(self.path(), id);
        let read = fs::read(&path).ok().and_then(|bytes| Vocabulary::from_bytes(&bytes, id));
        let lost =
            || io::Error::other(format!("its model's tokens, in {}, are missing or damaged", path.display()));
        Ok(known.entry(id).or_insert(Arc::new(read.ok_or_else(lost)?)).clone())
    }

    /// Stores `vocabulary`, unless a sound copy is there.
    pub(crate) fn keep_vocabulary(&self, vocabulary: &Vocabulary) -> io::Result<()> {
        let (path, bytes) = (Shelf::VOCABULARIES.path(self.path(), vocabulary.id()), vocabulary.to_bytes());
        if fs::read(&path).is_ok_and(|stored| stored == bytes) {
            return Ok(());
        }
        let mut file = Partial::new(self.path())?;
        file.write_all(&bytes)?;
        file.keep(&path)
    }
}
