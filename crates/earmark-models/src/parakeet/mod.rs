//! NVIDIA's Parakeet-CTC: a FastConformer encoder with a token distribution for each 80 ms that it is given.

mod config;
mod conformer;
mod haste;
mod subsampling;

use std::sync::Arc;

use earmark_audio::{HOP, LONGEST_WINDOW, Length, ParakeetMel, Span, Window};
use earmark_lattice::{Slot, Vocabulary};
use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;

use crate::layers::{Activation, Linear, Positions, Quantised};
use crate::store::Tensors;
use crate::{Error, ModelStore};
use config::Config;
use conformer::Conformer;
use subsampling::Subsampling;

/// Samples in one output frame.
const FRAME: usize = HOP * subsampling::FACTOR;

/// An English recogniser. One can serve any number of threads at once.
pub struct Parakeet {
    vocabulary: Arc<Vocabulary>,
    front_end: ParakeetMel,
    subsampling: Subsampling,
    layers: Vec<Conformer>,
    head: Linear,
    config: Config,
}

impl Parakeet {
    /// The hub name of the model that earmark uses for English.
    pub const DEFAULT: &str = "nvidia/parakeet-ctc-0.6b";

    /// Loads the model, downloading and converting it if this is its first use.
    pub fn load(store: &ModelStore) -> Result<Self, Error> {
        let (config, vocabulary) = config::read(store)?;
        let vocabulary = Arc::new(vocabulary);
        store.with_weights(|tensors| Self::build(tensors, config, vocabulary.clone()))
    }

    fn build(tensors: &Tensors, config: Config, vocabulary: Arc<Vocabulary>) -> Result<Self, String> {
        let most_frames = (LONGEST_WINDOW.samples() as usize).div_ceil(FRAME);
        let encodings = Positions::encodings(most_frames, config.hidden_size);
        let layer = |index| Conformer::load(tensors, &format!("encoder.layers.{index}"), &config, &encodings);
        Ok(Self {
            front_end: ParakeetMel::new(config.num_mel_bins),
            subsampling: Subsampling::load(tensors, "encoder.subsampling", &config)?,
            layers: (0..config.num_hidden_layers).into_par_iter().map(layer).collect::<Result<_, _>>()?,
            head: Linear::load(tensors, "ctc_head", config.hidden_size, vocabulary.tokens.len())?,
            vocabulary,
            config,
        })
    }

    /// The model's tokens.
    pub fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.vocabulary
    }

    /// The lattice of `window`, in the recording's time.
    pub fn recognise(&self, window: &Window) -> Vec<Slot> {
        let (features, bands) = (self.front_end.features(&window.samples), self.config.num_mel_bins);
        let kept = haste::kept_frames(&features, bands);
        let log_probs = self.encode(&Vec::from_iter(
            kept.iter().flat_map(|frame| &features[frame * bands..][..bands]).copied(),
        ));
        let half = Length::from_samples(FRAME as u64 / 2);
        let slot = |(frame, log_probs): (usize, _)| {
            // A frame may straddle a shortened pause; its middle says which side it is on.
            let middle = frame * subsampling::FACTOR + subsampling::FACTOR / 2;
            let last = middle.min(kept.len() - 1);
            let middle = window.true_time(HOP * (kept[last] + middle - last));
            Slot::pruned(Span::new(middle - half, middle + half), log_probs)
        };
        log_probs.chunks(self.vocabulary.tokens.len()).enumerate().map(slot).collect()
    }

    /// `[frames, tokens]`, row-major, in natural logs, for at most [`LONGEST_WINDOW`] of 16 kHz
    /// samples, with none left out, so that tests can compare it with other implementations. A frame is 80 ms.
    #[doc(hidden)]
    pub fn log_probs(&self, samples: &[f32]) -> Vec<f32> {
        self.encode(&self.front_end.features(samples))
    }

    fn encode(&self, features: &[f32]) -> Vec<f32> {
        if features.is_empty() {
            return Vec::new();
        }
        let embedded = self.subsampling.apply(features);
        let [frames, width] = embedded.shape();
        let mut hidden = vec![0.0; frames * width];
        embedded.add_to(&mut hidden, if self.config.scale_input { (width as f32).sqrt() } else { 1.0 });
        for layer in &self.layers {
            layer.apply(&mut hidden);
        }

        let hidden = Quantised::from_rows([frames, width], |row, out| {
            out.copy_from_slice(&hidden[row * width..][..width])
        });
        let logits = self.head.apply(&hidden, Activation::None);
        let mut log_probs = vec![0.0; frames * self.vocabulary.tokens.len()];
        for (frame, row) in log_probs.chunks_mut(self.vocabulary.tokens.len()).enumerate() {
            logits.copy_row(frame, row);
            LogSoftmax::new_mut(row).dispatch();
        }
        log_probs
    }
}
