use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use earmark_archive::Archive;
use earmark_audio::Source;
use earmark_lattice::{Block, Word, WordReader};
use earmark_models::{LoadObserver, ModelStore, Parakeet};
use earmark_spot::{Hit, Spotter, Terms};

use crate::event::read_blocks;
use crate::explanation::Gatherer;
use crate::listening::Listening;
use crate::reading::Job;
use crate::workers::{self, Workers};
use crate::{Error, Event, Explanation, Focus, Input};

/// More threads than any machine has cores; each holds a window's working memory.
pub const MOST_THREADS: usize = 1024;

/// How to set up an [`Engine`]. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct EngineOptions {
    /// A hub name or a folder. By default `nvidia/parakeet-ctc-0.6b`.
    pub model: Option<String>,
    /// Threads for the recogniser. By default one for each core. Results do not depend on it.
    pub threads: Option<NonZeroUsize>,
    /// Where the int8 model is kept. By default `EARMARK_CACHE`, or the platform's cache folder.
    pub cache: Option<PathBuf>,
    /// Told about downloading and converting the model, for a progress bar.
    pub observer: Option<LoadObserver>,
}

/// A recogniser and its threads. Load one and keep it: clones share the model, and any
/// number of threads may use it at once.
///
/// Its methods return iterators that listen as they are read, and stop when dropped. An `Err`
/// item names a recording that was not wholly heard, and the iterator goes on to the next.
#[derive(Clone)]
pub struct Engine {
    options: Arc<EngineOptions>,
    workers: Arc<OnceLock<Result<Workers, Error>>>,
}

impl Engine {
    /// An engine that loads its model only when something must be heard, and may so never need it.
    pub fn new(options: &EngineOptions) -> Self {
        let mut options = options.clone();
        // A folder is named in full, so that an archive cannot take another model for it.
        if let Some(folder) = options.model.as_ref().and_then(|name| std::fs::canonicalize(name).ok()) {
            options.model = folder.to_str().map(str::to_owned).or(options.model);
        }
        Self { options: Arc::new(options), workers: Arc::default() }
    }

    /// Loads the model now. Its first use downloads 2.4 GB; later ones need no network.
    pub fn load(options: &EngineOptions) -> Result<Self, Error> {
        let engine = Self::new(options);
        engine.workers()?;
        Ok(engine)
    }

    pub(crate) fn workers(&self) -> Result<&Workers, Error> {
        let start = || {
            earmark_audio::require_ffmpeg()?;
            let observer = self.options.observer.clone().unwrap_or_else(|| Arc::new(drop));
            let store = ModelStore::open(self.model(), self.options.cache.as_deref(), observer)?;
            let pool = workers::pool(self.threads())?;
            Workers::start(pool.install(|| Parakeet::load(&store))?, pool)
        };
        self.workers.get_or_init(start).as_ref().map_err(Error::clone)
    }

    /// The name of its model: a hub name, or a folder's whole path.
    pub fn model(&self) -> &str {
        self.options.model.as_deref().unwrap_or(Parakeet::DEFAULT)
    }

    pub(crate) fn threads(&self) -> usize {
        let threads = self.options.threads.or_else(|| std::thread::available_parallelism().ok());
        threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS)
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
            move || Spotter::new(&terms),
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
            move || Gatherer::new(&terms, focus),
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

    /// What is stored is used if it is what listening would give, or if listening is impossible.
    fn recall(&self, archive: &Archive, source: Source, track: Option<NonZeroUsize>) -> Result<Job, Error> {
        Ok(match archive.recall(&source, track.map(NonZeroUsize::get))? {
            Some(archived) if !source.is_regular_file() => Job::Replay(archived.source.clone(), archived),
            Some(archived) if archived.model == self.model() && archive.is_complete(&archived) => {
                Job::Replay(source, archived)
            }
            _ => Job::Hear(source, None),
        })
    }

    /// The recogniser's best guess at each word.
    pub fn transcribe(&self, input: Input) -> impl Iterator<Item = Result<Event<Word>, Error>> + use<> {
        read_blocks(self.listen(input), WordReader::default, |reader, block| match block {
            Some(block) => reader.push_block(block),
            None => reader.flush().into_iter().collect(),
        })
    }
}
