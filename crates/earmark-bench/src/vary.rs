//! Varies a real lattice, so that an archive's vocabulary grows with it as a real one's would.
//!
//! The commonest words stay. Most others become a word drawn by its frequency in English. A word
//! that the lexicon lacks becomes one of endlessly many names, often misspelt anew. The slots keep
//! their real probabilities and rivals, so there is as much doubt, and as much to store.

use std::collections::HashMap;

use earmark_engine::{Length, Span, Time};
use earmark_lattice::{Block, Slot, Token, Vocabulary, WordReader};
use earmark_spot::dictionary_words;
use fastrand::Rng;

/// Words from this Zipf frequency up stay. They are about two thirds of running text.
const STAYING_ZIPF: f32 = 5.2;
const REPLACED_SHARE: f32 = 0.9;
const MISSPELT_SHARE: f32 = 0.6;
/// Names have ranks up to this, and frequencies by Zipf's law.
const NAMES: f64 = 1e7;

pub struct Varier {
    frequencies: HashMap<&'static str, f32>,
    /// The words that may be drawn, each with the sum of the frequencies up to it.
    drawable: Vec<(f64, &'static str)>,
    tokens: HashMap<Vec<u8>, Token>,
}

impl Varier {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let (mut sum, words) = (0.0, || {
            dictionary_words().filter(|(word, ..)| word.bytes().all(|letter| letter.is_ascii_lowercase()))
        });
        let drawable = words().filter(|&(_, zipf, _)| zipf < STAYING_ZIPF).map(|(word, zipf, _)| {
            sum += 10f64.powf(zipf.into());
            (sum, word)
        });
        Self {
            frequencies: dictionary_words().map(|(word, zipf, _)| (word, zipf)).collect(),
            drawable: drawable.collect(),
            tokens: vocabulary.tokens.iter().cloned().zip(0..).collect(),
        }
    }

    /// A variant of `block` that begins at `start`.
    pub fn vary(&self, block: &Block, start: Time, rng: &mut Rng) -> Block {
        let (mut slots, mut copied) = (Vec::with_capacity(block.slots.len() + 16), 0);
        for word in WordReader::read_all([block]) {
            if let Some(text) = self.replacement(&word.text, rng) {
                slots.extend_from_slice(&block.slots[copied..word.slots().start]);
                copied = word.slots().end;
                respell(&block.slots[word.slots()], &self.tokenise(&text), &block.vocabulary, &mut slots);
            }
        }
        slots.extend_from_slice(&block.slots[copied..]);

        // Slots that were added push the later ones along.
        let (mut now, mut previous) = (start, block.span.start);
        for slot in &mut slots {
            let (pause, length) = (slot.span.start.since(previous), slot.span.length());
            previous = slot.span.end;
            slot.span = Span::new(now + pause, now + pause + length);
            now = slot.span.end;
        }
        let span = Span::new(start, now + block.span.end.since(previous).max(Length::from_millis(1)));
        Block {
            span,
            slots,
            language: block.language.clone(),
            vocabulary: block.vocabulary.clone(),
            ..*block
        }
    }

    fn replacement(&self, word: &str, rng: &mut Rng) -> Option<String> {
        let bare = word.split('\'').next().unwrap_or(word);
        match self.frequencies.get(bare) {
            _ if bare.len() <= 3 || rng.f32() > REPLACED_SHARE => None,
            Some(&zipf) if zipf >= STAYING_ZIPF => None,
            Some(_) => {
                let point = rng.f64() * self.drawable[self.drawable.len() - 1].0;
                Some(self.drawable[self.drawable.partition_point(|&(sum, _)| sum < point)].1.to_owned())
            }
            None => {
                let mut name = self.name(NAMES.powf(rng.f64()) as u64).into_bytes();
                if rng.f32() < MISSPELT_SHARE {
                    let (at, letter) = (rng.usize(..name.len()), b"aeiouaeiouhklmnrstz"[rng.usize(..19)]);
                    name.splice(at..at + rng.usize(..2), (rng.u8(..4) > 0).then_some(letter));
                }
                String::from_utf8(name).ok()
            }
        }
    }

    /// The front of one word of the lexicon and the back of another, most of which are names.
    fn name(&self, rank: u64) -> String {
        let mut rng = Rng::with_seed(rank);
        let [front, back] = [(); 2].map(|()| self.drawable[rng.usize(..self.drawable.len())].1);
        [&front[..front.len().div_ceil(2)], &back[back.len() / 2..]].concat()
    }

    /// The longest tokens first.
    fn tokenise(&self, word: &str) -> Vec<Token> {
        let spaced = format!(" {word}");
        let mut rest = spaced.as_bytes();
        let next = || {
            let (length, token) = (1..=rest.len())
                .rev()
                .find_map(|length| Some((length, *self.tokens.get(&rest[..length])?)))?;
            rest = &rest[length..];
            Some(token)
        };
        std::iter::from_fn(next).collect()
    }
}

/// Appends the slots of a word, changed to spell `tokens`.
fn respell(word: &[Slot], tokens: &[Token], vocabulary: &Vocabulary, slots: &mut Vec<Slot>) {
    let mut tokens = tokens.iter();
    let with_token = |slot: &Slot, token: Token| {
        let mut slot = slot.clone();
        let best = slot.choices[0].token;
        slot.choices.retain(|choice| choice.token != token || choice.token == best);
        slot.choices[0].token = token;
        slot
    };
    for frames in word.chunk_by(|a, b| a.best().token == b.best().token) {
        if vocabulary.tokens[frames[0].best().token as usize].is_empty() {
            slots.extend_from_slice(frames);
        } else if let Some(&token) = tokens.next() {
            slots.extend(frames.iter().map(|slot| with_token(slot, token)));
        }
    }
    slots.extend(tokens.map(|&token| with_token(&word[word.len() - 1], token)));
}
