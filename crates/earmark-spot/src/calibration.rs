//! Turns evidence into the probability that a hit is right.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::evidence::FEATURE_COUNT;
use crate::{Error, Evidence, LATTICE_FEATURES};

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
    /// Weighs the first [`LATTICE_FEATURES`], for exact matching.
    pub lattice_only: Scorer,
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
        self.bias + self.weights.iter().zip(features).map(|(weight, value)| weight * value).sum::<f32>()
    }
}

impl Scorer {
    /// The probability that a candidate with these features is right.
    pub fn probability(&self, features: &[f32]) -> f32 {
        let hidden: f32 = self.hidden.iter().map(|(factor, unit)| factor * unit.sum(features).tanh()).sum();
        1.0 / (1.0 + (-self.direct.sum(features) - hidden).exp())
    }

    fn weighs(&self, count: usize) -> bool {
        self.hidden.iter().map(|(_, unit)| unit).chain([&self.direct]).all(|unit| unit.weights.len() == count)
    }
}

impl Calibration {
    /// Rises whenever the features change, since old weights would then mean nothing.
    pub const VERSION: u32 = 1;

    /// The calibration of the default English model.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Calibration>> = LazyLock::new(|| {
            let json = include_bytes!("../data/en-parakeet-calibration.json");
            Arc::new(serde_json::from_slice(json).expect("the built-in calibration is valid"))
        });
        BUILT_IN.clone()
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
            || !read.with_sound.weighs(FEATURE_COUNT)
            || !read.lattice_only.weighs(LATTICE_FEATURES)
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
        let scorer = match exact || evidence.other_number {
            true => Some(&self.lattice_only).filter(|_| evidence.is_in_lattice())?,
            false => &self.with_sound,
        };
        Some((1000.0 * scorer.probability(&evidence.features().map(|(_, value)| value))).round() / 1000.0)
    }
}
