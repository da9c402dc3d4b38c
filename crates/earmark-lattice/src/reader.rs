//! The words on a lattice's best path.

use std::ops::Range;
use std::sync::Arc;

use earmark_audio::{Length, Span, Time};

use crate::word::{Piece, is_katakana, is_unspaced};
use crate::{Block, Choice, Coverage, SLOT, Slot, Token, Vocabulary, Word};

/// A CTC token marks a moment inside its sound: a word starts this long before its first frame…
const LEAD: Length = Length::from_millis(100);
/// …and ends this long after its last.
const TAIL: Length = Length::from_millis(110);
/// After this long with no token, a word is over, whatever comes next.
const LONGEST_SILENCE_IN_WORD: Length = Length::from_millis(2000);

/// In a script without spaces, a pause this long ends a phrase, and so does this length in bytes.
const PAUSE_BETWEEN_PHRASES: Length = Length::from_millis(120);
const LONGEST_PHRASE: usize = 240;

/// Reads words from slots as they come. Its output does not depend on where blocks end. In a script
/// without spaces, what it gives are phrases, which only a dictionary can divide.
#[derive(Default)]
pub struct WordReader {
    /// Nats by which a token may trail the blank and still be read.
    eagerness: f32,
    open: Option<OpenWord>,
    previous_token: Option<Token>,
    slots_read: usize,
    /// The end of the last word given out.
    settled: Time,
    /// That of the last block.
    language: Option<Arc<str>>,
}

struct OpenWord {
    bytes: Vec<u8>,
    /// From the start of its first token's slot to the end of its last.
    tokens: Span,
    slots: Range<usize>,
    log_prob: f32,
    is_padded: bool,
    is_joined: bool,
    pieces: Vec<Piece>,
}

impl OpenWord {
    /// Whether it is a phrase in a script without spaces, and ends before `next`.
    fn ends_before(&self, next: &Slot, bytes: &[u8]) -> bool {
        let last = self
            .bytes
            .utf8_chunks()
            .last()
            .filter(|end| end.invalid().is_empty())
            .and_then(|end| end.valid().chars().next_back());
        last.is_some_and(|last| {
            // The first token after a pause is sometimes timed before it, which shows in katakana.
            let is_in_katakana =
                is_katakana(last) && matches!(bytes, [0xe3, 0x82, 0xa1..=0xbf, ..] | [0xe3, 0x83, ..]);
            let has_paused =
                next.span.start.since(self.tokens.end) >= PAUSE_BETWEEN_PHRASES && !is_in_katakana;
            "。、！？，".contains(last)
                || (is_unspaced(last) && (has_paused || self.bytes.len() > LONGEST_PHRASE))
        })
    }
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
        let goes_on = self.language.replace(block.language.clone()).is_none_or(|last| last == block.language);
        let last = if goes_on && block.coverage == Coverage::Heard { None } else { self.flush() };
        last.into_iter()
            .chain(block.slots.iter().filter_map(|slot| self.push(slot, &block.vocabulary)))
            .collect()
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

        // Punctuation has no sound, so its time and its probability say nothing of the word.
        let is_ctc = vocabulary.merges_repeats();
        let is_mark =
            !is_ctc && str::from_utf8(bytes).is_ok_and(|text| !text.contains(char::is_alphanumeric));
        let is_over = |word: &OpenWord| {
            slot.span.start.since(word.tokens.end) > LONGEST_SILENCE_IN_WORD
                || (!is_ctc && word.ends_before(slot, bytes))
        };
        let is_joined = !bytes.starts_with(b" ")
            && self.open.as_ref().is_some_and(|word| !is_ctc && word.ends_before(slot, bytes));
        let finished = if bytes.starts_with(b" ") {
            self.close(Some(slot.span.start))
        } else if !is_mark && self.open.as_ref().is_some_and(is_over) {
            self.close(None)
        } else {
            None
        };
        if !bytes.is_empty() {
            let word = self.open.get_or_insert_with(|| OpenWord {
                bytes: Vec::with_capacity(16),
                tokens: slot.span,
                slots: index..index + 1,
                log_prob: 0.0,
                is_padded: is_ctc,
                is_joined,
                pieces: Vec::new(),
            });
            let start = word.bytes.len() as isize;
            word.bytes.extend_from_slice(bytes);
            if !is_ctc {
                let (bytes, log_prob) = (start..word.bytes.len() as isize, best.log_prob());
                word.pieces.push(Piece { bytes, slot: index, span: slot.span, log_prob, is_mark });
            }
            word.log_prob = word.log_prob.min(if is_mark { 0.0 } else { best.log_prob() });
        }
        // A repeated token adds no text, but the word goes on.
        if let Some(word) = self.open.as_mut().filter(|_| !is_silent(&best) && !is_mark) {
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
        let mut word = self.open.take()?;
        // A stray byte keeps its place, so that the pieces keep theirs.
        let mut whole = String::with_capacity(word.bytes.len());
        for chunk in word.bytes.utf8_chunks() {
            whole.push_str(chunk.valid());
            whole.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let (text, lead) = (whole.trim().to_owned(), (whole.len() - whole.trim_start().len()) as isize);
        word.pieces.iter_mut().for_each(|Piece { bytes, .. }| *bytes = bytes.start - lead..bytes.end - lead);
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
        let (confidence, extent) = (word.log_prob.exp(), word.slots.start * SLOT..word.slots.end * SLOT);
        Some(Word { text, span, confidence, is_joined: word.is_joined, extent, pieces: word.pieces })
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
    fn a_phrase_without_spaces_ends_at_punctuation_and_divides_into_timed_parts() {
        let words = WordReader::read_all([&synthetic::steps("[東京都|東:0.2]では、[雨|飴:0.4]です")]);
        assert_eq!((words.len(), Word::join(&words).as_str()), (2, "東京都では、雨です"));
        let [city, rest] = [0..6, 6..18].map(|bytes| words[0].part(bytes));
        assert_eq!((&*city.text, &*rest.text, rest.is_joined), ("東京", "都では、", true));
        assert!(city.span.start < city.span.end && city.span.end == rest.span.start);
        assert!(city.extent.end == rest.extent.start && city.slots() == (0..1));
        assert!(words[1].part(0..3).confidence < 0.65 && words[1].part(3..9).confidence > 0.99);
    }

    #[test]
    fn a_repeated_frame_is_one_token() {
        let mut block = synthetic::frames("no");
        let first = block.slots.iter().position(|slot| slot.best().token != 0).unwrap();
        block.slots[first + 1].choices = block.slots[first].choices.clone();
        assert_eq!(WordReader::read_all([&block])[0].text, "no");
    }
}
