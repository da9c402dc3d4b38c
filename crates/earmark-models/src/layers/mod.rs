//! The layers that recognisers are made of. A matrix is `[rows, columns]`, with a row for each frame.

mod attention;
mod depthwise;
mod linear;
mod norm;
mod scratch;
mod simd;

pub(crate) use attention::{Positions, attend};
pub(crate) use depthwise::Depthwise;
pub(crate) use linear::{Activation, Linear, Panels, Quantised, largest_weight};
pub(crate) use norm::LayerNorm;
pub(crate) use scratch::Scratch;
pub(crate) use simd::vectorised;
