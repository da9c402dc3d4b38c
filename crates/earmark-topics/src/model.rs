//! A topic model, and its file: a line that names the format, a CRC-32, and the model in postcard.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use crate::keywords::{KeywordTable, Scorer, covers};
use crate::meaning::MeaningModel;
use crate::{Error, Method, TopicKeyword};

const MAGIC: &str = "earmark topic model, format ";
const FORMAT: u32 = 1;
/// In bytes: above what the most topics and features can take.
const LARGEST_FILE: u64 = 1 << 30;
/// See `data/README.md`.
const BUILT_IN: &[u8] = include_bytes!("../data/wikinews.topics");

/// Topics, and how to tell them apart. Clones share it.
#[derive(Clone)]
pub struct TopicModel(pub(crate) Arc<Parts>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Parts {
    pub topics: Vec<String>,
    /// One for each language of its training texts.
    pub keywords: Vec<KeywordTable>,
    pub meaning: Option<MeaningModel>,
    /// Whether it was made from descriptions, which are in no language more than another.
    pub is_described: bool,
}

impl Default for TopicModel {
    /// The 13 topics of Wikinews, in English, Japanese and Korean.
    fn default() -> Self {
        static MODEL: LazyLock<TopicModel> =
            LazyLock::new(|| TopicModel::from_bytes(BUILT_IN).expect("the built-in model is whole"));
        MODEL.clone()
    }
}

impl TopicModel {
    /// Reads the file that [`TopicModel::save`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let read = || {
            let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
            (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            file.take(if bytes == MAGIC.as_bytes() { LARGEST_FILE } else { 0 })
                .read_to_end(&mut bytes)
                .map(|_| bytes)
        };
        let model = read().map_err(|error| format!("cannot read the topic model: {error}"));
        model
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|problem| Error::new(format!("{}: {problem}", path.as_ref().display())))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_vec(&*self.0).expect("a model is plain data");
        [format!("{MAGIC}{FORMAT}\n").as_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let rest = (bytes.strip_prefix(MAGIC.as_bytes())).ok_or(
            "this is not a topic model; `earmark topics train` makes one from labelled texts or descriptions",
        )?;
        let damaged = "this topic model is damaged; train it again, or restore it from a copy";
        let (version, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or(damaged)?);
        let version: u32 = String::from_utf8_lossy(version).parse().map_err(|_| damaged)?;
        if version > FORMAT {
            return Err(format!(
                "this topic model has format {version}, and this earmark reads format {FORMAT}; upgrade earmark"
            ));
        }
        let (checksum, body) = rest[1..].split_first_chunk().ok_or(damaged)?;
        let parts = Some(body).filter(|body| crc32fast::hash(body) == u32::from_le_bytes(*checksum));
        let is_consistent = |parts: &Parts| {
            let (count, mut entries) =
                (parts.topics.len(), parts.keywords.iter().flat_map(|table| &table.entries));
            entries.all(|entry| entry.counts.len() == count)
                && parts.meaning.as_ref().is_none_or(|it| it.has_topics(count))
        };
        let parts = parts.and_then(|body| postcard::from_bytes(body).ok()).filter(is_consistent);
        Ok(Self(Arc::new(parts.ok_or(damaged)?)))
    }

    /// Refuses a `path` that [`TopicModel::save`] would refuse, so that no training is wasted.
    pub fn check_destination(path: &Path) -> Result<(), Error> {
        Self::draft(path).map(drop)
    }

    fn draft(path: &Path) -> Result<tempfile::NamedTempFile, Error> {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start));
        if path.exists() && (!path.is_file() || read.is_err() || !MAGIC.as_bytes().starts_with(&start)) {
            return Err(Error::new(format!(
                "{} is there already, and is not a topic model; name another file",
                path.display()
            )));
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        tempfile::Builder::new()
            .make_in(folder, |path| File::create_new(path))
            .map_err(|error| unwritable(path, error.kind()))
    }

    /// Writes it to `path`, whole or not at all. Only another topic model is written over.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, bytes) = (path.as_ref(), self.to_bytes());
        let mut draft = Self::draft(path)?;
        let written = draft.write_all(&bytes).and_then(|()| draft.as_file().sync_all());
        written.and_then(|()| Ok(draft.persist(path).map(drop)?)).map_err(|error| unwritable(path, error))
    }

    /// The names of its topics.
    pub fn topics(&self) -> &[String] {
        &self.0.topics
    }

    /// The codes of the languages of its training texts.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.0.keywords.iter().map(|table| &*table.language)
    }

    /// The method that it is used with unless another is asked for. Every model can be used by keywords.
    pub fn method(&self) -> Method {
        if self.0.meaning.is_some() { Method::Meaning } else { Method::Keywords }
    }

    /// The place of the keywords for the language whose code is `language`.
    pub(crate) fn table_for(&self, language: &str) -> Option<usize> {
        self.languages().position(|trained| covers(trained, language))
    }

    /// Its keywords, language by language and best first.
    pub fn keywords(&self) -> impl Iterator<Item = TopicKeyword> {
        self.0.keywords.iter().flat_map(move |table| {
            let scorer = Scorer::new(table, self.0.topics.len());
            table.entries.iter().enumerate().map(move |(place, entry)| TopicKeyword {
                keyword: entry.word.clone(),
                language: table.language.clone(),
                topic: self.0.topics[scorer.topic_of(place)].clone(),
                gain: entry.gain,
                phonemes: entry.phonemes,
                uses: entry.counts.iter().sum(),
            })
        })
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "cannot write {} ({cause}); name a file in a folder that you can write to",
        path.display()
    ))
}

/// The built-in model's words and meanings, which stand for news at large.
pub(crate) fn news_at_large() -> &'static MeaningModel {
    static MODEL: LazyLock<TopicModel> = LazyLock::new(TopicModel::default);
    MODEL.0.meaning.as_ref().expect("the built-in model has both methods")
}
