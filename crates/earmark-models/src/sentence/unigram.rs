//! SentencePiece's unigram tokeniser: the likeliest way to spell each word in known pieces.
//!
//! The `tokenizers` crate takes 0.6 s and 350 MB to load these 250,000 pieces, which is half as long
//! again as hearing a short clip.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// Stands for the space before a word.
const SPACE: char = '▁';
/// Below the log probability of any piece.
const UNKNOWN_SCORE: f32 = -30.0;
/// The first pieces are marks, such as `<s>`, that no text spells.
const MARKS: usize = 4;
const START: u32 = 0;
const END: u32 = 2;

/// A `tokenizer.json`.
#[derive(Deserialize)]
pub(super) struct File {
    model: Table,
}

#[derive(Deserialize)]
struct Table {
    unk_id: u32,
    vocab: Vec<(Box<str>, f32)>,
}

pub(super) struct Unigram {
    /// Each piece's token and log probability.
    pieces: FxHashMap<Box<str>, (u32, f32)>,
    /// In characters.
    longest: usize,
    unknown: u32,
}

impl Unigram {
    pub fn new(File { model }: File) -> Self {
        let longest = model.vocab.iter().map(|(piece, _)| piece.chars().count()).max().unwrap_or(1);
        let pieces =
            (0..).zip(model.vocab).skip(MARKS).map(|(token, (piece, score))| (piece, (token, score)));
        Self { pieces: pieces.collect(), longest, unknown: model.unk_id }
    }

    /// One more than the highest token.
    pub fn size(&self) -> usize {
        self.pieces.values().map(|&(token, _)| token).fold(self.unknown.max(END), u32::max) as usize + 1
    }

    /// The first tokens of `text` between its two marks, `most` in all.
    pub fn tokens(&self, text: &str, most: usize) -> Vec<u32> {
        let kept = text.nfkc().filter(|character| character.is_whitespace() || !character.is_control());
        let (text, mut tokens): (String, _) = (kept.take(most * self.longest).collect(), vec![START]);
        for word in text.split(|c: char| c.is_whitespace() || c == '\u{200b}').filter(|word| !word.is_empty())
        {
            if tokens.len() < most {
                tokens.extend(self.spell(&format!("{SPACE}{word}")));
            }
        }
        tokens.truncate(most - 1);
        tokens.push(END);
        tokens
    }

    fn spell(&self, word: &str) -> Vec<u32> {
        let edges: Vec<_> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        // For each edge, the best spelling up to there: its score, and its last piece's start and token.
        let mut best = vec![(0.0, 0, self.unknown)];
        for end in 1..edges.len() {
            let mut chosen = (best[end - 1].0 + UNKNOWN_SCORE, end - 1, self.unknown);
            for start in end.saturating_sub(self.longest)..end {
                if let Some(&(token, score)) = self.pieces.get(&word[edges[start]..edges[end]])
                    && best[start].0 + score > chosen.0
                {
                    chosen = (best[start].0 + score, start, token);
                }
            }
            best.push(chosen);
        }
        let ends = std::iter::successors(Some(edges.len() - 1), |&end| Some(best[end].1));
        let mut tokens: Vec<_> = ends.take_while(|&end| end > 0).map(|end| best[end].2).collect();
        tokens.dedup_by(|a, b| *a == self.unknown && *b == self.unknown);
        tokens.reverse();
        tokens
    }
}
