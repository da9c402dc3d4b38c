//! The default method: a linear classifier on a text's weighted words, joined with its meaning.

mod fit;
mod svm;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::features::for_each_feature;
use crate::vector::{add, direction, dot};
pub(crate) use fit::Examples;
use svm::Point;

/// The length of the meaning's vector, beside the words' 1.
const MEANING_WEIGHT: f32 = 0.7;

#[derive(Serialize, Deserialize)]
pub(crate) struct MeaningModel {
    pub vocabulary: Vocabulary,
    /// The mean of the training texts' meanings.
    pub centre: Vec<f32>,
    /// For the languages that it was trained on. A model made from descriptions has none.
    joint: Option<Head>,
    /// For any language, by meaning alone.
    general: Head,
}

/// The features that have weights.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    /// Sorted, each with the number of training texts that hold it.
    pub features: Vec<(Box<str>, u32)>,
    texts: u32,
}

#[derive(Serialize, Deserialize)]
struct Head {
    topics: Vec<Weights>,
    /// What margins are multiplied by, to be log probabilities.
    sharpness: f32,
}

#[derive(Serialize, Deserialize)]
struct Weights {
    /// For each feature, in steps of `scale`. It is empty if words are not used.
    words: Vec<i8>,
    scale: f32,
    meaning: Vec<f32>,
    bias: f32,
}

/// Some text, or several in any amounts.
#[derive(Default)]
pub(crate) struct Content {
    /// How often each feature of a [`Vocabulary`] occurs.
    counts: BTreeMap<u32, f32>,
    meaning: Vec<f32>,
}

impl Content {
    /// Adds `share` of `text`, whose meaning counts by its `size`.
    pub fn add(&mut self, vocabulary: &Vocabulary, text: &str, (meaning, size): (&[f32], f32), share: f32) {
        for_each_feature(text, |feature| {
            vocabulary
                .place(feature)
                .into_iter()
                .for_each(|place| *self.counts.entry(place).or_default() += share);
        });
        self.meaning.resize(meaning.len(), 0.0);
        add(&mut self.meaning, share * size, meaning);
    }
}

impl Vocabulary {
    pub fn place(&self, feature: &str) -> Option<u32> {
        self.features.binary_search_by(|(known, _)| (**known).cmp(feature)).ok().map(|place| place as u32)
    }

    /// TF-IDF of length 1, in which repeats count by their logarithm, and the meaning's direction from `centre`.
    fn point(&self, counts: impl Iterator<Item = (u32, f32)>, centre: &[f32], meaning: &[f32]) -> Point {
        let weigh = |(place, count): (u32, f32)| {
            let rarity =
                1.0 + ((1.0 + self.texts as f32) / (1.0 + self.features[place as usize].1 as f32)).ln();
            (place, rarity * if count < 1.0 { count } else { 1.0 + count.ln() })
        };
        let mut words: Vec<_> = counts.map(weigh).collect();
        let length = words.iter().map(|(_, value)| value * value).sum::<f32>().sqrt().max(1e-12);
        words.iter_mut().for_each(|(_, value)| *value /= length);
        Point {
            words,
            meaning: direction(centre, meaning).iter().map(|value| value * MEANING_WEIGHT).collect(),
        }
    }
}

impl MeaningModel {
    /// For each topic, its log probability plus some constant. Words count only if `knows_language`.
    pub fn judge(&self, content: &Content, knows_language: bool) -> Vec<f32> {
        let (counts, meaning) =
            (content.counts.iter().map(|(&place, &count)| (place, count)), content.meaning.clone());
        let point = self.vocabulary.point(counts, &self.centre, &crate::vector::unit(meaning));
        let head = self.joint.as_ref().filter(|_| knows_language).unwrap_or(&self.general);
        let margin = |Weights { words, scale, meaning, bias }: &Weights| {
            let weigh =
                |&(place, value): &(u32, f32)| words.get(place as usize).map(|&step| f32::from(step) * value);
            point.words.iter().filter_map(weigh).sum::<f32>() * scale + dot(meaning, &point.meaning) + bias
        };
        head.topics.iter().map(|weights| head.sharpness * margin(weights)).collect()
    }

    /// Whether it has weights for `count` topics.
    pub fn has_topics(&self, count: usize) -> bool {
        self.joint.iter().chain([&self.general]).all(|head| head.topics.len() == count)
    }
}
