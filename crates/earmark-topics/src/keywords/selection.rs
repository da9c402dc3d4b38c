//! Chooses the nouns that say most about the topic.

use std::cmp::Reverse;

use earmark_spot::{Keyword, Tongue};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::counting::{Counts, Uses};
use super::{Entry, KeywordTable};

/// The paper's limit.
const FEWEST_PHONEMES: usize = 6;
/// Nothing shorter can be spotted, however unlike other words it is.
const FEWEST_DISTINCT_PHONEMES: usize = 3;
/// The commonest words that a keyword is compared with.
const MOST_RIVALS: usize = 100_000;
/// The chance that a word is taken for another falls by this many nats for each error between their sounds.
const NATS_PER_ERROR: f64 = 3.0;

/// Which nouns are fit to be spotted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeywordChoice {
    /// Those of six phonemes or more, as in the paper.
    #[default]
    Long,
    /// Any, with its gain scaled by the share of its detections that would be right, given the words that sound like it.
    Distinct,
}

/// G(w) in bits, from the counts of a noun and of all nouns in each topic. A topic's prior is its share of the nouns.
pub(super) fn gain(counts: &[(u32, u32)], totals: &[u64]) -> f64 {
    let all = totals.iter().sum::<u64>() as f64;
    let overall = counts.iter().map(|&(_, count)| f64::from(count)).sum::<f64>() / all;
    let within = |&(topic, count): &(u32, u32)| {
        let (prior, share) =
            (totals[topic as usize] as f64 / all, f64::from(count) / totals[topic as usize] as f64);
        prior * share * share.log2()
    };
    -overall * overall.log2() + counts.iter().map(within).sum::<f64>()
}

impl Counts {
    /// The best `most` keywords for `topics` topics.
    pub fn choose(self, topics: usize, choice: KeywordChoice, most: usize) -> KeywordTable {
        let (language, mut totals) = (self.language.clone(), vec![0; topics]);
        let (tongue, mut words) = (Tongue::of(&language), self.into_words());
        for (_, uses) in &mut words {
            uses.as_noun.sort_unstable();
            uses.as_noun.iter().for_each(|&(topic, count)| totals[topic as usize] += u64::from(count));
        }
        words.sort_unstable_by(|a, b| (Reverse(a.1.total), &a.0).cmp(&(Reverse(b.1.total), &b.0)));
        let rivals = (choice == KeywordChoice::Distinct)
            .then(|| Rivals::new(tongue, &words[..words.len().min(MOST_RIVALS)]));
        let nouns = words.iter().filter(|(_, uses)| !uses.as_noun.is_empty());
        let mut nouns: Vec<_> = nouns.map(|noun| (gain(&noun.1.as_noun, &totals), noun)).collect();
        nouns.sort_by(|a, b| b.0.total_cmp(&a.0));

        let entry = |&(gain, (word, uses)): &(f64, &(String, Uses))| {
            let (phonemes, mut counts) = (tongue.phonemes(word), vec![0; topics]);
            let fewest = if rivals.is_some() { FEWEST_DISTINCT_PHONEMES } else { FEWEST_PHONEMES };
            let is_fit = phonemes.len() >= fewest
                && Keyword::new(word, &[]).is_ok_and(|it| it.can_match(&language) || tongue == Tongue::Other);
            let precision = rivals
                .as_ref()
                .filter(|_| is_fit)
                .map_or(1.0, |rivals| rivals.precision(word, &phonemes, uses.total));
            uses.as_noun.iter().for_each(|&(topic, count)| counts[topic as usize] = count);
            is_fit.then(|| Entry {
                word: word.clone(),
                gain: (gain * precision) as f32,
                phonemes: phonemes.len() as u32,
                counts,
            })
        };
        // Scaling only lowers a gain, so the search ends when the next noun could not get in.
        let mut entries: Vec<Entry> = Vec::new();
        for nouns in nouns.chunks(most.max(1)) {
            if entries.get(most.saturating_sub(1)).is_some_and(|last| last.gain >= nouns[0].0 as f32) {
                break;
            }
            entries.par_extend(nouns.par_iter().filter_map(entry));
            entries.sort_by(|a, b| b.gain.total_cmp(&a.gain));
            entries.truncate(most);
        }
        KeywordTable { language, entries }
    }
}

/// The words of the training texts, by their sound.
struct Rivals<'a> {
    tongue: Tongue,
    words: Vec<(&'a (String, Uses), Vec<u8>)>,
    /// Places in `words`. Two sounds that are one edit apart share a key.
    by_key: FxHashMap<Vec<u8>, Vec<usize>>,
}

/// `sound`, and what is left without each of its phonemes.
fn keys(sound: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..sound.len()).map(|at| [&sound[..at], &sound[at + 1..]].concat()).chain([sound.to_vec()])
}

impl<'a> Rivals<'a> {
    fn new(tongue: Tongue, words: &'a [(String, Uses)]) -> Self {
        let short = words.par_iter().filter(|(word, _)| word.len() <= 48);
        let words: Vec<_> = short.map(|word| (word, tongue.phonemes(&word.0))).collect();
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        for (place, (_, sound)) in words.iter().enumerate() {
            keys(sound).for_each(|key| by_key.entry(key).or_default().push(place));
        }
        Self { tongue, words, by_key }
    }

    /// Of what would be heard as `word`, which is used `uses` times, the share that is that word.
    fn precision(&self, word: &str, sound: &[u8], uses: u64) -> f64 {
        let mut near: Vec<_> = keys(sound).filter_map(|key| self.by_key.get(&key)).flatten().collect();
        near.sort_unstable();
        near.dedup();
        let others =
            near.into_iter().map(|&place| &self.words[place]).filter(|((other, _), _)| other != word);
        let mistaken: f64 = others
            .map(|((_, its), other)| {
                its.total as f64
                    * (-NATS_PER_ERROR * f64::from(self.tongue.phoneme_errors(sound, other))).exp()
            })
            .sum();
        uses as f64 / (uses as f64 + mistaken)
    }
}
