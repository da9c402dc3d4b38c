//! A Whisper model's `config.json`, `generation_config.json` and `tokenizer.json`, as `transformers`
//! writes them. Control tokens differ between sizes, so all are read from there.

use std::collections::BTreeMap;
use std::sync::Arc;

use earmark_lattice::{SlotKind, Token, Vocabulary};
use serde::Deserialize;

use super::encoder::POSITIONS;
use crate::layers::HEAD;
use crate::{Error, ModelStore};

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Sizes {
    pub d_model: usize,
    pub encoder_layers: usize,
    pub encoder_ffn_dim: usize,
    pub decoder_layers: usize,
    pub decoder_ffn_dim: usize,
    pub num_mel_bins: usize,
    pub vocab_size: usize,
    pub max_target_positions: usize,
    encoder_attention_heads: usize,
    decoder_attention_heads: usize,
    max_source_positions: usize,
}

#[derive(Deserialize)]
struct Generation {
    decoder_start_token_id: Token,
    eos_token_id: Token,
    no_timestamps_token_id: Token,
    #[serde(default)]
    lang_to_id: BTreeMap<String, Token>,
    #[serde(default)]
    task_to_id: BTreeMap<String, Token>,
    suppress_tokens: Option<Vec<Token>>,
    alignment_heads: Option<Vec<(usize, usize)>>,
}

#[derive(Clone)]
pub(super) struct Config {
    pub sizes: Sizes,
    pub start: Token,
    /// Every token before this one is text.
    pub end: Token,
    pub no_speech: Token,
    /// Each language's code and token. An English-only model has none.
    pub languages: Vec<(Arc<str>, Token)>,
    /// What follows the language in a prompt.
    pub task: Vec<Token>,
    /// Symbols that stand for no speech, such as musical notes.
    pub suppressed: Vec<Token>,
    /// The layers and heads whose attention follows the speech.
    pub alignment_heads: Vec<(usize, usize)>,
}

impl Config {
    pub fn read(store: &ModelStore) -> Result<Self, Error> {
        let sizes: Sizes = store.config("whisper")?;
        let file: Generation = store.json("generation_config.json")?;
        let (heads, layers) = (sizes.decoder_attention_heads, sizes.decoder_layers);
        let upper_half =
            || (layers / 2..layers).flat_map(|layer| (0..heads).map(move |head| (layer, head))).collect();
        let code = |name: &str| name.trim_matches(['<', '|', '>']).into();
        let config = Self {
            sizes,
            start: file.decoder_start_token_id,
            end: file.eos_token_id,
            no_speech: file.no_timestamps_token_id.saturating_sub(1),
            languages: file.lang_to_id.iter().map(|(name, &token)| (code(name), token)).collect(),
            task: file
                .task_to_id
                .get("transcribe")
                .copied()
                .into_iter()
                .chain([file.no_timestamps_token_id])
                .collect(),
            suppressed: file.suppress_tokens.unwrap_or_default(),
            alignment_heads: file.alignment_heads.unwrap_or_else(upper_half),
        };
        let last_token =
            file.lang_to_id.values().chain(&config.task).fold(config.start.max(config.end), |a, &b| a.max(b));
        let is_familiar =
            [heads, sizes.encoder_attention_heads].iter().all(|heads| heads * HEAD == sizes.d_model)
                && ![sizes.d_model, sizes.encoder_ffn_dim, sizes.decoder_ffn_dim, sizes.num_mel_bins]
                    .contains(&0)
                && sizes.max_source_positions == POSITIONS
                && sizes.max_target_positions > config.task.len() + 2
                && (last_token as usize) < sizes.vocab_size
                && !config.alignment_heads.is_empty()
                && config.alignment_heads.iter().all(|&(layer, head)| layer < layers && head < heads);
        if is_familiar { Ok(config) } else { Err(store.unsupported("its layers have unfamiliar sizes")) }
    }

    pub fn vocabulary(&self, store: &ModelStore) -> Result<Vocabulary, Error> {
        // The tokenizer writes a printable byte as itself, and the others as U+0100 onwards.
        let is_printable = |byte: &u8| matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..);
        let others: Vec<u8> = (0..=u8::MAX).filter(|byte| !is_printable(byte)).collect();
        let byte = |character: char| {
            u8::try_from(character).ok().or_else(|| others.get(character as usize - 256).copied())
        };
        let mut tokens = vec![Vec::new(); self.end as usize + 1];
        for (piece, token) in store.pieces()?.into_iter().filter(|&(_, token)| token < self.end) {
            tokens[token as usize] = piece.chars().filter_map(byte).collect();
        }
        Ok(Vocabulary { model: store.name().to_owned(), slot_kind: SlotKind::Step, tokens })
    }
}
