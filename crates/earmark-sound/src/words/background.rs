//! The models of everything that is not a keyword: garbage, and silence. Each is an HMM of one state that loops.

use std::sync::LazyLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mfcc::{self, Features};
use super::mixture::Mixture;
use crate::numbers::deviation;

const GARBAGE_MODELS: usize = 3;
const GARBAGE_SIZE: usize = 64;
const SILENCE_SIZE: usize = 4;
/// The quietest frames are taken for silence: one in this many.
const SILENT: usize = 10;

/// The garbage and silence models, and the scales of their features.
#[derive(Serialize, Deserialize)]
pub struct Background {
    deviations: Vec<f32>,
    pub(super) garbage: Vec<Mixture>,
    pub(super) silence: Mixture,
}

impl Background {
    pub(super) fn built_in() -> &'static Self {
        static MODEL: LazyLock<Background> = LazyLock::new(|| {
            postcard::from_bytes(include_bytes!("../../data/background.bin"))
                .expect("the built-in model is whole")
        });
        &MODEL
    }

    /// Fits them on `clips` of speech in any languages. Each garbage model hears a part of them.
    pub fn fit(clips: &[&[f32]]) -> Self {
        let mut clips: Vec<_> = clips.par_iter().map(|clip| mfcc::features(clip, 1.0)).collect();
        let column = |at: usize| {
            deviation(&clips.iter().flatten().map(|frame| frame[at]).collect::<Vec<_>>()).max(1e-6)
        };
        let deviations: Vec<_> = (0..40).map(column).collect();
        clips.iter_mut().for_each(|clip| standardise(clip, &deviations));
        let part = |first| {
            Mixture::fit(
                &Vec::from_iter(clips.iter().skip(first).step_by(GARBAGE_MODELS).flatten().copied()),
                GARBAGE_SIZE,
            )
        };
        let (garbage, mut frames) = ((0..GARBAGE_MODELS).into_par_iter().map(part).collect(), clips.concat());
        frames.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Self { deviations, garbage, silence: Mixture::fit(&frames[..frames.len() / SILENT], SILENCE_SIZE) }
    }

    /// As the built-in ones are stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_vec(self).expect("a model is plain data")
    }

    /// The features of `samples`, each with a variance of about 1.
    pub(super) fn features(&self, samples: &[f32]) -> Vec<Features> {
        self.warped_features(samples, 1.0)
    }

    pub(super) fn warped_features(&self, samples: &[f32], warp: f32) -> Vec<Features> {
        let mut features = mfcc::features(samples, warp);
        standardise(&mut features, &self.deviations);
        features
    }
}

fn standardise(frames: &mut [Features], deviations: &[f32]) {
    frames.iter_mut().for_each(|frame| {
        frame.iter_mut().zip(deviations).for_each(|(value, deviation)| *value /= deviation)
    });
}
