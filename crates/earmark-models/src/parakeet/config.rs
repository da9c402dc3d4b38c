//! A Parakeet model's `config.json` and `tokenizer.json`, as `transformers` writes them.

use earmark_lattice::{SlotKind, Token, Vocabulary};
use serde::Deserialize;

use super::subsampling;
use crate::layers::Positions;
use crate::{Error, ModelStore};

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub num_mel_bins: usize,
    pub conv_kernel_size: usize,
    pub scale_input: bool,
    pub subsampling_conv_channels: usize,
    subsampling_factor: usize,
}

#[derive(Deserialize)]
struct ConfigFile {
    encoder_config: Config,
    vocab_size: Token,
    pad_token_id: Token,
}

pub(super) fn read(store: &ModelStore) -> Result<(Config, Vocabulary), Error> {
    let file: ConfigFile = store.config("parakeet_ctc")?;
    let config = file.encoder_config;
    let sizes = [config.intermediate_size, config.num_mel_bins, config.subsampling_conv_channels];
    if config.subsampling_factor != subsampling::FACTOR
        || !Positions::supports(config.hidden_size, config.num_attention_heads)
        || sizes.contains(&0)
        || config.conv_kernel_size.is_multiple_of(2)
        || file.pad_token_id >= file.vocab_size
    {
        return Err(store.unsupported("its layers have unfamiliar sizes"));
    }

    let mut tokens = vec![Vec::new(); file.vocab_size as usize];
    for (piece, token) in store.pieces()? {
        let is_control = token == file.pad_token_id || (piece.starts_with('<') && piece.ends_with('>'));
        if let Some(text) = tokens.get_mut(token as usize).filter(|_| !is_control) {
            *text = piece.replace('▁', " ").into_bytes();
        }
    }
    let slot_kind = SlotKind::Frame { blank: file.pad_token_id };
    Ok((config, Vocabulary { model: store.name().to_owned(), slot_kind, tokens }))
}
