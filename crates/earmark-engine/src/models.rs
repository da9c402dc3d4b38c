//! Which model hears which language. Each is loaded when it is first needed.

use std::sync::{Arc, OnceLock};

use earmark_models::{Parakeet, Whisper};

use crate::workers::load_apart;
use crate::{EngineOptions, Error, ErrorKind, Language};

pub(crate) const ENGLISH: &str = "en";

#[derive(Clone)]
pub(crate) enum Recogniser {
    Parakeet(Arc<Parakeet>),
    Whisper(Arc<Whisper>),
}

struct Entry {
    name: String,
    /// For a Whisper, the languages that it knows. A Parakeet knows English.
    whisper: OnceLock<Result<Option<Vec<Arc<str>>>, Error>>,
    loaded: OnceLock<Result<Recogniser, Error>>,
}

pub(crate) struct Models {
    options: Arc<EngineOptions>,
    /// Those that were asked for, then the two defaults.
    recognisers: Vec<Entry>,
    detector: Entry,
}

impl Models {
    /// Refuses a model that cannot be found, and one that does not know the language asked for.
    pub fn new(options: Arc<EngineOptions>) -> Result<Self, Error> {
        let entry =
            |name: &str| Entry { name: name.to_owned(), whisper: OnceLock::new(), loaded: OnceLock::new() };
        let names = options.models.iter().map(String::as_str).chain([Parakeet::DEFAULT, Whisper::DEFAULT]);
        let (recognisers, detector) =
            (names.map(entry).collect(), entry(options.detector.as_deref().unwrap_or(Whisper::DETECTOR)));
        let models = Self { options, recognisers, detector };
        let asked = &models.recognisers[..models.options.models.len()];
        asked.iter().try_for_each(|entry| models.languages(entry).map(drop))?;
        if let Some(language) = &models.options.language
            && let Some(first) = asked.first()
            && !asked.iter().any(|entry| models.knows(entry, language.code()).is_ok_and(|knows| knows))
        {
            let fix = "choose another model, or leave --model out";
            return Err(Error::new(
                ErrorKind::Setup,
                format!("the model {} does not know {language}; {fix}", first.name),
            ));
        }
        Ok(models)
    }

    /// The language that everything is to be heard as, if it is not to be detected.
    pub fn fixed_language(&self) -> Option<&Arc<str>> {
        self.options.language.as_ref().map(|language| &language.0)
    }

    pub fn recogniser(&self, language: &str) -> Result<Recogniser, Error> {
        self.load(self.entry_for(language)?)
    }

    /// Whether `language` goes to a Whisper. This loads nothing.
    pub fn is_whispered(&self, language: &str) -> bool {
        let is_whisper = |entry| self.languages(entry).is_ok_and(|known| known.is_some());
        language != ENGLISH || self.entry_for(ENGLISH).is_ok_and(is_whisper)
    }

    pub fn detector(&self) -> Result<Arc<Whisper>, Error> {
        let fix = match self.options.language {
            None => "to go without it, name the language with --language; or pass a folder with --detector",
            Some(_) => "a folder can be passed with --detector",
        };
        match self.load(&self.detector) {
            Ok(Recogniser::Whisper(model)) if self.knows(&self.detector, "ko")? => Ok(model),
            Ok(_) => Err(format!("{} is not a Whisper of many languages", self.detector.name)),
            Err(error) => Err(error.to_string()),
        }
        .map_err(|cause| Error::new(ErrorKind::Setup, format!("cannot detect the language: {cause}; {fix}")))
    }

    fn entry_for(&self, language: &str) -> Result<&Entry, Error> {
        for entry in &self.recognisers {
            if self.knows(entry, language)? {
                return Ok(entry);
            }
        }
        let message = format!("no model knows {}; choose another --language", Language::from_code(language));
        Err(Error::new(ErrorKind::Setup, message))
    }

    fn knows(&self, entry: &Entry, language: &str) -> Result<bool, Error> {
        Ok(self
            .languages(entry)?
            .map_or(language == ENGLISH, |codes| codes.iter().any(|code| **code == *language)))
    }

    fn languages<'a>(&self, entry: &'a Entry) -> Result<Option<&'a [Arc<str>]>, Error> {
        let read = || match &*entry.name {
            Parakeet::DEFAULT => Ok(None),
            name => Ok(Whisper::languages_of(&self.options.store(name)?)?),
        };
        entry.whisper.get_or_init(read).as_ref().map(Option::as_deref).map_err(Error::clone)
    }

    fn load(&self, entry: &Entry) -> Result<Recogniser, Error> {
        let load = || {
            let (store, is_whisper) = (self.options.store(&entry.name)?, self.languages(entry)?.is_some());
            load_apart(self.options.thread_count(), || match is_whisper {
                true => Ok(Recogniser::Whisper(Arc::new(Whisper::load(&store)?))),
                false => Ok(Recogniser::Parakeet(Arc::new(Parakeet::load(&store)?))),
            })
        };
        entry.loaded.get_or_init(load).clone()
    }
}
