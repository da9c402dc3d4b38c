//! Matrix products in `f32`, for what int8 would spoil.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::{Matrix, NdTensorView};

use crate::store::Tensors;

thread_local!(pub(super) static GEMM: GemmExecutor = GemmExecutor::new());

const TAPS: usize = 3;

pub(super) fn multiply(out: &mut [f32], a: Matrix, b: GemmInputB<f32>, options: GemmOptions<f32, f32, f32>) {
    GEMM.with(|gemm| gemm.gemm(out, GemmInputA::Unpacked(a), b, options)).expect("the shapes agree");
}

/// A convolution over time, three frames wide.
pub(crate) struct Convolution {
    /// `[taps × inputs, outputs]`.
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Convolution {
    pub fn load(tensors: &Tensors, name: &str, inputs: usize, outputs: usize) -> Result<Self, String> {
        let stored = tensors.floats(&format!("{name}.weight"), outputs * inputs * TAPS)?;
        let by_tap: Vec<f32> = stored
            .chunks(inputs * TAPS)
            .flat_map(|row| (0..TAPS).flat_map(move |tap| row.iter().skip(tap).step_by(TAPS).copied()))
            .collect();
        let weights = NdTensorView::from_data([outputs, TAPS * inputs], &by_tap[..]);
        let weights = GEMM.with(|gemm| gemm.prepack_b(weights.transposed()));
        Ok(Self { weights, bias: tensors.floats(&format!("{name}.bias"), outputs)?, inputs })
    }

    /// `[frames / stride, outputs]` from `[frames, inputs]`, both row-major, with zeros beyond the ends.
    pub fn apply(&self, input: &[f32], stride: usize) -> Vec<f32> {
        let (zeros, rows) = (vec![0.0; self.inputs], input.len() / self.inputs / stride);
        let (padded, mut out) = ([&zeros, input, &zeros].concat(), vec![0.0; rows * self.bias.len()]);
        // Each output's frames lie side by side, so rows that overlap make this one product.
        let frames = NdTensorView::from_slice_with_strides(
            [rows, TAPS * self.inputs],
            &padded,
            [stride * self.inputs, 1],
        );
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        multiply(
            &mut out,
            frames.expect("the rows lie in the padded input"),
            GemmInputB::Packed(&self.weights),
            options,
        );
        out
    }
}
