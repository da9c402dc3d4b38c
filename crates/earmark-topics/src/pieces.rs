//! Speech in pieces of about a sentence, cut at pauses. Stories begin only where pieces do.

use std::sync::Arc;

use earmark_audio::{Length, Span};
use earmark_lattice::{Block, Word};
use earmark_spot::Transcriber;
use unicode_width::UnicodeWidthStr;

/// In columns of text, of which a second of speech has about 15 in any script.
const LONGEST: usize = 130;
const SHORTEST: usize = 35;
/// A pause that always ends a piece.
const LONG_PAUSE: Length = Length::from_millis(2500);
/// A full stop counts as this much more pause.
const FULL_STOP: Length = Length::from_millis(600);

pub(crate) struct Piece {
    pub span: Span,
    pub text: String,
    pub language: Arc<str>,
    /// Its length in columns.
    pub size: f32,
    /// The mean of its words' confidence.
    pub confidence: f32,
    /// The pause before it, in seconds, with something added for a full stop.
    pub pause: f32,
    /// Empty until it is encoded.
    pub meaning: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct PieceReader {
    transcriber: Transcriber,
    language: Arc<str>,
    /// Those that are in no piece yet, each with the pause before it.
    words: Vec<(Word, Length)>,
    previous: Option<Word>,
    pub pieces: Vec<Piece>,
}

fn columns(words: &[(Word, Length)]) -> usize {
    words
        .iter()
        .map(|(word, _)| word.text.width().max(word.text.chars().count()) + usize::from(!word.is_joined))
        .sum()
}

impl PieceReader {
    /// Takes the next block, or none at the end.
    pub fn push(&mut self, block: Option<&Block>) {
        if block.is_none_or(|block| block.has_words() && block.language != self.language) {
            self.transcriber.push(None).into_iter().for_each(|word| self.take(word));
            self.cut(self.words.len());
            self.language = block.map(|block| block.language.clone()).unwrap_or_default();
        }
        self.transcriber.push(block).into_iter().for_each(|word| self.take(word));
    }

    fn take(&mut self, word: Word) {
        let pause = self.previous.replace(word.clone()).map_or(Length::ZERO, |previous| {
            let is_stop = previous.text.ends_with(['.', '?', '!', '。', '？', '！']);
            word.span.start.since(previous.span.end) + if is_stop { FULL_STOP } else { Length::ZERO }
        });
        if pause >= LONG_PAUSE {
            self.cut(self.words.len());
        }
        self.words.push((word, pause));
        if columns(&self.words) > LONGEST {
            let places = (1..self.words.len()).filter(|&at| columns(&self.words[..at]) >= SHORTEST);
            self.cut(places.max_by_key(|&at| self.words[at].1).unwrap_or(self.words.len()));
        }
    }

    /// Makes a piece of the first `count` words.
    fn cut(&mut self, count: usize) {
        let words: Vec<_> = self.words.drain(..count).collect();
        let Some(((first, pause), (last, _))) = words.first().zip(words.last()) else { return };
        self.pieces.push(Piece {
            span: Span::new(first.span.start, last.span.end),
            text: Word::join(words.iter().map(|(word, _)| word)),
            language: self.language.clone(),
            size: columns(&words) as f32,
            confidence: words.iter().map(|(word, _)| word.confidence).sum::<f32>() / count as f32,
            pause: pause.seconds() as f32,
            meaning: Vec::new(),
        });
    }
}
