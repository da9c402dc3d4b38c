//! Audio on its way to a recogniser: time types, decoding through ffmpeg, cutting into windows,
//! and features. All samples here are mono `f32` at [`SAMPLE_RATE`], nominally within ±1.

mod cut;
mod decode;
mod encode;
mod error;
pub mod live;
mod loudness;
mod mel;
mod segmenter;
mod self_contained;
mod source;
mod time;
pub mod vector;
mod voicing;
mod window;

pub use cut::{ClipType, cut, excerpt};
pub use decode::{Decoder, MediaInfo, Piece, require_ffmpeg};
pub use encode::encode;
pub use error::{Error, ErrorKind};
pub use mel::{HOP, ParakeetMel, WhisperMel};
pub use segmenter::{LONGEST_WINDOW, Segmenter, Shape};
pub use self_contained::require_self_contained;
pub use source::Source;
pub use time::{Length, SAMPLE_RATE, Span, Time};
pub use window::Window;
