//! The stored form of a recording's blocks, which is written as a stream and read at any time.
//!
//! ```text
//! each block | contents | each block's end: time, byte | sizes, CRC-32, version, magic
//! ```
//!
//! A block is a CRC-32, a [`Header`] and its packed slots. The last CRC-32 covers all that follows
//! the blocks. Vocabularies are far larger than a short recording, so they are named, not held.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, mem};

use earmark_audio::{Span, Time};
use serde::{Deserialize, Serialize};

use crate::packing::{pack, put, take, unpack};
use crate::{Block, Coverage, Vocabulary};

const MAGIC: &[u8; 15] = b"earmark-lattice";
const VERSION: u8 = 1;
/// Two sizes, a checksum, the version and the magic number.
const TRAILER: usize = 3 * 4 + 1 + MAGIC.len();
/// A block's end, as a time in samples and as a byte of the file.
type End = [[u8; 8]; 2];

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    label: String,
    vocabulary_ids: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// In samples.
    start: u64,
    coverage: Coverage,
    language: Arc<str>,
    /// A place in [`Contents::vocabulary_ids`].
    vocabulary: usize,
    unix_millis: Option<i64>,
}

/// Why stored bytes could not be read as a lattice.
#[derive(Debug)]
pub enum ReadError {
    /// They are cut short, changed, or not a lattice at all.
    Damaged,
    /// A later earmark wrote them.
    Newer,
    /// They could not be read.
    Io(io::Error),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str("it is damaged"),
            Self::Newer => f.write_str("it is from a newer earmark"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ReadError {}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Damaged } else { Self::Io(error) }
    }
}

/// Writes one recording's blocks as they come.
pub struct LatticeWriter<W> {
    out: W,
    written: u64,
    ends: Vec<End>,
    vocabularies: Vec<Arc<Vocabulary>>,
}

impl<W: Write> LatticeWriter<W> {
    /// A writer at the start of `out`.
    pub fn new(out: W) -> Self {
        Self { out, written: 0, ends: Vec::new(), vocabularies: Vec::new() }
    }

    /// Writes the next block.
    pub fn push(&mut self, block: &Block) -> io::Result<()> {
        let known = self.vocabularies.iter().position(|known| *known == block.vocabulary);
        let vocabulary = known.unwrap_or_else(|| {
            self.vocabularies.push(block.vocabulary.clone());
            self.vocabularies.len() - 1
        });
        let Block { span, coverage, unix_millis, .. } = *block;
        let (start, language, mut bytes) = (span.start.samples(), block.language.clone(), Vec::new());
        put(&mut bytes, Header { start, coverage, language, vocabulary, unix_millis });
        pack(&block.slots, span.start, &mut bytes);
        self.out.write_all(&[&crc32fast::hash(&bytes).to_le_bytes()[..], &bytes].concat())?;
        self.written += 4 + bytes.len() as u64;
        self.ends.push([span.end.samples(), self.written].map(u64::to_le_bytes));
        Ok(())
    }

    /// The vocabularies of the blocks so far, which a reader will need.
    pub fn vocabularies(&self) -> &[Arc<Vocabulary>] {
        &self.vocabularies
    }

    /// Where the blocks are going.
    pub fn out(&mut self) -> &mut W {
        &mut self.out
    }

    /// Ends the file, with a `label` that says what it is a recording of.
    pub fn finish(mut self, label: String) -> io::Result<W> {
        let vocabulary_ids = self.vocabularies.iter().map(|vocabulary| vocabulary.id()).collect();
        let mut bytes = Vec::new();
        put(&mut bytes, Contents { label, vocabulary_ids });
        let sizes = [bytes.len() as u32, self.ends.len() as u32];
        bytes.extend(self.ends.as_flattened().as_flattened());
        bytes.extend(sizes.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        self.out.write_all(&[&bytes[..], &[VERSION], MAGIC].concat())?;
        Ok(self.out)
    }
}

/// Reads any of the blocks that a [`LatticeWriter`] wrote.
pub struct LatticeReader<R> {
    file: R,
    contents: Contents,
    ends: Vec<u8>,
}

impl<R: Read + Seek> LatticeReader<R> {
    /// Reads the table of contents.
    pub fn open(mut file: R) -> Result<Self, ReadError> {
        let trailer_start =
            file.seek(SeekFrom::End(0))?.checked_sub(TRAILER as u64).ok_or(ReadError::Damaged)?;
        let trailer = read_range(&mut file, trailer_start..trailer_start + TRAILER as u64)?;
        let numbers = match trailer.strip_suffix(MAGIC) {
            Some([numbers @ .., VERSION]) => numbers.as_chunks().0,
            Some([.., version]) if *version > VERSION => return Err(ReadError::Newer),
            _ => return Err(ReadError::Damaged),
        };
        let [contents_size, block_count, checksum] = [0, 1, 2].map(|at| u32::from_le_bytes(numbers[at]));
        let size = u64::from(contents_size) + u64::from(block_count) * mem::size_of::<End>() as u64;
        let start = trailer_start.checked_sub(size).ok_or(ReadError::Damaged)?;
        let mut bytes = read_range(&mut file, start..trailer_start + 8)?;
        if crc32fast::hash(&bytes) != checksum {
            return Err(ReadError::Damaged);
        }
        let contents = take(&mut &bytes[..]).ok_or(ReadError::Damaged)?;
        bytes.truncate(size as usize);
        bytes.drain(..contents_size as usize);
        Ok(Self { file, contents, ends: bytes })
    }

    /// What the writer said that this is a recording of.
    pub fn label(&self) -> &str {
        &self.contents.label
    }

    /// The [`Vocabulary::id`] of each vocabulary that the blocks use.
    pub fn vocabulary_ids(&self) -> &[u64] {
        &self.contents.vocabulary_ids
    }

    /// The blocks that reach into `wanted`, with only the slots that begin in it. `vocabularies`
    /// are those of [`Self::vocabulary_ids`], in order. A damaged block does not spoil the others.
    pub fn into_blocks(
        mut self,
        wanted: Span,
        vocabularies: Vec<Arc<Vocabulary>>,
    ) -> impl Iterator<Item = Result<Block, ReadError>> {
        let ends = self.ends.as_chunks().0.as_chunks::<2>().0;
        let count_before =
            |time: Time| ends.partition_point(|end| u64::from_le_bytes(end[0]) < time.samples());
        let numbers = count_before(wanted.start)..(count_before(wanted.end) + 1).min(ends.len());
        numbers.map(move |number| self.read_block(number, wanted, &vocabularies))
    }

    fn read_block(
        &mut self,
        number: usize,
        wanted: Span,
        vocabularies: &[Arc<Vocabulary>],
    ) -> Result<Block, ReadError> {
        let end_of = |number: usize| self.ends.as_chunks().0.as_chunks().0[number].map(u64::from_le_bytes);
        let [end, end_byte] = end_of(number);
        let start_byte = number.checked_sub(1).map_or(0, |previous| end_of(previous)[1]);
        let bytes = read_range(&mut self.file, start_byte..end_byte)?;
        let restore = || {
            let (checksum, mut bytes) = bytes.split_first_chunk()?;
            (crc32fast::hash(bytes) == u32::from_le_bytes(*checksum)).then_some(())?;
            let Header { start, coverage, language, vocabulary, unix_millis } = take(&mut bytes)?;
            let span = Span::new(Time::from_samples(start), Time::from_samples(end));
            let vocabulary = vocabularies.get(vocabulary)?.clone();
            let slots = unpack(bytes, span.start, vocabulary.tokens.len(), wanted)?;
            Some(Block { span, coverage, language, vocabulary, unix_millis, slots })
        };
        restore().ok_or(ReadError::Damaged)
    }
}

fn read_range(file: &mut (impl Read + Seek), range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; range.end.saturating_sub(range.start) as usize];
    file.seek(SeekFrom::Start(range.start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic;

    fn recording() -> Vec<Block> {
        let gap = Block { coverage: Coverage::Damaged, unix_millis: Some(1), ..synthetic::frames("") };
        synthetic::in_turn([synthetic::frames("ra[i|y:0.2]n ... later"), gap, synthetic::steps("Beyoncé")])
    }

    fn written() -> (Vec<u8>, Vec<Arc<Vocabulary>>) {
        let mut writer = LatticeWriter::new(Vec::new());
        recording().iter().for_each(|block| writer.push(block).unwrap());
        let vocabularies = writer.vocabularies().to_vec();
        (writer.finish("label".to_owned()).unwrap(), vocabularies)
    }

    fn read(bytes: &[u8], wanted: Span) -> Result<Vec<Block>, ReadError> {
        LatticeReader::open(io::Cursor::new(bytes))?.into_blocks(wanted, written().1).collect()
    }

    #[test]
    fn any_stretch_comes_back_as_it_was() {
        let (bytes, mut rng) = (written().0, fastrand::Rng::with_seed(0));
        assert_eq!(read(&bytes, Span::ALL).unwrap(), recording());
        for _ in 0..200 {
            let start = rng.u64(..7000);
            let wanted = Span::new(Time::from_millis(start), Time::from_millis(start + rng.u64(..3000)));
            let slots = |blocks: Vec<Block>| blocks.into_iter().flat_map(|block| block.slots);
            let expected =
                slots(recording()).filter(|slot| (wanted.start..wanted.end).contains(&slot.span.start));
            assert!(slots(read(&bytes, wanted).unwrap()).eq(expected), "{wanted}");
        }
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let (bytes, mut rng) = (written().0, fastrand::Rng::with_seed(1));
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= rng.u8(1..);
            assert!(read(&changed, Span::ALL).is_err(), "byte {at} changed");
            assert!(read(&bytes[..at], Span::ALL).is_err(), "cut at byte {at}");
        }
    }
}
