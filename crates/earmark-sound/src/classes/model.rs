//! The fitted classifier of seconds.

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::SoundClass;
use super::features::PAPER_FEATURES;
use super::measurer::Measurer;
use super::svm::Svm;

/// What an error costs on speech, and on anything else.
const COSTS: [f32; 2] = [1.5, 1.8];

/// Tells speech from all else, and music from noise. Clones share it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClassModel {
    pub(super) speech: Arc<Svm>,
    pub(super) music: Arc<Svm>,
}

/// The features of each second of some audio that is all of one class.
pub struct Labelled(SoundClass, Vec<Vec<f32>>);

impl Labelled {
    /// Measures `samples`.
    pub fn new(class: SoundClass, samples: &[f32]) -> Self {
        let mut measurer = Measurer::new();
        let mut seconds = measurer.push(samples, &mut |_| ());
        seconds.extend(measurer.end(&mut |_| ()));
        Self(
            class,
            seconds.into_iter().filter(|second| !second.is_blank()).map(|second| second.features).collect(),
        )
    }
}

impl Default for ClassModel {
    fn default() -> Self {
        static MODEL: LazyLock<ClassModel> = LazyLock::new(|| {
            postcard::from_bytes(include_bytes!("../../data/classes.bin"))
                .expect("the built-in model is whole")
        });
        MODEL.clone()
    }
}

impl ClassModel {
    /// Fits a model on `clips`, with all the features or only the paper's.
    pub fn fit(clips: &[&Labelled], only_the_papers: bool) -> Self {
        let fit = |cost: &dyn Fn(SoundClass) -> Option<f32>| {
            let costed = clips.iter().filter_map(|Labelled(class, seconds)| Some((seconds, cost(*class)?)));
            // Neighbouring seconds share half of their sound.
            let points: Vec<_> = costed
                .flat_map(|(seconds, cost)| seconds.iter().step_by(2).map(move |it| (&it[..], cost)))
                .collect();
            Arc::new(Svm::fit(&points, if only_the_papers { PAPER_FEATURES } else { points[0].0.len() }))
        };
        Self {
            speech: fit(&|class| Some(if class == SoundClass::Speech { COSTS[0] } else { -COSTS[1] })),
            music: fit(&|class| {
                (class != SoundClass::Speech).then_some(if class == SoundClass::Music { 1.0 } else { -1.0 })
            }),
        }
    }

    /// As the built-in one is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a model is plain data")
    }
}
