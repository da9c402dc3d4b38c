use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use earmark_lattice::{Block, Word, WordReader};
use earmark_models::{LoadObserver, ModelStore, Parakeet};
use earmark_spot::{Hit, Spotter, Terms};

use crate::event::read_blocks;
use crate::explanation::Gatherer;
use crate::listening::Listening;
use crate::workers::{self, Workers};
use crate::{Error, Event, Explanation, Focus, Input};

/// More threads than any machine has cores; each holds a window's working memory.
const MOST_THREADS: usize = 1024;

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

/// A loaded recogniser and its threads. Load one and keep it: clones share the model, and any
/// number of threads may use it at once.
///
/// Its methods return iterators that listen as they are read, and stop when dropped. An `Err`
/// item names a recording that was not wholly heard, and the iterator goes on to the next.
#[derive(Clone)]
pub struct Engine {
    workers: Workers,
}

impl Engine {
    /// Loads the model. Its first use downloads 2.4 GB; later ones need no network.
    pub fn load(options: &EngineOptions) -> Result<Self, Error> {
        earmark_audio::require_ffmpeg()?;
        let name = options.model.as_deref().unwrap_or(Parakeet::DEFAULT);
        let observer = options.observer.clone().unwrap_or_else(|| Arc::new(drop));
        let store = ModelStore::open(name, options.cache.as_deref(), observer)?;
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        let pool = workers::pool(threads.map_or(1, NonZeroUsize::get).min(MOST_THREADS))?;
        let model = pool.install(|| Parakeet::load(&store))?;
        Ok(Self { workers: Workers::start(model, pool)? })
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
        Listening::start(input, &self.workers)
    }

    /// The recogniser's best guess at each word.
    pub fn transcribe(&self, input: Input) -> impl Iterator<Item = Result<Event<Word>, Error>> + use<> {
        read_blocks(self.listen(input), WordReader::default, |reader, block| match block {
            Some(block) => reader.push_block(block),
            None => reader.flush().into_iter().collect(),
        })
    }
}
