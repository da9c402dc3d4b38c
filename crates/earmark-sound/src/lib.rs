//! What can be told of audio without a neural model or a language, after Oh, Park and Park: what kind
//! of sound it is, whether it has aired before, how it sounds without its noise, and where it has a word that was spoken before.
//!
//! Samples are mono at 16 kHz. Whatever takes them piece by piece gives the same results however they are divided.

mod classes;
mod denoise;
mod numbers;
mod repeats;
mod spectrum;
mod waveform;
mod words;

pub use classes::{ClassModel, Labelled, Second, Segment, Sorter, SoundClass, Survey};
pub use denoise::Denoiser;
pub use repeats::{Fingerprint, Repeats, merged};
pub use waveform::Waveform;
pub use words::{
    Background, Combining, Confidence, Detection, MatchOptions, WordModel, WordSpotter, trim, unlike_the_rest,
};
