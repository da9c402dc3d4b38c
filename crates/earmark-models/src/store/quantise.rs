//! Converts a checkpoint to the int8 cache: a safetensors file in which each matrix `W` is int8,
//! beside `W.scale` with a factor for each output channel. Other tensors, and tables of positions, stay as `f32`.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use super::tensors::{Tensors, checksum, checksum_key};
use crate::layers::largest_weight;

pub(super) struct Converted {
    name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

/// Goes in the cache file's name. Raise its number when the conversion changes.
pub(super) fn format_name() -> String {
    format!("v1-max{}", largest_weight())
}

pub(super) fn convert(checkpoint: &Path) -> Result<Vec<Converted>, String> {
    let tensors = Tensors::open(checkpoint)?;
    let convert_one = |name: String| {
        let shape = tensors.shape(&name)?.to_vec();
        let values = tensors.floats(&name, shape.iter().product())?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("{name} holds values that are not numbers"));
        }
        let floats = |name, shape, values: &[f32]| Converted {
            name,
            dtype: Dtype::F32,
            shape,
            bytes: bytemuck::cast_slice(values).to_vec(),
        };
        // Convolutions one sample wide are matrices too.
        let is_matrix = shape.len() >= 2 && shape[2..].iter().all(|&size| size == 1) && !values.is_empty();
        if !(name.ends_with(".weight") && is_matrix) || name.contains("embed_positions") {
            return Ok(vec![floats(name, shape, &values)]);
        }
        let (weights, scales) = quantise_rows(&values, shape[1], largest_weight());
        let scales = floats(format!("{name}.scale"), vec![scales.len()], &scales);
        Ok(vec![scales, Converted { name, dtype: Dtype::I8, shape, bytes: bytemuck::cast_vec(weights) }])
    };
    // A few at a time, or a machine with many cores would hold most of the checkpoint at once.
    let mut converted = Vec::new();
    for names in tensors.float_names().chunks(8) {
        let batch: Result<Vec<_>, String> = names.par_iter().cloned().map(convert_one).collect();
        converted.extend(batch?.into_iter().flatten());
    }
    Ok(converted)
}

fn quantise_rows(values: &[f32], width: usize, largest: i8) -> (Vec<i8>, Vec<f32>) {
    let (mut weights, mut scales) = (Vec::with_capacity(values.len()), Vec::new());
    for row in values.chunks(width) {
        let scale = row.iter().fold(1e-30, |top: f32, value| top.max(value.abs())) / f32::from(largest);
        weights.extend(row.iter().map(|value| (value / scale + 0.5f32.copysign(*value)) as i8));
        scales.push(scale);
    }
    (weights, scales)
}

/// Writes under another name first, so that `path` is either whole or absent. The caller holds
/// the lock that makes that name its own.
pub(super) fn save(tensors: Vec<Converted>, path: &Path) -> io::Result<()> {
    let checksums =
        tensors.iter().map(|tensor| (checksum_key(&tensor.name), checksum(&tensor.bytes))).collect();
    let views = tensors.iter().map(|tensor| {
        let view = TensorView::new(tensor.dtype, tensor.shape.clone(), &tensor.bytes);
        (&tensor.name, view.expect("the bytes were made from the shape"))
    });
    let partial = path.with_extension("partial");
    let written = safetensors::serialize_to_file(views, Some(checksums), &partial).map_err(io::Error::other);
    written
        .and_then(|()| std::fs::rename(&partial, path))
        .inspect_err(|_| drop(std::fs::remove_file(&partial)))
}
