//! The stored form of a recording's blocks.
//!
//! After a magic number and a format version come records, each a length, a CRC-32 and a
//! `postcard` payload. A vocabulary's record comes before the blocks that use it, and a closing
//! record shows that nothing was cut off.

use std::fmt;
use std::sync::Arc;

use earmark_audio::{Length, Span, Time};
use serde::{Deserialize, Serialize};

use crate::{Block, Choice, Coverage, Slot, Vocabulary};

const MAGIC: &[u8] = b"earmark-lattice";
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
enum Record {
    Vocabulary(Arc<Vocabulary>),
    Block(StoredBlock),
    End,
}

/// Times are in samples.
#[derive(Serialize, Deserialize)]
struct StoredBlock {
    start: u64,
    end: u64,
    coverage: Coverage,
    language: Arc<str>,
    unix_millis: Option<i64>,
    /// For each slot: its start less the end of the one before, its length, and its choices.
    slots: Vec<(i64, u64, Vec<Choice>)>,
}

/// Stored bytes that are not a whole lattice of a known version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError(&'static str);

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for DecodeError {}

const DAMAGED: DecodeError =
    DecodeError("the lattice is damaged or incomplete; listen to the recording again");

/// The bytes that stand for `blocks`, with a checksum for each.
pub fn encode_recording(blocks: &[Block]) -> Vec<u8> {
    let mut bytes = [MAGIC, &[VERSION]].concat();
    let mut write = |record: Record| {
        let payload = postcard::to_stdvec(&record).expect("records are plain data");
        bytes.extend((payload.len() as u32).to_le_bytes());
        bytes.extend(crc32fast::hash(&payload).to_le_bytes());
        bytes.extend(payload);
    };
    let mut current = None;
    for block in blocks {
        if current.replace(&block.vocabulary) != Some(&block.vocabulary) {
            write(Record::Vocabulary(block.vocabulary.clone()));
        }
        write(Record::Block(StoredBlock::of(block)));
    }
    write(Record::End);
    bytes
}

/// The blocks that [`encode_recording`] wrote.
pub fn decode_recording(bytes: &[u8]) -> Result<Vec<Block>, DecodeError> {
    let mut rest = match bytes.strip_prefix(MAGIC) {
        Some([VERSION, rest @ ..]) => rest,
        Some([_, ..]) => return Err(DecodeError("the lattice is from a newer earmark; upgrade to read it")),
        _ => return Err(DecodeError("this is not an earmark lattice")),
    };
    let (mut vocabulary, mut blocks) = (None, Vec::new());
    loop {
        match take_record(&mut rest).ok_or(DAMAGED)? {
            Record::Vocabulary(next) => vocabulary = Some(next),
            Record::Block(stored) => {
                blocks.push(vocabulary.clone().and_then(|v| stored.restore(v)).ok_or(DAMAGED)?)
            }
            Record::End => return Ok(blocks),
        }
    }
}

fn take_record(rest: &mut &[u8]) -> Option<Record> {
    let mut number = || Some(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?));
    let (length, checksum) = (number()?, number()?);
    let payload = rest.split_off(..length as usize).filter(|payload| crc32fast::hash(payload) == checksum)?;
    postcard::from_bytes(payload).ok()
}

impl StoredBlock {
    fn of(block: &Block) -> Self {
        let mut previous = block.span.start;
        let slots = block.slots.iter().map(|slot| {
            let step = slot.span.start.samples() as i64 - previous.samples() as i64;
            previous = slot.span.end;
            (step, slot.span.length().samples(), slot.choices.clone())
        });
        Self {
            start: block.span.start.samples(),
            end: block.span.end.samples(),
            coverage: block.coverage,
            language: block.language.clone(),
            unix_millis: block.unix_millis,
            slots: slots.collect(),
        }
    }

    fn restore(self, vocabulary: Arc<Vocabulary>) -> Option<Block> {
        let span = Span::new(Time::from_samples(self.start), Time::from_samples(self.end));
        let mut previous = span.start;
        let slots = self.slots.into_iter().map(|(step, length, choices)| {
            let start = Time::from_samples(previous.samples().checked_add_signed(step)?);
            previous = start + Length::from_samples(length);
            let is_known = |choice: &Choice| (choice.token as usize) < vocabulary.tokens.len();
            (!choices.is_empty() && choices.iter().all(is_known))
                .then_some(Slot { span: Span::new(start, previous), choices })
        });
        let slots = slots.collect::<Option<_>>()?;
        let Self { coverage, language, unix_millis, .. } = self;
        Some(Block { span, coverage, language, vocabulary, unix_millis, slots })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic;

    fn recording() -> Vec<Block> {
        let gap = Block { coverage: Coverage::Damaged, unix_millis: Some(1), ..synthetic::frames("") };
        vec![synthetic::frames("ra[i|y:0.2]n ... later"), gap, synthetic::steps("Beyoncé")]
    }

    #[test]
    fn blocks_come_back_as_they_were() {
        assert_eq!(decode_recording(&encode_recording(&recording())), Ok(recording()));
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let bytes = encode_recording(&recording());
        let mut rng = fastrand::Rng::with_seed(1);
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= rng.u8(1..);
            assert!(decode_recording(&changed).is_err(), "byte {at} changed");
            assert!(decode_recording(&bytes[..at]).is_err(), "cut at byte {at}");
        }
    }
}
