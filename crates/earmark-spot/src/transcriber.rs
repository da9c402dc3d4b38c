//! The words of a transcript.

use earmark_lattice::{Block, Word, WordReader, is_unspaced};

use crate::Tongue;

/// Reads a recording's words as its blocks come. Unlike a [`WordReader`], it divides Japanese and
/// other scripts without spaces into words.
#[derive(Default)]
pub struct Transcriber {
    reader: WordReader,
    /// That of the word in progress.
    tongue: Option<Tongue>,
}

impl Transcriber {
    /// Takes the next block, or none at the end, and returns the words that it completes.
    pub fn push(&mut self, block: Option<&Block>) -> Vec<Word> {
        let (tongue, mut words) = (block.map(|block| Tongue::of(&block.language)), Vec::new());
        if let Some(earlier) =
            std::mem::replace(&mut self.tongue, tongue).filter(|&earlier| Some(earlier) != tongue)
        {
            words.extend(self.reader.flush().into_iter().flat_map(|word| divided(earlier, word)));
        }
        if let Some((block, tongue)) = block.zip(tongue) {
            words.extend(self.reader.push_block(block).into_iter().flat_map(|word| divided(tongue, word)));
        }
        words
    }
}

fn divided(tongue: Tongue, phrase: Word) -> Vec<Word> {
    let parts = if phrase.text.contains(is_unspaced) { tongue.divide(&phrase.text) } else { Vec::new() };
    if parts.is_empty() {
        vec![phrase]
    } else {
        parts.into_iter().map(|part| phrase.part(part.bytes)).collect()
    }
}
