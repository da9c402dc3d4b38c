//! The layers that models are made of. A matrix is `[rows, columns]`, with a row for each frame or token.

mod attention;
mod bank;
mod depthwise;
mod feed_forward;
mod float;
mod linear;
mod norm;
mod scratch;
mod simd;

pub(crate) use attention::{Positions, attend, attend_weighted};
pub(crate) use bank::{Bank, HEAD, Lane};
pub(crate) use depthwise::Depthwise;
pub(crate) use feed_forward::FeedForward;
pub(crate) use float::Convolution;
pub(crate) use linear::{Activation, Linear, Panels, Quantised, largest_weight};
pub(crate) use norm::LayerNorm;
pub(crate) use scratch::Scratch;
pub(crate) use simd::vectorised;
