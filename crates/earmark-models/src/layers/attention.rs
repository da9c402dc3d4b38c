//! Multi-head self-attention: with relative positions, as in Transformer-XL, or with weighted frames.

use rten_gemm::{BiasVector, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Exp, Sum};

use super::float::{GEMM, multiply};
use super::linear::PANEL;
use super::{Activation, Linear, Panels, Quantised, Scratch, vectorised};
use crate::store::Tensors;

/// Distances in one packed strip. A query meets only the strips that hold distances it needs.
const STRIP: usize = 64;

/// Queries that meet a long window's keys at a time, so that their scores stay in cache.
const QUERIES_AT_ONCE: usize = 48;

/// One layer's keys for each distance between frames. They depend on no input, so are made once.
pub(crate) struct Positions {
    /// For each head, strips of `[head width, STRIP]`. Column `c` of them all is for a key that
    /// comes `c − (most_frames − 1)` frames after the query.
    strips: Vec<Vec<PackedBMatrix<f32>>>,
    most_frames: usize,
    /// Added to a query before it meets the frames' keys, and the distances' keys.
    content_bias: Vec<f32>,
    distance_bias: Vec<f32>,
}

impl Positions {
    /// Whether `heads` heads over `width` columns each lie within one panel.
    pub fn supports(width: usize, heads: usize) -> bool {
        heads > 0 && width > 0 && width.is_multiple_of(heads) && PANEL.is_multiple_of(width / heads)
    }

    /// Sines and cosines of every distance within `most_frames`, for [`Positions::load`].
    pub fn encodings(most_frames: usize, width: usize) -> Quantised {
        let frequencies: Vec<f32> =
            (0..width / 2).map(|pair| 1e4f32.powf(-2.0 * pair as f32 / width as f32)).collect();
        Quantised::from_rows([2 * most_frames - 1, width], |row, out| {
            let distance = (most_frames - 1) as f32 - row as f32;
            for (pair, frequency) in out.as_chunks_mut::<2>().0.iter_mut().zip(&frequencies) {
                (pair[0], pair[1]) = (distance * frequency).sin_cos();
            }
        })
    }

    pub fn load(
        tensors: &Tensors,
        name: &str,
        encodings: &Quantised,
        width: usize,
        heads: usize,
    ) -> Result<Self, String> {
        let projection = Linear::load(tensors, &format!("{name}.relative_k_proj"), width, width)?;
        let keys = projection.apply(encodings, Activation::None);
        let (distances, head_width) = (keys.shape()[0], width / heads);
        let strips_of = |head: usize| {
            let keys = keys.columns(head * head_width..(head + 1) * head_width);
            let strip = |first: usize| keys.slice(first..distances.min(first + STRIP)).transposed();
            (0..distances)
                .step_by(STRIP)
                .map(|first| GEMM.with(|gemm| gemm.prepack_b(strip(first))))
                .collect()
        };
        Ok(Self {
            strips: (0..heads).map(strips_of).collect(),
            most_frames: distances.div_ceil(2),
            content_bias: tensors.floats(&format!("{name}.bias_u"), width)?,
            distance_bias: tensors.floats(&format!("{name}.bias_v"), width)?,
        })
    }

    /// Writes to `scores`, `[frames, frames]`, each query's score for its distance from each frame.
    fn score(&self, head: usize, queries: Matrix, scores: &mut [f32]) {
        let (frames, zero_column) = (queries.size(0), self.most_frames - 1);
        let mut product = Scratch::new(frames * STRIP);
        for (index, strip) in self.strips[head].iter().enumerate() {
            let (first, width) = (index * STRIP, GemmInputB::Packed(strip).cols());
            // Query `row` and frame `frame` meet in column `zero_column + frame − row`.
            let rows = (zero_column + 1).saturating_sub(first + width)
                ..(zero_column + frames).saturating_sub(first).min(frames);
            if rows.is_empty() {
                continue;
            }
            let product = &mut product[..rows.len() * width];
            multiply(product, queries.slice(rows.clone()), GemmInputB::Packed(strip), Default::default());
            for (row, values) in rows.zip(product.chunks(width)) {
                let values = &values[zero_column.saturating_sub(first + row)..];
                let targets =
                    &mut scores[row * frames..][..frames][(first + row).saturating_sub(zero_column)..];
                let count = values.len().min(targets.len());
                targets[..count].copy_from_slice(&values[..count]);
            }
        }
    }
}

/// The heads' outputs, side by side, from `[frames, width]` queries, keys and values.
pub(crate) fn attend([queries, keys, values]: [&Panels; 3], positions: &Positions) -> Panels {
    let [frames, width] = queries.shape();
    assert!(frames <= positions.most_frames, "a window of {frames} frames is too long");
    let head_width = width / positions.strips.len();
    let scale = (head_width as f32).sqrt().recip();
    Panels::build([frames, width], head_width, |head, out| {
        let columns = head * head_width..(head + 1) * head_width;
        let queries = queries.columns(columns.clone()).to_slice();
        let mut scores = Scratch::new(frames * frames);
        // `out` has the queries' shape, and is free until the end.
        let biased = |bias: &[f32], out: &mut [f32]| {
            vectorised(
                #[inline(always)]
                || {
                    for (out, query) in out.chunks_mut(head_width).zip(queries.chunks(head_width)) {
                        let terms = query.iter().zip(&bias[columns.clone()]);
                        out.iter_mut()
                            .zip(terms)
                            .for_each(|(out, (query, bias))| *out = (query + bias) * scale);
                    }
                },
            )
        };
        biased(&positions.distance_bias, out);
        positions.score(head, NdTensorView::from_data([frames, head_width], &*out), &mut scores);
        biased(&positions.content_bias, out);
        let keys = GemmInputB::Unpacked(keys.columns(columns.clone()).transposed());
        let added = GemmOptions { beta: 1.0, ..Default::default() };
        multiply(&mut scores, NdTensorView::from_data([frames, head_width], &*out), keys, added);
        mix(&mut scores, GemmInputB::Unpacked(values.columns(columns.clone())), out);
    })
}

/// As [`attend`], with no positions. A frame counts as `exp(log_weight)` frames like it.
pub(crate) fn attend_weighted(
    [queries, keys, values]: [&Panels; 3],
    head_width: usize,
    log_weights: &[f32],
) -> Panels {
    let [frames, width] = queries.shape();
    Panels::build([frames, width], head_width, |head, out| {
        let columns = || head * head_width..(head + 1) * head_width;
        let [keys, values] = [keys.columns(columns()).transposed(), values.columns(columns())]
            .map(|matrix| GEMM.with(|gemm| gemm.prepack_b(matrix)));
        let (queries, mut scores) = (queries.columns(columns()), Scratch::new(QUERIES_AT_ONCE * frames));
        for (first, out) in (0..).step_by(QUERIES_AT_ONCE).zip(out.chunks_mut(QUERIES_AT_ONCE * head_width)) {
            let count = out.len() / head_width;
            let (alpha, bias) = ((head_width as f32).sqrt().recip(), Some(BiasVector::Row(log_weights)));
            let (scores, options) =
                (&mut scores[..count * frames], GemmOptions { alpha, bias, ..Default::default() });
            multiply(scores, queries.slice(first..first + count), GemmInputB::Packed(&keys), options);
            mix(scores, GemmInputB::Packed(&values), out);
        }
    })
}

/// `out = softmax(scores) · values`, with the division left until the rows are short.
fn mix(scores: &mut [f32], values: GemmInputB<f32>, out: &mut [f32]) {
    let frames = values.rows();
    let sums: Vec<f32> = scores.chunks_mut(frames).map(exponentiate).collect();
    multiply(out, NdTensorView::from_data([sums.len(), frames], &*scores), values, Default::default());
    for (out, factor) in out.chunks_mut(values.cols()).zip(sums.into_iter().map(f32::recip)) {
        out.iter_mut().for_each(|value| *value *= factor);
    }
}

/// Softmax, but for the division by the sum that it returns.
pub(super) fn exponentiate(scores: &mut [f32]) -> f32 {
    subtract_largest(scores);
    Exp {}.map_mut(scores);
    Sum::new(scores).dispatch()
}

/// Stops far enough below zero to weigh nothing, and above where `exp` gives slow subnormals.
fn subtract_largest(row: &mut [f32]) {
    // Flipping a negative float's lower bits makes floats sort as integers, whose maximum vectorises.
    let ordered = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    vectorised(
        #[inline(always)]
        || {
            let largest =
                row.iter().fold(i32::MIN, |largest, value| largest.max(ordered(value.to_bits() as i32)));
            let largest = f32::from_bits(ordered(largest) as u32);
            row.iter_mut().for_each(|value| *value = (*value - largest).max(-50.0));
        },
    );
}
