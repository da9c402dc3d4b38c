//! Counts the words of one language's training texts, by topic.

use earmark_spot::Tongue;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Phrases are counted as they stand until they take about this many bytes, so that each is analysed seldom.
const ROOM: usize = 256 << 20;
const BYTES_PER_ENTRY: usize = 96;
/// In bytes. Without punctuation or spaces, the dictionary's search would take too much memory.
const LONGEST_PHRASE: usize = 3000;

/// Pairs of a topic and a count that is not zero.
pub(super) type ByTopic = SmallVec<(u32, u32), 2>;

#[derive(Default)]
pub(super) struct Uses {
    pub as_noun: ByTopic,
    /// As anything, in all topics.
    pub total: u64,
}

pub(crate) struct Counts {
    pub language: String,
    pub texts: usize,
    phrases: FxHashMap<Box<str>, ByTopic>,
    bytes: usize,
    words: FxHashMap<String, Uses>,
}

fn count(counts: &mut ByTopic, topic: u32, more: u32) {
    match counts.iter_mut().find(|(known, _)| *known == topic) {
        Some((_, count)) => *count += more,
        None => counts.push((topic, more)),
    }
}

impl Counts {
    pub fn new(language: &str) -> Self {
        let (phrases, words) = Default::default();
        Self { language: language.to_owned(), texts: 0, phrases, bytes: 0, words }
    }

    pub fn push(&mut self, topic: usize, text: &str) {
        self.texts += 1;
        for phrase in phrases(text) {
            let counts = match self.phrases.get_mut(phrase) {
                Some(counts) => counts,
                None => {
                    self.bytes += phrase.len() + BYTES_PER_ENTRY;
                    self.phrases.entry(phrase.into()).or_default()
                }
            };
            count(counts, topic as u32, 1);
        }
        if self.bytes > ROOM {
            self.analyse();
        }
    }

    fn analyse(&mut self) {
        let (tongue, phrases) =
            (Tongue::of(&self.language), Vec::from_iter(std::mem::take(&mut self.phrases)));
        for phrases in phrases.chunks(16_384) {
            let analysed: Vec<_> = phrases.par_iter().map(|(phrase, _)| tongue.lexemes(phrase)).collect();
            for (lexemes, (_, counts)) in analysed.into_iter().zip(phrases) {
                for lexeme in lexemes {
                    let uses = self.words.entry(lexeme.text).or_default();
                    for &(topic, more) in counts {
                        uses.total += u64::from(more);
                        if lexeme.is_noun {
                            count(&mut uses.as_noun, topic, more);
                        }
                    }
                }
            }
        }
        self.bytes = 0;
    }

    pub(super) fn into_words(mut self) -> Vec<(String, Uses)> {
        self.analyse();
        self.words.into_iter().collect()
    }
}

/// What lies between spaces, and between the marks that stand for them in Japanese.
pub(super) fn phrases(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character.is_whitespace() || matches!(character, '、' | '。')).flat_map(
        |mut rest| {
            std::iter::from_fn(move || {
                let phrase;
                (phrase, rest) = rest.split_at(rest.floor_char_boundary(LONGEST_PHRASE));
                Some(phrase).filter(|phrase| !phrase.is_empty())
            })
        },
    )
}
