//! Whisper's encoder: two convolutions, then transformer layers over 30 s of frames.

use earmark_audio::{HOP, WhisperMel};
use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use super::config::Sizes;
use super::frames::Frames;
use crate::layers::{Activation, Convolution, FeedForward, HEAD, LayerNorm, Linear, attend_weighted};
use crate::store::Tensors;

/// Samples in a frame: 20 ms.
pub(super) const FRAME: usize = 2 * HOP;
/// Frames in the 30 s that the model always hears.
pub(super) const POSITIONS: usize = 1500;
/// Frames of padding that have a row each, and frames for each row after those.
const NEAR_PADDING: usize = 24;
const FAR_PADDING: usize = 12;

/// Before each of these layers, this share of the heard frames is merged away. Later or larger
/// merges cost more accuracy for the time that they save.
const MERGES: [usize; 2] = [1, 6];
const MERGED_SHARE: f32 = 0.18;
/// A shallower encoder is quick anyway.
const FEWEST_LAYERS_TO_MERGE: usize = 12;

pub(super) struct Encoder {
    front_end: WhisperMel,
    convolutions: [Convolution; 2],
    /// `[POSITIONS, width]`.
    positions: Vec<f32>,
    layers: Vec<(Attention, FeedForward)>,
    pub norm: LayerNorm,
}

/// The weights of one attention block, of the encoder or the decoder.
pub(super) struct Attention {
    pub norm: LayerNorm,
    /// Queries, keys and values.
    pub projections: [Linear; 3],
    pub output: Linear,
}

impl Attention {
    pub fn load(tensors: &Tensors, name: &str, width: usize) -> Result<Self, String> {
        let projection = |part| Linear::load(tensors, &format!("{name}.{part}_proj"), width, width);
        Ok(Self {
            norm: LayerNorm::load(tensors, &format!("{name}_layer_norm"), width)?,
            projections: [projection("q")?, projection("k")?, projection("v")?],
            output: projection("out")?,
        })
    }
}

pub(super) fn feed_forward(tensors: &Tensors, layer: &str, shape: [usize; 2]) -> Result<FeedForward, String> {
    FeedForward::load(tensors, layer, ["final_layer_norm", "fc1", "fc2"], shape, Activation::Gelu)
}

impl Encoder {
    pub fn load(tensors: &Tensors, sizes: &Sizes) -> Result<Self, String> {
        let width = sizes.d_model;
        let layer = |index| {
            let name = format!("model.encoder.layers.{index}");
            let attention = Attention::load(tensors, &format!("{name}.self_attn"), width)?;
            Ok((attention, feed_forward(tensors, &name, [width, sizes.encoder_ffn_dim])?))
        };
        Ok(Self {
            front_end: WhisperMel::new(sizes.num_mel_bins),
            convolutions: [
                Convolution::load(tensors, "model.encoder.conv1", sizes.num_mel_bins, width)?,
                Convolution::load(tensors, "model.encoder.conv2", width, width)?,
            ],
            positions: tensors.floats("model.encoder.embed_positions.weight", POSITIONS * width)?,
            layers: (0..sizes.encoder_layers).into_par_iter().map(layer).collect::<Result<_, String>>()?,
            norm: LayerNorm::load(tensors, "model.encoder.layer_norm", width)?,
        })
    }

    /// The rows for up to 30 s of `samples`, before the last norm. If `is_exact`, each is one frame.
    pub fn apply(&self, samples: &[f32], is_exact: bool) -> Frames {
        let heard = samples.len().div_ceil(FRAME).min(POSITIONS);
        let mut frames =
            self.embed(samples, if is_exact { POSITIONS } else { POSITIONS.min(heard + NEAR_PADDING) });
        let merges = !is_exact && self.layers.len() >= FEWEST_LAYERS_TO_MERGE;
        for (index, (attention, feed_forward)) in self.layers.iter().enumerate() {
            if merges && MERGES.contains(&index) {
                let among = frames.runs.partition_point(|run| run.end <= heard);
                frames.merge((MERGED_SHARE * heard as f32) as usize, among);
            }
            let input = attention.norm.quantised(&frames.hidden);
            let projected =
                attention.projections.each_ref().map(|layer| layer.apply(&input, Activation::None));
            let mixed = attend_weighted(projected.each_ref(), HEAD, &frames.log_weights()).quantised();
            drop(projected);
            attention.output.apply(&mixed, Activation::None).add_to(&mut frames.hidden, 1.0);
            feed_forward.apply(&frames.hidden).add_to(&mut frames.hidden, 1.0);
        }
        frames
    }

    /// A row for each of the first `count` frames, and a few for the rest.
    fn embed(&self, samples: &[f32], count: usize) -> Frames {
        let (width, computed) = (self.positions.len() / POSITIONS, POSITIONS.min(count + 2));
        let mut convolved = self.front_end.features(samples, 2 * computed);
        for (convolution, stride) in self.convolutions.iter().zip([1, 2]) {
            convolved = convolution.apply(&convolved, stride);
            Gelu {}.map_mut(&mut convolved);
        }
        let far =
            (count..POSITIONS).step_by(FAR_PADDING).map(|first| first..POSITIONS.min(first + FAR_PADDING));
        let runs: Vec<_> = (0..count).map(|frame| frame..frame + 1).chain(far).collect();
        let mut hidden = Vec::with_capacity(runs.len() * width);
        for run in &runs {
            // All padding sounds the same.
            let sound = &convolved[run.start.min(count) * width..][..width];
            let position = &self.positions[run.start.midpoint(run.end) * width..];
            hidden.extend(sound.iter().zip(position).map(|(sound, position)| sound + position));
        }
        Frames { hidden, runs }
    }
}
