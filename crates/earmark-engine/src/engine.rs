use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use earmark_archive::{Archive, Archived};
use earmark_audio::Source;
use earmark_lattice::{Block, Word};
use earmark_models::{LoadObserver, ModelStore};
use earmark_spot::{Hit, Spotter, Terms, Transcriber};

use crate::encoder::Encoder;
use crate::event::read_blocks;
use crate::explanation::Gatherer;
use crate::listening::Listening;
use crate::models::{ENGLISH, Models};
use crate::reading::Job;
use crate::stream::{SharedSurvey, Treatment};
use crate::workers::Workers;
use crate::{Error, Event, Explanation, Focus, Input, Language};

/// More threads than any machine has cores; each holds a window's working memory.
pub const MOST_THREADS: usize = 1024;

/// How to set up an [`Engine`]. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct EngineOptions {
    /// The language that everything is heard as. By default it is detected, as it changes.
    pub language: Option<Language>,
    /// Hub names or folders. Each language goes to the first that knows it; failing that, English to
    /// `nvidia/parakeet-ctc-0.6b` and the others to `openai/whisper-large-v3-turbo`.
    pub models: Vec<String>,
    /// The Whisper that tells languages apart. By default `openai/whisper-tiny`.
    pub detector: Option<String>,
    /// Listens to music and noise too, and so finds sung words. By default, what surely holds no speech is skipped.
    pub hears_music: bool,
    /// Reduces steady noise before listening.
    pub denoises: bool,
    /// Where the sentence encoder is, which topics and stories need: a folder that holds a copy of
    /// `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`. By default it comes from the hub.
    pub encoder: Option<PathBuf>,
    /// Threads for the recogniser. By default one for each core. Results do not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// Where the int8 model is kept. By default `EARMARK_CACHE`, or the platform's cache folder.
    pub cache: Option<PathBuf>,
    /// Told about downloading and converting the model, for a progress bar.
    pub observer: Option<LoadObserver>,
}

impl EngineOptions {
    pub(crate) fn thread_count(&self) -> usize {
        let threads = self.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS)
    }

    pub(crate) fn store(&self, name: &str) -> Result<ModelStore, Error> {
        let observer = self.observer.clone().unwrap_or_else(|| Arc::new(drop));
        Ok(ModelStore::open(name, self.cache.as_deref(), observer)?)
    }
}

/// The recognisers and their threads. Load one and keep it: clones share the models, and any
/// number of threads may use it at once.
///
/// Its methods return iterators that listen as they are read, and stop when dropped. An `Err`
/// item names a recording that was not wholly heard, and the iterator goes on to the next.
#[derive(Clone)]
pub struct Engine {
    options: Arc<EngineOptions>,
    workers: Arc<OnceLock<Result<Workers, Error>>>,
    pub(crate) encoder: Arc<Encoder>,
}

impl Engine {
    /// An engine that loads each model only when something must be heard with it.
    pub fn new(options: &EngineOptions) -> Self {
        let mut options = options.clone();
        // A folder is named in full, so that an archive cannot take another model for it.
        for name in &mut options.models {
            if let Some(folder) = std::fs::canonicalize(&name).ok().as_deref().and_then(Path::to_str) {
                *name = folder.to_owned();
            }
        }
        let options = Arc::new(options);
        Self { encoder: Arc::new(Encoder::new(options.clone())), options, workers: Arc::default() }
    }

    /// Loads now the model for the language asked for; or else the detector, and the model for English.
    /// A model's first use downloads it; later ones need no network.
    pub fn load(options: &EngineOptions) -> Result<Self, Error> {
        let engine = Self::new(options);
        engine.load_first().map(|()| engine)
    }

    pub(crate) fn load_first(&self) -> Result<(), Error> {
        let models = &self.workers()?.models;
        match models.fixed_language() {
            Some(language) => models.recogniser(language)?,
            None => models.detector().and_then(|_| models.recogniser(ENGLISH))?,
        };
        Ok(())
    }

    pub(crate) fn options(&self) -> &EngineOptions {
        &self.options
    }

    pub(crate) fn workers(&self) -> Result<&Workers, Error> {
        let start = || {
            earmark_audio::require_ffmpeg()?;
            Workers::start(Models::new(self.options.clone())?, self.threads())
        };
        self.workers.get_or_init(start).as_ref().map_err(Error::clone)
    }

    /// Whether `archived` was heard in the language, and by one of the models, that were asked for, if any were.
    pub fn would_hear_as(&self, archived: &Archived) -> bool {
        let EngineOptions { language, models, .. } = &*self.options;
        let is_asked_for = |model: &str| models.iter().any(|name| name == model);
        language.as_ref().is_none_or(|language| archived.languages().all(|code| code == language.code()))
            && (models.is_empty()
                || archived.models().next().is_none()
                || archived.models().any(is_asked_for))
    }

    /// Whether it denoises, or hears music. An archive does not say if that was done, so it never stands in for listening then.
    pub fn treats_audio(&self) -> bool {
        self.options.hears_music || self.options.denoises
    }

    pub(crate) fn treatment(&self, survey: &SharedSurvey) -> Treatment {
        Treatment {
            survey: Some(survey.clone()),
            skips: !self.options.hears_music,
            denoises: self.options.denoises,
        }
    }

    pub(crate) fn hears_music(&self) -> bool {
        self.options.hears_music
    }

    pub(crate) fn language(&self) -> Option<&Language> {
        self.options.language.as_ref()
    }

    pub(crate) fn threads(&self) -> usize {
        self.options.thread_count()
    }

    /// The places where `terms` are spoken, as they are found.
    pub fn spot(
        &self,
        input: Input,
        terms: &Terms,
    ) -> impl Iterator<Item = Result<Event<Hit>, Error>> + use<> {
        let terms = terms.clone();
        read_blocks(
            self.listen(input),
            move |_| Spotter::new(&terms),
            |spotter, block| match block {
                Some(block) => spotter.push(block),
                None => spotter.flush(),
            },
        )
    }

    /// For each recording, why `terms` did or did not hit. Scores are those of [`Engine::spot`].
    pub fn explain(
        &self,
        input: Input,
        terms: &Terms,
        focus: Focus,
    ) -> impl Iterator<Item = Result<Event<Explanation>, Error>> + use<> {
        let (terms, input) = (terms.clone(), Input { only: focus.needs(), ..input });
        read_blocks(
            self.listen(input),
            move |_| Gatherer::new(&terms, focus),
            |gatherer, block| gatherer.push(block).into_iter().collect(),
        )
    }

    /// The lattice of each recording, block by block.
    pub fn listen(&self, input: Input) -> impl Iterator<Item = Result<Event<Block>, Error>> + use<> {
        let (engine, archive, track) = (self.clone(), input.archive.clone(), input.track);
        let choose = move |source| match &archive {
            Some(archive) => engine.recall(archive, source, track),
            None => Ok(Job::Hear(source, None)),
        };
        Listening::start(self, input.expanded(), &input, choose)
    }

    /// What is stored is used if it was heard as is now asked, or if listening is impossible.
    fn recall(&self, archive: &Archive, source: Source, track: Option<NonZeroUsize>) -> Result<Job, Error> {
        Ok(match archive.recall(&source, track.map(NonZeroUsize::get))? {
            Some(archived) if !source.is_regular_file() => Job::Replay(archived.source.clone(), archived),
            Some(archived)
                if self.would_hear_as(&archived)
                    && !self.treats_audio()
                    && archive.is_complete(&archived) =>
            {
                Job::Replay(source, archived)
            }
            _ => Job::Hear(source, None),
        })
    }

    /// The recogniser's best guess at each word.
    pub fn transcribe(&self, input: Input) -> impl Iterator<Item = Result<Event<Word>, Error>> + use<> {
        read_blocks(self.listen(input), |_| Transcriber::default(), Transcriber::push)
    }
}
