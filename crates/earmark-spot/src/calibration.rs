//! Turns evidence into the probability that a hit is right.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::heard::Doubt;
use crate::likeness::Likeness;
use crate::{ALL_FEATURES, Error, Evidence, LATTICE_FEATURES, Tongue, WORD_FEATURES};

/// The lattice can raise the log odds that the words give by this much, and to this probability, at
/// most. An index holds only words, so these limits let a search leave most lattices unread.
const HEADROOM: f32 = 4.0;
const HIGHEST_RAISED: f32 = 0.95;

/// Parameters fitted for one model and language, by `earmark-calibrate`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Must be [`Calibration::VERSION`].
    pub version: u32,
    /// The model whose lattices it was fitted on.
    pub model: String,
    /// Their language.
    pub language: String,
    /// Weighs all the features.
    pub with_sound: Scorer,
    /// Weighs the [`LATTICE_FEATURES`], for exact matching.
    pub lattice_only: Scorer,
    /// Weighs the [`WORD_FEATURES`]. It scores what is in the transcript, and limits the other two.
    pub words_only: Scorer,
}

/// Logistic regression with a few `tanh` units added, which let one feature change what another
/// means: a slip in a rare name is likely, and in a common word it is another word.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    /// Its sum goes straight to the log odds.
    pub direct: Unit,
    /// Each adds its factor times the `tanh` of its sum.
    pub hidden: Vec<(f32, Unit)>,
}

/// A weighted sum of features.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// Added to the sum.
    pub bias: f32,
    /// One for each feature that the scorer weighs.
    pub weights: Vec<f32>,
}

impl Unit {
    /// The sum for `features`, of which any beyond the weights are ignored.
    pub fn sum(&self, features: &[f32]) -> f32 {
        // Four sums side by side, which a vector can hold.
        let ((fours, rest), mut sums) = (self.weights.as_chunks::<4>(), [self.bias, 0.0, 0.0, 0.0]);
        for (weights, values) in fours.iter().zip(features.as_chunks::<4>().0) {
            (0..4).for_each(|lane| sums[lane] += weights[lane] * values[lane]);
        }
        let rest =
            rest.iter().zip(features.iter().skip(4 * fours.len())).map(|(weight, value)| weight * value);
        sums.into_iter().chain(rest).sum()
    }
}

impl Scorer {
    /// The probability that a candidate with these features is right.
    pub fn probability(&self, features: &[f32]) -> f32 {
        logistic(self.log_odds(features))
    }

    fn log_odds(&self, features: &[f32]) -> f32 {
        let hidden: f32 = self.hidden.iter().map(|(factor, unit)| factor * tanh(unit.sum(features))).sum();
        self.direct.sum(features) + hidden
    }

    fn weighs(&self, count: usize) -> bool {
        self.hidden.iter().map(|(_, unit)| unit).chain([&self.direct]).all(|unit| unit.weights.len() == count)
    }
}

impl Calibration {
    /// Rises whenever the features change, since old weights would then mean nothing.
    pub const VERSION: u32 = 2;

    /// The built-in calibration that is nearest to `model` and `language`. Languages without one
    /// borrow the Korean.
    pub fn built_in(language: &str, model: &str) -> Arc<Self> {
        macro_rules! file {
            ($name:literal) => {{
                static READ: LazyLock<Arc<Calibration>> = LazyLock::new(|| {
                    let json = include_bytes!(concat!("../data/calibrations/", $name, ".json"));
                    Arc::new(serde_json::from_slice(json).expect("a built-in calibration is valid"))
                });
                READ.clone()
            }};
        }
        let name = Path::new(model).file_name().unwrap_or_default().to_string_lossy();
        match (Tongue::of(language), name.contains("large") || name.contains("medium")) {
            (Tongue::English, _) => file!("en-parakeet-ctc-0.6b"),
            (Tongue::Japanese, true) => file!("ja-whisper-large-v3-turbo"),
            (Tongue::Japanese, false) => file!("ja-whisper-small"),
            (_, true) => file!("ko-whisper-large-v3-turbo"),
            (_, false) => file!("ko-whisper-small"),
        }
    }

    /// Reads a file that `earmark-calibrate` wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::new(format!(
                "{}: not a usable calibration ({cause}); make one with earmark-calibrate",
                path.display()
            ))
        };
        let file = std::fs::File::open(path).map_err(|error| refuse(&error))?;
        let read: Self =
            serde_json::from_reader(std::io::BufReader::new(file)).map_err(|error| refuse(&error))?;
        if read.version != Self::VERSION
            || !read.with_sound.weighs(ALL_FEATURES.len())
            || !read.lattice_only.weighs(LATTICE_FEATURES.len())
            || !read.words_only.weighs(WORD_FEATURES.len())
        {
            return Err(refuse(&"it is for another version of earmark"));
        }
        Ok(read)
    }

    /// Whether it was fitted for `model`, a hub name or a folder of that name.
    pub fn suits(&self, model: &str) -> bool {
        Path::new(model).file_name() == Path::new(&self.model).file_name()
    }

    /// The probability that the candidate is right, to three decimals. With `exact`, a candidate
    /// that only sounds like the term has none.
    pub fn score(&self, evidence: &Evidence, exact: bool) -> Option<f32> {
        let features = evidence.features().map(|(_, value)| value);
        let ceiling = self.limit(&features[WORD_FEATURES], evidence.is_in_transcript);
        let scorer = match exact || evidence.other_number || evidence.other_word {
            _ if evidence.is_in_transcript => return Some(ceiling),
            true => evidence.is_in_lattice().then_some(&self.lattice_only)?,
            false => &self.with_sound,
        };
        Some(rounded(scorer.probability(&features)).min(ceiling))
    }

    /// The highest score that these words can have, whatever the lattice holds.
    pub(crate) fn ceiling(&self, likeness: &Likeness, doubt: Doubt, is_off_best: bool) -> f32 {
        let features = likeness.features(doubt, is_off_best).map(|(_, value)| value);
        self.limit(&features, likeness.same_letters && !is_off_best)
    }

    fn limit(&self, word_features: &[f32], is_in_transcript: bool) -> f32 {
        let log_odds = self.words_only.log_odds(word_features);
        let raised = if is_in_transcript { 0.0 } else { logistic(log_odds + HEADROOM).min(HIGHEST_RAISED) };
        rounded(logistic(log_odds).max(raised))
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Several times as fast as the standard library's, and as exact as a score needs.
fn tanh(value: f32) -> f32 {
    2.0 * logistic(2.0 * value) - 1.0
}

fn rounded(probability: f32) -> f32 {
    (1000.0 * probability).round() / 1000.0
}
