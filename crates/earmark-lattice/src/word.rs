//! A word of a transcript, and its parts.

use std::ops::Range;

use earmark_audio::{Length, Span, Time};

/// The length of a slot in a [`Word::extent`].
pub const SLOT: usize = 256;

/// A word of the transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// As the recogniser wrote it, with any punctuation.
    pub text: String,
    /// When it was spoken. Words do not overlap.
    pub span: Span,
    /// The probability of its least likely token.
    pub confidence: f32,
    /// Whether it is written straight after the word before, with no space.
    pub is_joined: bool,
    /// Where it lies among the recording's slots: [`SLOT`] for each of those before, and 1 for each
    /// byte of a token that it shares with a neighbour. Extents do not overlap.
    pub extent: Range<usize>,
    /// Its tokens, unless they are CTC frames.
    pub(crate) pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Piece {
    /// Of the word's text. The space that a token begins with lies before that.
    pub bytes: Range<isize>,
    pub slot: usize,
    pub span: Span,
    pub log_prob: f32,
    /// Whether it is only punctuation.
    pub is_mark: bool,
}

impl Piece {
    /// The time and the place in the lattice of one of the word's bytes.
    fn locate(&self, byte: isize) -> (Time, usize) {
        let first = self.bytes.start.max(0);
        match byte {
            _ if byte <= first => (self.span.start, self.slot * SLOT),
            _ if byte >= self.bytes.end => (self.span.end, (self.slot + 1) * SLOT),
            _ => {
                let passed =
                    self.span.length().samples() * (byte - first) as u64 / (self.bytes.end - first) as u64;
                let offset = ((byte - self.bytes.start) as usize).min(SLOT - 1);
                (self.span.start + Length::from_samples(passed), self.slot * SLOT + offset)
            }
        }
    }
}

impl Word {
    /// Its slots, from first token to last, counted from the start of the recording.
    pub fn slots(&self) -> Range<usize> {
        self.extent.start / SLOT..self.extent.end.div_ceil(SLOT)
    }

    /// Some `bytes` of its text as a word of their own, with the times and confidence of their tokens.
    pub fn part(&self, bytes: Range<usize>) -> Self {
        let (text, is_joined) = (self.text[bytes.clone()].to_owned(), self.is_joined || bytes.start > 0);
        let (start, end) = (bytes.start as isize, bytes.end as isize);
        let within = self.pieces.iter().filter(|piece| piece.bytes.start < end && start < piece.bytes.end);
        let has_sound = within.clone().any(|piece| !piece.is_mark);
        let pieces = within.filter(|piece| !piece.is_mark || !has_sound);
        let mut part = Self { text, is_joined, extent: self.extent.clone(), pieces: Vec::new(), ..*self };
        if let Some((first, last)) = pieces.clone().next().zip(pieces.clone().next_back()) {
            let (start, end) = (first.locate(start), last.locate(end));
            (part.span, part.extent) = (Span::new(start.0, end.0).within(self.span), start.1..end.1);
            part.confidence = pieces.map(|piece| piece.log_prob).fold(0.0, f32::min).exp();
        }
        part
    }

    /// `words` as they are written, with spaces where they have them.
    pub fn join<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
        let mut text = String::new();
        for word in words {
            text.extend((!word.is_joined && !text.is_empty()).then_some(' '));
            text.push_str(&word.text);
        }
        text
    }
}

/// Whether `character` is of a script that has no spaces between words: Thai, Lao, Tibetan, Burmese,
/// Khmer, kana or Han.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3001}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether `character` is full-width katakana, or the dot or long vowel that goes with it.
pub fn is_katakana(character: char) -> bool {
    ('ァ'..='ー').contains(&character)
}
