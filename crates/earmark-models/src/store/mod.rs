//! Where a model's files come from: a folder or the model hub, and then the int8 cache.

mod hub;
mod quantise;
mod tensors;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use earmark_lattice::Token;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Parakeet, SentenceEncoder, Whisper};
use hub::HubModel;
pub(crate) use tensors::Tensors;

const CHECKPOINT: &str = "model.safetensors";

/// A slow step in loading a model. None happens once the model is cached.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadEvent {
    /// Part of a file has arrived from the model hub.
    Downloading {
        /// Bytes so far.
        done: u64,
        /// Bytes in the file.
        total: u64,
    },
    /// The weights are being converted to int8.
    Converting,
    /// The cached int8 weights were damaged, and will be made again.
    Repairing(PathBuf),
}

/// Told of each [`LoadEvent`], possibly from another thread.
pub type LoadObserver = Arc<dyn Fn(LoadEvent) + Send + Sync>;

/// The files of one model.
pub struct ModelStore {
    name: String,
    place: Place,
    cache: PathBuf,
    observer: LoadObserver,
    flag: &'static str,
}

enum Place {
    Folder(PathBuf),
    Hub(HubModel),
}

impl ModelStore {
    /// The model `name`, which is a folder or a hub name such as `nvidia/parakeet-ctc-0.6b`.
    ///
    /// Its int8 form is kept in `cache`; by default in `EARMARK_CACHE` or the platform's cache folder.
    pub fn open(name: &str, cache: Option<&Path>, observer: LoadObserver) -> Result<Self, Error> {
        let place = match Path::new(name) {
            folder if folder.is_dir() => Place::Folder(folder.to_owned()),
            _ => Place::Hub(HubModel::new(name, observer.clone())?),
        };
        let from_environment = || std::env::var_os("EARMARK_CACHE").filter(|path| !path.is_empty());
        let cache = (cache.map(Path::to_owned))
            .or_else(|| from_environment().map(PathBuf::from))
            .or_else(|| Some(dirs::cache_dir()?.join("earmark")))
            .ok_or_else(|| {
                Error::new(ErrorKind::Cache, "there is no cache folder; set EARMARK_CACHE to one")
            })?;
        Ok(Self { name: name.to_owned(), place, cache, observer, flag: "--model" })
    }

    /// Has its errors name `flag` as the way to give a folder for this model.
    pub fn passed_with(self, flag: &'static str) -> Self {
        Self { flag, ..self }
    }

    /// The name that the store was opened with.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn file(&self, file: &str) -> Result<PathBuf, Error> {
        match &self.place {
            Place::Hub(model) => model.file(file, self.flag),
            Place::Folder(folder) if folder.join(file).is_file() => Ok(folder.join(file)),
            Place::Folder(folder) => {
                let needs = format!(
                    "a model folder holds config.json, tokenizer.json and {CHECKPOINT}, and for Whisper generation_config.json"
                );
                Err(Error::new(
                    ErrorKind::Unavailable,
                    format!("{} has no {file}; {needs}", folder.display()),
                ))
            }
        }
    }

    fn damaged(&self, path: &Path, cause: impl std::fmt::Display) -> Error {
        let fix = match &self.place {
            Place::Folder(_) => "replace it with a whole copy".to_owned(),
            Place::Hub(model) => {
                format!("delete {} and it will be downloaded again", model.folder().display())
            }
        };
        Error::new(
            ErrorKind::Damaged,
            format!("the model file {} is damaged ({cause}); {fix}", path.display()),
        )
    }

    pub(crate) fn unsupported(&self, why: impl std::fmt::Display) -> Error {
        let fix = format!(
            "earmark listens with Parakeet-CTC and Whisper models, such as {} and {}, and finds topics with {}",
            Parakeet::DEFAULT,
            Whisper::DEFAULT,
            SentenceEncoder::DEFAULT
        );
        Error::new(ErrorKind::Unsupported, format!("cannot use the model {}: {why}; {fix}", self.name))
    }

    /// The model's `config.json`, as the `T` that a model of `model_type` has.
    pub(crate) fn config<T: DeserializeOwned>(&self, model_type: &str) -> Result<T, Error> {
        let json: Value = self.json("config.json")?;
        if json["model_type"] != model_type {
            return Err(self.unsupported(format!("its type is {}", json["model_type"])));
        }
        T::deserialize(&json).map_err(|error| self.unsupported(format!("in its config, {error}")))
    }

    /// Each piece of text in the model's `tokenizer.json`, and its token.
    pub(crate) fn pieces(&self) -> Result<HashMap<String, Token>, Error> {
        #[derive(Deserialize)]
        struct File {
            model: Pieces,
        }
        #[derive(Deserialize)]
        struct Pieces {
            vocab: HashMap<String, Token>,
        }
        Ok(self.json::<File>("tokenizer.json")?.model.vocab)
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Error> {
        let path = self.file(file)?;
        let bytes = std::fs::read(&path).map_err(|error| self.damaged(&path, error))?;
        serde_json::from_slice(&bytes).map_err(|error| self.damaged(&path, error))
    }

    /// Runs `build` on the int8 weights, first making them if they are missing or damaged.
    pub(crate) fn with_weights<T>(&self, build: impl Fn(&Tensors) -> Result<T, String>) -> Result<T, Error> {
        let cached = self.cache.join(self.cache_name()?);
        let load = || Tensors::open(&cached).and_then(|tensors| build(&tensors));
        if cached.exists() {
            match load() {
                Ok(model) => return Ok(model),
                Err(_) => (self.observer)(LoadEvent::Repairing(cached.clone())),
            }
        }
        let unwritable = |error: std::io::Error| {
            let fix = "free some space there, or set EARMARK_CACHE to another folder";
            Error::new(ErrorKind::Cache, format!("cannot write to {} ({error}); {fix}", self.cache.display()))
        };
        // Processes that start together take turns, so that only the first does the work.
        std::fs::create_dir_all(&self.cache).map_err(unwritable)?;
        let turn = std::fs::File::create(cached.with_extension("lock")).map_err(unwritable)?;
        turn.lock().map_err(unwritable)?;
        if let Ok(model) = load() {
            return Ok(model);
        }

        let checkpoint = self.file(CHECKPOINT)?;
        (self.observer)(LoadEvent::Converting);
        let (verified, converted) =
            rayon::join(|| hub::verify(&checkpoint), || quantise::convert(&checkpoint));
        let converted = verified.and(converted).map_err(|cause| self.damaged(&checkpoint, cause))?;
        quantise::save(converted, &cached).map_err(unwritable)?;
        load().map_err(|cause| {
            Error::new(
                ErrorKind::Unsupported,
                format!("the weights of {} do not fit its config: {cause}", self.name),
            )
        })
    }

    /// Changes with the model's revision, and with the range of weights that this processor can take.
    fn cache_name(&self) -> Result<String, Error> {
        let revision = match &self.place {
            // The hub's cache keeps each revision in a folder of its own.
            Place::Hub(_) => format!("{:?}", self.file("config.json")?.parent().and_then(Path::file_name)),
            Place::Folder(_) => {
                let path = self.file(CHECKPOINT)?;
                let stamp = path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
                format!("{:?} {stamp:?}", path.canonicalize().ok())
            }
        };
        let digest = hub::hex(&Sha256::digest(revision)[..8]);
        let stem = Path::new(&self.name).file_name().unwrap_or("model".as_ref()).to_string_lossy();
        Ok(format!("{stem}-{digest}-{}.safetensors", quantise::format_name()))
    }
}
