//! The words on a lattice's best path.

use std::ops::Range;

use earmark_audio::{Length, Span, Time};

use crate::{Block, Choice, Coverage, Slot, Token, Vocabulary};

/// A CTC token marks a moment inside its sound: a word starts this long before its first frame…
const LEAD: Length = Length::from_millis(100);
/// …and ends this long after its last.
const TAIL: Length = Length::from_millis(110);
/// After this long with no token, a word is over, whatever comes next.
const LONGEST_SILENCE_IN_WORD: Length = Length::from_millis(2000);

/// A word of the transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// As the recogniser wrote it, with any punctuation.
    pub text: String,
    /// When it was spoken. Words do not overlap.
    pub span: Span,
    /// The probability of its least likely token.
    pub confidence: f32,
    /// Its slots, from first token to last, counted from the start of the recording.
    pub slots: Range<usize>,
}

/// Reads words from slots as they come. Its output does not depend on where blocks end.
#[derive(Default)]
pub struct WordReader {
    /// Nats by which a token may trail the blank and still be read.
    eagerness: f32,
    open: Option<OpenWord>,
    previous_token: Option<Token>,
    slots_read: usize,
    /// The end of the last word given out.
    settled: Time,
}

struct OpenWord {
    bytes: Vec<u8>,
    /// From the start of its first token's slot to the end of its last.
    tokens: Span,
    slots: Range<usize>,
    log_prob: f32,
    is_padded: bool,
}

impl WordReader {
    /// A reader of the path that takes a token over a blank unless it is more than `nats` less
    /// likely. A CTC model that is torn between spellings of a name often writes nothing at all.
    pub fn eager(nats: f32) -> Self {
        Self { eagerness: nats, ..Self::default() }
    }

    /// All the words of `blocks`.
    pub fn read_all<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<Word> {
        let mut reader = Self::default();
        let mut words: Vec<_> = blocks.into_iter().flat_map(|block| reader.push_block(block)).collect();
        words.extend(reader.flush());
        words
    }

    /// The words that `block` completes.
    pub fn push_block(&mut self, block: &Block) -> Vec<Word> {
        match block.coverage {
            Coverage::Heard => {
                block.slots.iter().filter_map(|slot| self.push(slot, &block.vocabulary)).collect()
            }
            _ => self.flush().into_iter().collect(),
        }
    }

    /// Reads one slot, and returns the word that it shows to be complete.
    pub fn push(&mut self, slot: &Slot, vocabulary: &Vocabulary) -> Option<Word> {
        let is_silent = |choice: &Choice| vocabulary.tokens[choice.token as usize].is_empty();
        let best = match slot.choices[..] {
            [first, second, ..]
                if is_silent(&first) && first.log_prob() - second.log_prob() < self.eagerness =>
            {
                second
            }
            _ => slot.best(),
        };
        let index = self.slots_read;
        let bytes = vocabulary.emitted(best.token, self.previous_token);
        self.slots_read += 1;
        self.previous_token = Some(best.token);

        let is_stale = |word: &OpenWord| slot.span.start.since(word.tokens.end) > LONGEST_SILENCE_IN_WORD;
        let finished = if bytes.starts_with(b" ") {
            self.close(Some(slot.span.start))
        } else if self.open.as_ref().is_some_and(is_stale) {
            self.close(None)
        } else {
            None
        };
        if !bytes.is_empty() {
            let word = self.open.get_or_insert_with(|| OpenWord {
                bytes: Vec::with_capacity(16),
                tokens: slot.span,
                slots: index..index,
                log_prob: 0.0,
                is_padded: vocabulary.merges_repeats(),
            });
            word.bytes.extend_from_slice(bytes);
            word.log_prob = word.log_prob.min(best.log_prob());
        }
        // A repeated token adds no text, but the word goes on.
        if let Some(word) = self.open.as_mut().filter(|_| !is_silent(&best)) {
            (word.tokens.end, word.slots.end) = (slot.span.end, index + 1);
        }
        finished
    }

    /// Ends the word in progress, as at the end of a recording or before a gap.
    pub fn flush(&mut self) -> Option<Word> {
        self.previous_token = None;
        self.close(None)
    }

    /// Whether a word has begun that has not been given out.
    pub fn is_in_word(&self) -> bool {
        self.open.is_some()
    }

    fn close(&mut self, next_token: Option<Time>) -> Option<Word> {
        let word = self.open.take()?;
        let text = String::from_utf8_lossy(&word.bytes).trim().to_owned();
        if text.is_empty() {
            return None;
        }
        let mut span = word.tokens;
        if word.is_padded {
            let halfway = next_token.map(|next| Span::new(span.end, next).middle());
            span =
                Span::new(span.start - LEAD, halfway.map_or(span.end + TAIL, |end| end.min(span.end + TAIL)));
        }
        span.start = span.start.max(self.settled);
        span.end = span.end.max(span.start);
        self.settled = span.end;
        Some(Word { text, span, confidence: word.log_prob.exp(), slots: word.slots })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic;

    #[test]
    fn both_kinds_of_lattice_read_back_as_their_text() {
        let text = "ha ha Beyoncé said, 대통령 bookkeeper";
        for block in [synthetic::frames(text), synthetic::steps(text)] {
            let words = WordReader::read_all([&block]);
            assert_eq!(words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "), text);
            assert!(words.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
            assert!(words.iter().all(|word| word.span.start < word.span.end));
        }
    }

    #[test]
    fn a_repeated_frame_is_one_token() {
        let mut block = synthetic::frames("no");
        let first = block.slots.iter().position(|slot| slot.best().token != 0).unwrap();
        block.slots[first + 1].choices = block.slots[first].choices.clone();
        assert_eq!(WordReader::read_all([&block])[0].text, "no");
    }
}
