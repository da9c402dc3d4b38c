//! Topics and stories, with the real sentence encoder, on synthetic texts and lattices.

mod models;
mod reading;
mod stories;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use earmark_models::{ModelStore, SentenceEncoder};
use earmark_topics::{Error, LabelledText, Method, TopicModel, TrainOptions, train};

static ENCODER: LazyLock<SentenceEncoder> = LazyLock::new(|| {
    // Not on the shared pool, whose threads may be waiting for this.
    let load = || SentenceEncoder::load(&ModelStore::open(SentenceEncoder::DEFAULT, None, Arc::new(drop))?);
    rayon::ThreadPoolBuilder::new().build().unwrap().install(load).unwrap()
});

fn repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn fixture(name: &str) -> PathBuf {
    repository("crates/earmark-topics/tests/fixtures").join(name)
}

fn trained(
    texts: impl Iterator<Item = Result<LabelledText, Error>>,
    method: Method,
) -> Result<TopicModel, Error> {
    let mut options = TrainOptions::default();
    options.method = method;
    train::<Error>(texts, &options, || Ok(&ENCODER), |_, _| ()).map(|trained| trained.model)
}
