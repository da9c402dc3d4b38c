//! The sentence encoder and the threads for all work but the recogniser's. Each is made when it is first needed.

use std::sync::{Arc, OnceLock};

use earmark_models::SentenceEncoder;
use rayon::ThreadPool;

use crate::workers::{load_apart, pool};
use crate::{EngineOptions, Error, ErrorKind};

/// That of the vectors in every topic model.
const WIDTH: usize = 384;

pub(crate) struct Encoder {
    options: Arc<EngineOptions>,
    model: OnceLock<Result<SentenceEncoder, Error>>,
    pool: OnceLock<Result<ThreadPool, Error>>,
}

impl Encoder {
    pub fn new(options: Arc<EngineOptions>) -> Self {
        Self { options, model: OnceLock::new(), pool: OnceLock::new() }
    }

    pub fn model(&self) -> Result<&SentenceEncoder, Error> {
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Setup, format!("cannot load the sentence encoder: {cause}"))
        };
        let load = || {
            let name = match &self.options.encoder {
                Some(folder) if !folder.is_dir() => {
                    return Err(refuse(&format!("{} is not a folder", folder.display())));
                }
                Some(folder) => folder.to_string_lossy(),
                None => SentenceEncoder::DEFAULT.into(),
            };
            let load = || Ok(SentenceEncoder::load(&self.options.store(&name)?.passed_with("--encoder"))?);
            match load_apart(self.options.thread_count(), load).map_err(|error| refuse(&error))? {
                model if model.width() == WIDTH => Ok(model),
                _ => Err(refuse(&format!("{name} is not a copy of {}", SentenceEncoder::DEFAULT))),
            }
        };
        self.model.get_or_init(load).as_ref().map_err(Error::clone)
    }

    /// Runs `work` on as many threads as were asked for.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        self.pool
            .get_or_init(|| pool(self.options.thread_count()))
            .as_ref()
            .map_err(Error::clone)?
            .install(work)
    }
}
