//! The real sentence encoder, against what `tools/make_golden_sentences.py` stored from `transformers`.

use std::sync::Arc;

use earmark_models::{ModelStore, SentenceEncoder};

#[test]
fn tokens_and_vectors_are_those_of_transformers() {
    let cases: Vec<(String, Vec<u32>, Vec<f32>)> =
        serde_json::from_str(include_str!("fixtures/sentences.json")).unwrap();
    let encoder =
        SentenceEncoder::load(&ModelStore::open(SentenceEncoder::DEFAULT, None, Arc::new(drop)).unwrap())
            .unwrap();
    for (text, tokens, vector) in cases {
        assert_eq!(encoder.tokens(&text), tokens, "{text}");
        let cosine: f32 = encoder.encode(&text).iter().zip(vector).map(|(ours, theirs)| ours * theirs).sum();
        assert!(cosine > 0.99, "{cosine} for {text}");
    }
}
