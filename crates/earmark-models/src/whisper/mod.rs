//! OpenAI's Whisper: an encoder, and a decoder that writes a token at a time.

mod config;
mod decoder;
mod encoder;
mod frames;
mod guess;
mod hearing;
mod invention;
mod timing;
mod writing;

use std::sync::Arc;

use earmark_lattice::{Token, Vocabulary};

use crate::{Error, ModelStore};
use config::Config;
use decoder::{Decoder, Memory};
use encoder::Encoder;
pub use guess::{Guess, LanguageChoice};
pub use hearing::{Decoded, Encoded, TimedToken};

/// A recogniser of many languages. One can serve any number of threads at once.
pub struct Whisper {
    config: Config,
    vocabulary: Arc<Vocabulary>,
    /// For each token, whether it begins in the middle of a character.
    continues_character: Vec<bool>,
    encoder: Encoder,
    decoder: Decoder,
    is_exact: bool,
}

impl Whisper {
    /// The hub name of the model that earmark uses for languages other than English.
    pub const DEFAULT: &str = "openai/whisper-large-v3-turbo";
    /// The hub name of the one that tells languages apart.
    pub const DETECTOR: &str = "openai/whisper-tiny";

    /// The codes of the languages that the model in `store` knows; none, if it is not a Whisper.
    /// This needs no weights.
    pub fn languages_of(store: &ModelStore) -> Result<Option<Vec<Arc<str>>>, Error> {
        if store.json::<serde_json::Value>("config.json")?["model_type"] != "whisper" {
            return Ok(None);
        }
        let codes: Vec<_> = Config::read(store)?.languages.into_iter().map(|(code, _)| code).collect();
        Ok(Some(if codes.is_empty() { vec!["en".into()] } else { codes }))
    }

    /// Loads the model, downloading and converting it if this is its first use.
    pub fn load(store: &ModelStore) -> Result<Self, Error> {
        let config = Config::read(store)?;
        let (vocabulary, parts) = rayon::join(
            || config.vocabulary(store),
            || {
                store.with_weights(|tensors| {
                    Ok((Encoder::load(tensors, &config.sizes)?, Decoder::load(tensors, &config)?))
                })
            },
        );
        let (vocabulary, (encoder, decoder)) = (Arc::new(vocabulary?), parts?);
        let continues_character =
            vocabulary.tokens.iter().map(|token| matches!(token[..], [0x80..0xc0, ..])).collect();
        Ok(Self { config, vocabulary, continues_character, encoder, decoder, is_exact: false })
    }

    /// The same model with a row for each of the encoder's frames, as other programs run it. It is slower.
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// The model's tokens.
    pub fn vocabulary(&self) -> &Arc<Vocabulary> {
        &self.vocabulary
    }

    /// What up to 30 s of 16 kHz `samples` seem to be.
    pub fn guess(&self, samples: &[f32]) -> Guess {
        Guess::new(&self.config, self.logits(samples, &[self.config.start]).remove(0))
    }

    /// `[tokens][vocabulary]`: the logits after each of `tokens`, for up to 30 s of 16 kHz `samples`.
    pub fn logits(&self, samples: &[f32], tokens: &[Token]) -> Vec<Vec<f32>> {
        let mut memory = self.remember(samples);
        let states: Vec<_> =
            tokens.iter().flat_map(|&token| self.decoder.step(&mut [(&mut memory, token)])).collect();
        self.decoder.logits(&states)
    }

    fn remember(&self, samples: &[f32]) -> Memory {
        let frames = self.encoder.apply(samples, self.is_exact);
        let (audio, log_weights) = (self.encoder.norm.quantised(&frames.hidden), frames.log_weights());
        self.decoder.remember(&audio, frames.runs, log_weights)
    }
}
