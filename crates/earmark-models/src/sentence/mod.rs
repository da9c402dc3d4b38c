//! A BERT that gives a text's meaning as a vector, which is alike for texts that say the same in any language.

mod unigram;

use rayon::prelude::*;
use serde::Deserialize;

use crate::layers::{Activation, LayerNorm, Linear, Positions, Quantised, attend_weighted};
use crate::store::Tensors;
use crate::{Error, ModelStore};
use unigram::Unigram;

/// The model was trained on no longer texts.
const MOST_TOKENS: usize = 128;

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

/// The sentence encoder.
pub struct SentenceEncoder {
    tokeniser: Unigram,
    /// Of tokens, of positions, and of the kind of sentence.
    tables: [Table; 3],
    norm: LayerNorm,
    layers: Vec<Layer>,
    width: usize,
    head_width: usize,
}

/// Int8 rows, and a scale for each.
struct Table(Vec<i8>, Vec<f32>);

impl Table {
    fn add_row(&self, row: usize, sums: &mut [f32]) {
        let values = &self.0[row * sums.len()..];
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f32::from(value) * self.1[row]);
    }
}

/// Unlike the recognisers', it normalises after each sum.
struct Layer {
    /// Queries, keys and values.
    projections: [Linear; 3],
    output: Linear,
    widen: Linear,
    narrow: Linear,
    norms: [LayerNorm; 2],
}

impl SentenceEncoder {
    /// The model that earmark's topics are fitted with.
    pub const DEFAULT: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// Loads the model in `store`.
    pub fn load(store: &ModelStore) -> Result<Self, Error> {
        let config: Config = store.config("bert")?;
        let Config { hidden_size: width, num_attention_heads: heads, .. } = config;
        if !Positions::supports(width, heads) || config.max_position_embeddings < MOST_TOKENS {
            return Err(store.unsupported("its sizes do not suit earmark's layers"));
        }
        let (file, weights) = rayon::join(
            || store.json("tokenizer.json").map(Unigram::new),
            || store.with_weights(|it| config.load(it)),
        );
        let (tokeniser, (tables, norm, layers)) = (file?, weights?);
        if tokeniser.size() > config.vocab_size {
            return Err(store.unsupported("its tokeniser has more pieces than its weights"));
        }
        Ok(Self { tokeniser, tables, norm, layers, width, head_width: width / heads })
    }

    /// The length of its vectors.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The tokens that it reads of `text`: at most 128, or about 90 English words.
    pub fn tokens(&self, text: &str) -> Vec<u32> {
        self.tokeniser.tokens(text, MOST_TOKENS)
    }

    /// The meaning of the start of `text`, as a vector of length 1.
    pub fn encode(&self, text: &str) -> Vec<f32> {
        let tokens = self.tokens(text);
        let (mut hidden, equal) = (vec![0.0; tokens.len() * self.width], vec![0.0; tokens.len()]);
        for (position, (row, &token)) in hidden.chunks_mut(self.width).zip(&tokens).enumerate() {
            self.tables
                .iter()
                .zip([token as usize, position, 0])
                .for_each(|(table, at)| table.add_row(at, row));
        }
        self.norm.apply(&mut hidden);
        let quantised = |hidden: &[f32]| {
            let copy =
                |row: usize, out: &mut [f32]| out.copy_from_slice(&hidden[row * out.len()..][..out.len()]);
            Quantised::from_rows([tokens.len(), self.width], copy)
        };
        for layer in &self.layers {
            let input = quantised(&hidden);
            let projected = layer.projections.each_ref().map(|linear| linear.apply(&input, Activation::None));
            let mixed = attend_weighted(projected.each_ref(), self.head_width, &equal).quantised();
            layer.output.apply(&mixed, Activation::None).add_to(&mut hidden, 1.0);
            layer.norms[0].apply(&mut hidden);
            let wide = layer.widen.apply(&quantised(&hidden), Activation::Gelu).quantised();
            layer.narrow.apply(&wide, Activation::None).add_to(&mut hidden, 1.0);
            layer.norms[1].apply(&mut hidden);
        }
        let sums: Vec<f32> =
            (0..self.width).map(|column| hidden[column..].iter().step_by(self.width).sum()).collect();
        let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        sums.iter().map(|sum| sum / length).collect()
    }
}

impl Config {
    fn load(&self, tensors: &Tensors) -> Result<([Table; 3], LayerNorm, Vec<Layer>), String> {
        let (width, inner) = (self.hidden_size, self.intermediate_size);
        let table = |name: &str, rows: usize| -> Result<_, String> {
            let name = format!("embeddings.{name}_embeddings.weight");
            Ok(Table(tensors.int8(&name, rows * width)?, tensors.floats(&format!("{name}.scale"), rows)?))
        };
        let norm = |name: &str| {
            let mut norm = LayerNorm::load(tensors, &format!("{name}.LayerNorm"), width)?;
            norm.epsilon = self.layer_norm_eps;
            Ok::<_, String>(norm)
        };
        let layer = |index| {
            let name = |part: &str| format!("encoder.layer.{index}.{part}");
            let square =
                |part: &str| Linear::load(tensors, &name(&format!("attention.{part}")), width, width);
            Ok(Layer {
                projections: [square("self.query")?, square("self.key")?, square("self.value")?],
                output: square("output.dense")?,
                widen: Linear::load(tensors, &name("intermediate.dense"), width, inner)?,
                narrow: Linear::load(tensors, &name("output.dense"), inner, width)?,
                norms: [norm(&name("attention.output"))?, norm(&name("output"))?],
            })
        };
        let tables = [
            table("word", self.vocab_size)?,
            table("position", self.max_position_embeddings)?,
            table("token_type", self.type_vocab_size.max(1))?,
        ];
        let layers = (0..self.num_hidden_layers).into_par_iter().map(layer).collect::<Result<_, String>>()?;
        Ok((tables, norm("embeddings")?, layers))
    }
}
