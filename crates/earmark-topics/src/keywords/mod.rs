//! Topics from spotted keywords, after Yamashita, Tsunekawa and Mizoguchi.

mod counting;
mod selection;

use std::sync::OnceLock;

use earmark_spot::{Hit, Keyword, SpotOptions, Terms, Tongue};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::features::UNDETERMINED;
pub(crate) use counting::Counts;
pub use selection::KeywordChoice;

/// The paper's k.
const ACOUSTIC_WEIGHT: f32 = 0.5;
/// Added to each keyword's count in each topic.
const SMOOTHING: f32 = 0.1;

/// One language's keywords, best first.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeywordTable {
    pub language: String,
    pub entries: Vec<Entry>,
}

impl KeywordTable {
    /// Whether two topics or more have keywords.
    pub fn has_a_choice(&self) -> bool {
        let mut topics = self
            .entries
            .iter()
            .flat_map(|entry| (0..entry.counts.len()).filter(|&topic| entry.counts[topic] > 0));
        topics.next().is_some_and(|first| topics.any(|other| other != first))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub word: String,
    pub gain: f32,
    pub phonemes: u32,
    /// Its uses in each topic's training texts.
    pub counts: Vec<u32>,
}

/// A keyword of a model. It serialises as `earmark topics keywords` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TopicKeyword {
    /// The noun.
    pub keyword: String,
    /// The code of its language.
    pub language: String,
    /// The topic under which it is likeliest.
    pub topic: String,
    /// What it was chosen by: G(w), in bits.
    pub gain: f32,
    /// How many phonemes it has.
    pub phonemes: u32,
    /// How often the training texts have it.
    pub uses: u32,
}

/// A keyword that was found.
#[derive(Clone, Copy)]
pub(crate) struct Detection {
    /// Its place in its table.
    keyword: usize,
    /// L(kw): the log-likelihood of its path less that of the best path, for each phoneme.
    likelihood: f32,
}

/// A [`KeywordTable`], ready to score with.
pub(crate) struct Scorer {
    language: String,
    /// Each keyword's place, and its phonemes.
    places: FxHashMap<String, (usize, u32)>,
    /// log P(kw|T), `[keywords][topics]`.
    log_probs: Vec<Vec<f32>>,
    /// B(T): what each topic scores on keywords drawn at random.
    bias: Vec<f32>,
    /// Whether each topic had any keyword. Smoothing alone would make one that had none likely.
    is_present: Vec<bool>,
    terms: OnceLock<Terms>,
}

impl Scorer {
    pub fn new(KeywordTable { language, entries }: &KeywordTable, topics: usize) -> Self {
        let total = |topic: usize| entries.iter().map(|entry| entry.counts[topic] as f32).sum();
        let totals: Vec<f32> = (0..topics).map(total).collect();
        let log_probs_of = |entry: &Entry| -> Vec<_> {
            let smoothed = |(&count, total): (&u32, &f32)| {
                (count as f32 + SMOOTHING) / (total + SMOOTHING * entries.len() as f32)
            };
            entry.counts.iter().zip(&totals).map(smoothed).map(f32::ln).collect()
        };
        let (log_probs, mut bias): (Vec<_>, _) =
            (entries.iter().map(log_probs_of).collect(), vec![0.0; topics]);
        let all: f32 = totals.iter().sum();
        for (entry, log_probs) in entries.iter().zip(&log_probs) {
            crate::vector::add(
                &mut bias,
                entry.counts.iter().map(|&count| count as f32).sum::<f32>() / all,
                log_probs,
            );
        }
        Self {
            language: language.clone(),
            places: entries
                .iter()
                .enumerate()
                .map(|(place, it)| (it.word.clone(), (place, it.phonemes)))
                .collect(),
            log_probs,
            bias,
            is_present: totals.iter().map(|&total| total > 0.0).collect(),
            terms: OnceLock::new(),
        }
    }

    /// The keywords, to be spotted in the lattice alone: the paper has no second kind of evidence.
    pub fn terms(&self) -> &Terms {
        self.terms.get_or_init(|| {
            let mut words: Vec<_> = self.places.keys().collect();
            words.sort_unstable();
            let keywords: Vec<_> =
                words.into_iter().filter_map(|word| Keyword::new(word, &[]).ok()).collect();
            let mut options = SpotOptions::default();
            options.exact = true;
            Terms::new(&keywords, options).expect("a model has fewer keywords than a list may")
        })
    }

    pub fn detection(&self, hit: &Hit) -> Option<Detection> {
        let &(keyword, phonemes) = self.places.get(&*hit.query)?;
        let ratio = (hit.evidence.lattice - hit.evidence.best_path).min(0.0);
        Some(Detection { keyword, likelihood: ratio / phonemes.max(1) as f32 })
    }

    /// The keywords in written `text`.
    pub fn detections(&self, text: &str) -> Vec<Detection> {
        let tongue = Tongue::of(&self.language);
        let nouns =
            counting::phrases(text).flat_map(|phrase| tongue.lexemes(phrase)).filter(|word| word.is_noun);
        nouns
            .filter_map(|noun| Some(Detection { keyword: self.places.get(&noun.text)?.0, likelihood: 0.0 }))
            .collect()
    }

    /// F(T) for each topic that has keywords; for none, if there are no `detections`.
    pub fn judge(&self, detections: &[Detection], with_bias: bool) -> Vec<(usize, f32)> {
        let score = |topic: usize| {
            let term = |it: &Detection| self.log_probs[it.keyword][topic] + ACOUSTIC_WEIGHT * it.likelihood;
            let mean = detections.iter().map(term).sum::<f32>() / detections.len() as f32;
            (topic, mean - if with_bias { self.bias[topic] } else { 0.0 })
        };
        (0..self.bias.len())
            .filter(|&topic| self.is_present[topic] && !detections.is_empty())
            .map(score)
            .collect()
    }

    /// The topic under which keyword `place` is likeliest.
    pub fn topic_of(&self, keyword: usize) -> usize {
        let scores = self.judge(&[Detection { keyword, likelihood: 0.0 }], false);
        scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(topic, _)| topic)
    }
}

/// Whether what was learnt from texts in `trained` holds for `language`.
pub(crate) fn covers(trained: &str, language: &str) -> bool {
    trained == language
        || ([trained, language].contains(&UNDETERMINED) && Tongue::of(trained) == Tongue::of(language))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each topic has four nouns: "election" is 3 and 0 of them, "country" 1 and 1, "football" 0 and 2, "goal" 0 and 1.
    fn table(choice: KeywordChoice) -> KeywordTable {
        let mut counts = Counts::new("en");
        counts.push(0, "The election, an election and more elections in the country.");
        counts.push(1, "Football, football! A goal for the country.");
        counts.choose(2, choice, 3000)
    }

    fn assert_near(found: impl IntoIterator<Item = f32>, expected: &[f32]) {
        let found = Vec::from_iter(found);
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3),
            "{found:?}"
        );
    }

    /// G(election) = −⅜·log₂⅜ + ½·¾·log₂¾ = ⅜. G(football) = −¼·log₂¼ + ½·½·log₂½ = ¼. "goal" has three phonemes.
    #[test]
    fn keywords_are_chosen_by_their_gain_and_length() {
        let entries = table(KeywordChoice::Long).entries;
        assert_eq!(
            Vec::from_iter(entries.iter().map(|entry| &entry.word)),
            ["election", "football", "country"]
        );
        assert_near(entries.iter().map(|entry| entry.gain), &[0.375, 0.25, 0.0]);
    }

    /// P(kw|T) is (3.1, 0.1, 1.1)/4.3 and (0.1, 2.1, 1.1)/3.3, and P(kw) is (3, 2, 2)/7.
    #[test]
    fn windows_are_scored_by_the_papers_formula() {
        let scorer = Scorer::new(&table(KeywordChoice::Long), 2);
        assert_near(scorer.bias.iter().copied(), &[-1.6044, -1.9415]);
        let found = [Detection { keyword: 0, likelihood: -0.4 }, Detection { keyword: 2, likelihood: 0.0 }];
        // (ln(3.1/4.3) + ln(1.1/4.3) − 0.5·0.4)/2, and (ln(0.1/3.3) + ln(1.1/3.3) − 0.5·0.4)/2.
        assert_near(scorer.judge(&found, false).iter().map(|it| it.1), &[-0.9453, -2.3976]);
        assert_near(scorer.judge(&found, true).iter().map(|it| it.1), &[0.6591, -0.4561]);
        assert!(scorer.judge(&[], true).is_empty());
    }

    #[test]
    fn a_short_noun_is_distinct_unless_a_common_word_sounds_like_it() {
        let mut counts = Counts::new("en");
        counts.push(0, &format!("knight nurse {}", "night ".repeat(9)));
        counts.push(1, &format!("football football {}", "night ".repeat(9)));
        let entries = counts.choose(2, KeywordChoice::Distinct, 3).entries;
        assert_eq!(Vec::from_iter(entries.iter().map(|entry| &entry.word)), ["football", "nurse", "knight"]);
        assert_near([entries[2].gain / entries[1].gain], &[1.0 / 19.0]);
    }
}
