//! Matrix products in int8: weights have a scale for each output channel, and activations a
//! scale and an offset for each row.

use std::ops::Range;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, PackedAMatrix, PackedBMatrix, QuantParams};
use rten_simd::SimdUnaryOp;
use rten_tensor::{Matrix, NdTensorView};
use rten_vecmath::{Gelu, Silu};

use super::{Scratch, vectorised};
use crate::store::Tensors;

/// Columns computed at a time. A panel's output is scaled and activated while it is still in cache.
pub(crate) const PANEL: usize = 128;

/// Adding this leaves a float's nearest integer in its lowest bits.
pub(super) const ROUNDER: f32 = (3 << 22) as f32;

thread_local!(static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new());

/// Without VNNI, pairs of products are summed in 16 bits, which only 7-bit weights cannot overflow.
pub(crate) fn largest_weight() -> i8 {
    if GEMM.with(GemmExecutor::may_saturate) { 63 } else { 127 }
}

/// The input of a [`Linear`] layer, quantised and packed.
pub(crate) struct Quantised {
    packed: PackedAMatrix<u8>,
    scales: Vec<f32>,
}

impl Quantised {
    /// A matrix whose rows `fill` writes, `group` at a time, so that they never all exist as `f32`.
    pub fn build(shape: [usize; 2], group: usize, fill: impl Fn(Range<usize>, &mut [f32]) + Sync) -> Self {
        let [rows, columns] = shape;
        let (mut bytes, mut scales, mut zeros) = (vec![0; rows * columns], vec![0.0; rows], vec![0; rows]);
        let scratch = || vec![0.0; group * columns];
        (bytes.par_chunks_mut(group * columns), scales.par_chunks_mut(group), zeros.par_chunks_mut(group))
            .into_par_iter()
            .enumerate()
            .for_each_init(scratch, |values, (index, (bytes, scales, zeros))| {
                let values = &mut values[..bytes.len()];
                fill(index * group..index * group + scales.len(), values);
                for (row, (values, bytes)) in
                    values.chunks(columns).zip(bytes.chunks_mut(columns)).enumerate()
                {
                    (scales[row], zeros[row]) = vectorised(
                        #[inline(always)]
                        || quantise_row(values, bytes),
                    );
                }
            });
        let (matrix, offsets) =
            (NdTensorView::from_data(shape, &bytes[..]), QuantParams { zero_point: &zeros });
        let packed =
            GEMM.with(|gemm| gemm.prepack_a_quantized(matrix, offsets)).expect("each row has an offset");
        Self { packed, scales }
    }

    /// A matrix whose rows `fill` writes one at a time.
    pub fn from_rows(shape: [usize; 2], fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        Self::build(shape, 1, |rows, values| fill(rows.start, values))
    }
}

/// Returns the scale, and the byte that stands for zero. `rten_vecmath::Quantize` does the same,
/// but without `target-cpu` its intrinsics are not inlined, and it took a sixth of all the time.
#[inline(always)]
fn quantise_row(values: &[f32], bytes: &mut [u8]) -> (f32, u8) {
    // Positive floats sort as their bits do, and negative ones, as unsigned bits, by size above
    // them. Integer maxima vectorise; float ones do not.
    let (mut top, mut bottom) = (0, (-0f32).to_bits());
    for value in values {
        top = top.max(value.to_bits() as i32);
        bottom = bottom.max(value.to_bits());
    }
    let (low, high) = (f32::from_bits(bottom), f32::from_bits(top as u32));
    let scale = ((high - low) / 255.0).max(1e-20);
    let (inverse, zero) = (scale.recip(), (-low / scale).round());
    for (byte, value) in bytes.iter_mut().zip(values) {
        let level = (value * inverse + (zero + ROUNDER)).to_bits() as i32 - ROUNDER.to_bits() as i32;
        *byte = level.clamp(0, 255) as u8;
    }
    (scale, zero as u8)
}

/// A matrix stored as consecutive row-major panels of up to `width` columns.
pub(crate) struct Panels {
    values: Scratch,
    rows: usize,
    width: usize,
}

impl Panels {
    /// A matrix whose panels `fill` writes, given each one's index.
    pub fn build([rows, columns]: [usize; 2], width: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let mut values = Scratch::new(rows * columns);
        values.par_chunks_mut(rows * width).enumerate().for_each(|(index, panel)| fill(index, panel));
        Self { values, rows, width }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.values.len() / self.rows]
    }

    /// The parts of one row, from left to right.
    #[inline(always)]
    fn row_parts(&self, row: usize) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.rows * self.width).map(move |panel| {
            let width =
                if panel.len() == self.rows * self.width { self.width } else { panel.len() / self.rows };
            &panel[row * width..][..width]
        })
    }

    pub fn copy_row(&self, row: usize, out: &mut [f32]) {
        out.chunks_mut(self.width).zip(self.row_parts(row)).for_each(|(out, part)| out.copy_from_slice(part));
    }

    /// Adds `factor` times this matrix to the row-major `target`.
    pub fn add_to(&self, target: &mut [f32], factor: f32) {
        target.par_chunks_mut(self.shape()[1]).enumerate().for_each(|(row, target)| {
            vectorised(
                #[inline(always)]
                || {
                    for (target, part) in target.chunks_mut(self.width).zip(self.row_parts(row)) {
                        target.iter_mut().zip(part).for_each(|(sum, value)| *sum += factor * value);
                    }
                },
            )
        });
    }

    /// Columns that lie within one panel.
    pub fn columns(&self, columns: Range<usize>) -> Matrix<'_> {
        let panel =
            self.values.chunks(self.rows * self.width).nth(columns.start / self.width).expect("in range");
        let first = columns.start % self.width;
        NdTensorView::from_data([self.rows, panel.len() / self.rows], panel)
            .slice((.., first..first + columns.len()))
    }

    pub fn quantised(&self) -> Quantised {
        Quantised::from_rows(self.shape(), |row, out| self.copy_row(row, out))
    }
}

/// What is applied to each output of a [`Linear`] layer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Activation {
    None,
    Relu,
    Silu,
    Gelu,
}

/// `x · Wᵀ + b`.
pub(crate) struct Linear {
    panels: Vec<PackedBMatrix<i8>>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// The layer stored as `name.weight`, with `name.bias` if there is one.
    pub fn load(tensors: &Tensors, name: &str, inputs: usize, outputs: usize) -> Result<Self, String> {
        let weights = tensors.int8(&format!("{name}.weight"), inputs * outputs)?;
        let pack = |rows: &[i8]| {
            let panel = NdTensorView::from_data([rows.len() / inputs, inputs], rows);
            GEMM.with(|gemm| gemm.prepack_b(panel.transposed()))
        };
        let bias = format!("{name}.bias");
        Ok(Self {
            panels: weights.chunks(PANEL * inputs).map(pack).collect(),
            scales: tensors.floats(&format!("{name}.weight.scale"), outputs)?,
            bias: if tensors.contains(&bias) { tensors.floats(&bias, outputs)? } else { vec![0.0; outputs] },
        })
    }

    pub fn apply(&self, input: &Quantised, activation: Activation) -> Panels {
        Panels::build([input.scales.len(), self.scales.len()], PANEL, |index, panel| {
            // The integer sums are written where their floats will be, and converted in place.
            let (a, b) = (GemmInputA::Packed(&input.packed), GemmInputB::Packed(&self.panels[index]));
            let product =
                GEMM.with(|gemm| gemm.gemm(bytemuck::cast_slice_mut(panel), a, b, Default::default()));
            product.expect("shapes were checked when the model was loaded");

            let (scales, bias) = (&self.scales[index * PANEL..], &self.bias[index * PANEL..]);
            let floor = if activation == Activation::Relu { 0.0 } else { f32::MIN };
            vectorised(
                #[inline(always)]
                || {
                    for (row, row_scale) in panel.chunks_mut(b.cols()).zip(&input.scales) {
                        for ((value, scale), bias) in row.iter_mut().zip(scales).zip(bias) {
                            let scaled = value.to_bits() as i32 as f32 * (row_scale * scale) + bias;
                            *value = if scaled > floor { scaled } else { floor };
                        }
                    }
                },
            );
            match activation {
                Activation::Silu => Silu {}.map_mut(panel),
                Activation::Gelu => Gelu {}.map_mut(panel),
                Activation::None | Activation::Relu => {}
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Run under `qemu-x86_64 -cpu Haswell`, this covers processors without VNNI.
    #[test]
    fn the_largest_products_do_not_saturate() {
        let weights = [largest_weight(); 64 * 3];
        let panel = GEMM.with(|gemm| gemm.prepack_b(NdTensorView::from_data([64, 3], &weights[..])));
        let layer = Linear {
            panels: vec![panel],
            scales: vec![1.0 / f32::from(largest_weight()); 3],
            bias: vec![0.5; 3],
        };
        let mut row = [0.0; 3];
        layer
            .apply(&Quantised::from_rows([2, 64], |_, out| out.fill(1.0)), Activation::None)
            .copy_row(1, &mut row);
        assert!(row.iter().all(|sum| (sum - 64.5).abs() < 0.01), "{row:?}");
    }

    #[test]
    fn a_quantised_row_is_within_half_a_step() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (low, high) in [(-3.0, 5.0), (2.0, 9.0), (-7.0, -1.0), (0.0, 0.0)] {
            let values: Vec<f32> = (0..101).map(|_| low + (high - low) * rng.f32()).collect();
            let mut bytes = vec![0; values.len()];
            let (scale, zero) = quantise_row(&values, &mut bytes);
            let error =
                |(value, byte): (&f32, &u8)| (value - scale * (f32::from(*byte) - f32::from(zero))).abs();
            assert!(
                values.iter().zip(&bytes).map(error).all(|error| error <= 0.501 * scale),
                "from {low} to {high}"
            );
        }
    }
}
