//! Speech recognisers and a sentence encoder, built from int8 layers that are written once.
//!
//! Every computation here spreads over the rayon pool that it is called in, and gives the same
//! bits whatever the pool's size.

mod error;
mod layers;
mod parakeet;
mod sentence;
mod store;
mod whisper;

pub use error::{Error, ErrorKind};
pub use parakeet::Parakeet;
pub use sentence::SentenceEncoder;
pub use store::{LoadEvent, LoadObserver, ModelStore};
pub use whisper::{Decoded, Encoded, Guess, LanguageChoice, TimedToken, Whisper};
