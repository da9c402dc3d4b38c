use rayon::prelude::*;
use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::Quantised;
use crate::store::Tensors;

/// Gives each row mean 0 and variance 1, then scales and shifts each column.
pub(crate) struct LayerNorm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    /// Added to the variance.
    pub epsilon: f32,
}

impl LayerNorm {
    pub fn load(tensors: &Tensors, name: &str, width: usize) -> Result<Self, String> {
        let part = |part| tensors.floats(&format!("{name}.{part}"), width);
        Ok(Self { weight: part("weight")?, bias: part("bias")?, epsilon: 1e-5 })
    }

    /// Normalises the row-major `matrix` in place.
    pub fn apply(&self, matrix: &mut [f32]) {
        matrix.par_chunks_mut(self.weight.len()).for_each(|row| self.apply_to_row(row));
    }

    /// The row-major `matrix`, normalised, as the input of a linear layer.
    pub fn quantised(&self, matrix: &[f32]) -> Quantised {
        let width = self.weight.len();
        Quantised::from_rows([matrix.len() / width, width], |row, out| {
            out.copy_from_slice(&matrix[row * width..][..width]);
            self.apply_to_row(out);
        })
    }

    fn apply_to_row(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + self.epsilon).sqrt().recip(),
            element_scale: Some(&self.weight),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(row, options).dispatch();
    }
}
