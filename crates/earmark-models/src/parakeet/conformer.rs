//! One encoder layer: half a feed-forward step, attention, convolution, and the other half.

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Silu};

use super::config::Config;
use crate::layers::{
    Activation, Depthwise, FeedForward, LayerNorm, Linear, Panels, Positions, Quantised, Scratch, attend,
    vectorised,
};
use crate::store::Tensors;

pub(super) struct Conformer {
    first_half: FeedForward,
    attention: Attention,
    convolution: Convolution,
    second_half: FeedForward,
    norm: LayerNorm,
}

struct Attention {
    norm: LayerNorm,
    /// Queries, keys and values, from one quantised input.
    projections: [Linear; 3],
    positions: Positions,
    output: Linear,
}

struct Convolution {
    norm: LayerNorm,
    gated: Linear,
    depthwise: Depthwise,
    taps: usize,
    output: Linear,
}

impl Conformer {
    pub fn load(
        tensors: &Tensors,
        name: &str,
        config: &Config,
        encodings: &Quantised,
    ) -> Result<Self, String> {
        let (width, inner, taps) = (config.hidden_size, config.intermediate_size, config.conv_kernel_size);
        let norm = |part: &str| LayerNorm::load(tensors, &format!("{name}.norm_{part}"), width);
        let linear =
            |part: &str, inputs, outputs| Linear::load(tensors, &format!("{name}.{part}"), inputs, outputs);
        let feed_forward = |part: &str| {
            let parts = [&*format!("norm_{part}"), &format!("{part}.linear1"), &format!("{part}.linear2")];
            FeedForward::load(tensors, name, parts, [width, inner], Activation::Silu)
        };
        let projection = |letter| linear(&format!("self_attn.{letter}_proj"), width, width);
        let heads = config.num_attention_heads;
        Ok(Self {
            first_half: feed_forward("feed_forward1")?,
            attention: Attention {
                norm: norm("self_att")?,
                projections: [projection('q')?, projection('k')?, projection('v')?],
                positions: Positions::load(tensors, &format!("{name}.self_attn"), encodings, width, heads)?,
                output: projection('o')?,
            },
            convolution: Convolution {
                norm: norm("conv")?,
                gated: linear("conv.pointwise_conv1", width, 2 * width)?,
                depthwise: Depthwise::load(tensors, &format!("{name}.conv.depthwise_conv"), width, taps)?
                    .with_batch_norm(tensors, &format!("{name}.conv.norm"))?,
                taps,
                output: linear("conv.pointwise_conv2", width, width)?,
            },
            second_half: feed_forward("feed_forward2")?,
            norm: norm("out")?,
        })
    }

    /// Updates `hidden`, which is `[frames, width]`, row-major.
    pub fn apply(&self, hidden: &mut [f32]) {
        self.first_half.apply(hidden).add_to(hidden, 0.5);
        self.attention.apply(hidden).add_to(hidden, 1.0);
        self.convolution.apply(hidden).add_to(hidden, 1.0);
        self.second_half.apply(hidden).add_to(hidden, 0.5);
        self.norm.apply(hidden);
    }
}

impl Attention {
    fn apply(&self, hidden: &[f32]) -> Panels {
        let input = self.norm.quantised(hidden);
        let projected = self.projections.each_ref().map(|layer| layer.apply(&input, Activation::None));
        self.output.apply(&attend(projected.each_ref(), &self.positions).quantised(), Activation::None)
    }
}

impl Convolution {
    fn apply(&self, hidden: &[f32]) -> Panels {
        let doubled = self.gated.apply(&self.norm.quantised(hidden), Activation::None);
        let [frames, width] = [doubled.shape()[0], doubled.shape()[1] / 2];

        let mut gated = Scratch::new(frames * width);
        gated.par_chunks_mut(width).enumerate().for_each_init(
            || vec![0.0; 2 * width],
            |both, (frame, out)| {
                doubled.copy_row(frame, both);
                let (values, gates) = both.split_at_mut(width);
                Sigmoid {}.map_mut(gates);
                vectorised(
                    #[inline(always)]
                    || {
                        out.iter_mut()
                            .zip(values)
                            .zip(gates)
                            .for_each(|((out, value), gate)| *out = *value * *gate)
                    },
                );
            },
        );
        let zeros = vec![0.0; width];
        let padding = || std::iter::repeat_n(&zeros[..], self.taps / 2);
        let rows: Vec<&[f32]> = padding().chain(gated.chunks(width)).chain(padding()).collect();
        let mixed = Quantised::from_rows([frames, width], |frame, out| {
            self.depthwise.apply(&rows[frame..frame + self.taps], out);
            Silu {}.map_mut(out);
        });
        self.output.apply(&mixed, Activation::None)
    }
}
