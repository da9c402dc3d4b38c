//! Whisper's decoder. It takes one step for several windows at once, since reading its weights
//! costs more than multiplying by them. A window's results do not depend on its companions.

use std::ops::Range;

use earmark_lattice::Token;
use rayon::prelude::*;

use super::config::Config;
use super::encoder::{Attention, feed_forward};
use crate::layers::{Activation, Bank, FeedForward, HEAD, Lane, LayerNorm, Linear, Panels, Quantised};
use crate::store::Tensors;

pub(super) struct Decoder {
    /// `[tokens, width]`, and a scale for each token.
    embeddings: (Vec<i8>, Vec<f32>),
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: LayerNorm,
    head: Linear,
    width: usize,
    alignment_heads: Vec<(usize, usize)>,
}

struct Layer {
    to_text: Attention,
    to_audio: Attention,
    feed_forward: FeedForward,
}

/// All that the decoder holds of one window.
pub(super) struct Memory {
    /// For each layer and head.
    audio: Vec<Vec<Bank<i8>>>,
    text: Vec<Vec<Bank<f32>>>,
    /// The frames that each row of the audio stands for.
    pub runs: Vec<Range<usize>>,
    log_weights: Vec<f32>,
    /// How many tokens it has been given.
    pub length: usize,
    /// For each alignment head, the last step's attention to each row of the audio.
    pub attention: Vec<Vec<f32>>,
}

impl Decoder {
    pub fn load(tensors: &Tensors, Config { sizes, alignment_heads, .. }: &Config) -> Result<Self, String> {
        let (width, table) = (sizes.d_model, "model.decoder.embed_tokens");
        let layer = |index| {
            let name = format!("model.decoder.layers.{index}");
            Ok(Layer {
                to_text: Attention::load(tensors, &format!("{name}.self_attn"), width)?,
                to_audio: Attention::load(tensors, &format!("{name}.encoder_attn"), width)?,
                feed_forward: feed_forward(tensors, &name, [width, sizes.decoder_ffn_dim])?,
            })
        };
        let (head, layers) = rayon::join(
            || Linear::load(tensors, table, width, sizes.vocab_size),
            || (0..sizes.decoder_layers).into_par_iter().map(layer).collect::<Result<_, String>>(),
        );
        Ok(Self {
            embeddings: (
                tensors.int8(&format!("{table}.weight"), sizes.vocab_size * width)?,
                tensors.floats(&format!("{table}.weight.scale"), sizes.vocab_size)?,
            ),
            positions: tensors
                .floats("model.decoder.embed_positions.weight", sizes.max_target_positions * width)?,
            layers: layers?,
            norm: LayerNorm::load(tensors, "model.decoder.layer_norm", width)?,
            head: head?,
            width,
            alignment_heads: alignment_heads.clone(),
        })
    }

    /// The memory of a window whose encoded rows are `audio`.
    pub fn remember(&self, audio: &Quantised, runs: Vec<Range<usize>>, log_weights: Vec<f32>) -> Memory {
        let heads = self.width / HEAD;
        let banks = |layer: &Layer| {
            let [keys, values] =
                [1, 2].map(|part| layer.to_audio.projections[part].apply(audio, Activation::None));
            let bank = |head| Bank::quantised(keys.columns(columns(head)), values.columns(columns(head)));
            (0..heads).into_par_iter().map(bank).collect()
        };
        Memory {
            audio: self.layers.iter().map(banks).collect(),
            text: self.layers.iter().map(|_| (0..heads).map(|_| Bank::new()).collect()).collect(),
            runs,
            log_weights,
            length: 0,
            attention: Vec::new(),
        }
    }

    /// Gives each memory its token. Returns their `[windows, width]` states, for [`Self::logits`].
    pub fn step(&self, windows: &mut [(&mut Memory, Token)]) -> Vec<f32> {
        let (width, mut hidden) = (self.width, Vec::new());
        for (memory, token) in windows.iter_mut() {
            let (row, scale) =
                (&self.embeddings.0[*token as usize * width..][..width], self.embeddings.1[*token as usize]);
            let position = &self.positions[memory.length * width..];
            hidden.extend(
                row.iter().zip(position).map(|(&level, position)| f32::from(level) * scale + position),
            );
            memory.length += 1;
            memory.attention.clear();
        }
        for (index, Layer { to_text, to_audio, feed_forward }) in self.layers.iter().enumerate() {
            let input = to_text.norm.quantised(&hidden);
            let projected = to_text.projections.each_ref().map(|layer| layer.apply(&input, Activation::None));
            add_heads(to_text, windows, &mut hidden, |row, memory| {
                let [queries, keys, values] = projected.each_ref().map(|matrix| lanes(matrix, row));
                let attend = |(head, bank): (usize, &mut Bank<f32>)| {
                    bank.push(keys[head], values[head]);
                    bank.attend(&queries[head], &[]).0
                };
                memory.text[index].iter_mut().enumerate().map(attend).collect()
            });

            let queries = to_audio.projections[0].apply(&to_audio.norm.quantised(&hidden), Activation::None);
            add_heads(to_audio, windows, &mut hidden, |row, memory| {
                let heads = memory.audio[index].par_iter().zip(lanes(&queries, row));
                let (outputs, shares): (_, Vec<_>) =
                    heads.map(|(bank, query)| bank.attend(&query, &memory.log_weights)).unzip();
                let aligned =
                    (0..).zip(shares).filter(|&(head, _)| self.alignment_heads.contains(&(index, head)));
                memory.attention.extend(aligned.map(|(_, shares)| shares));
                outputs
            });
            feed_forward.apply(&hidden).add_to(&mut hidden, 1.0);
        }
        hidden
    }

    /// For each of the `states` that a step gave, a logit for every next token.
    pub fn logits(&self, states: &[f32]) -> Vec<Vec<f32>> {
        let logits = self.head.apply(&self.norm.quantised(states), Activation::None);
        let [rows, tokens] = logits.shape();
        let mut copies = vec![vec![0.0; tokens]; rows];
        copies.iter_mut().enumerate().for_each(|(row, copy)| logits.copy_row(row, copy));
        copies
    }
}

fn columns(head: usize) -> Range<usize> {
    head * HEAD..(head + 1) * HEAD
}

/// One row of `matrix`, head by head.
fn lanes(matrix: &Panels, row: usize) -> Vec<Lane> {
    let mut lanes = vec![[0.0; HEAD]; matrix.shape()[1] / HEAD];
    matrix.copy_row(row, lanes.as_flattened_mut());
    lanes
}

/// Adds to `hidden` the output of `block`, whose heads `attend` runs for each window.
fn add_heads(
    block: &Attention,
    windows: &mut [(&mut Memory, Token)],
    hidden: &mut [f32],
    attend: impl Fn(usize, &mut Memory) -> Vec<Lane> + Sync,
) {
    let heads: Vec<_> =
        windows.par_iter_mut().enumerate().map(|(row, (memory, _))| attend(row, memory)).collect();
    let shape = [heads.len(), hidden.len() / heads.len()];
    let mixed = Quantised::from_rows(shape, |row, out| out.copy_from_slice(heads[row].as_flattened()));
    block.output.apply(&mixed, Activation::None).add_to(hidden, 1.0);
}
