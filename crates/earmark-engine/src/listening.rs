//! The second half of the pipeline: puts the workers' results back in order, as blocks.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, mpsc};

use crossbeam_channel::Receiver;
use earmark_audio::Source;
use earmark_lattice::{Block, join_overlap};

use crate::error::CRASHED;
use crate::reading::{self, Feed, Job, Step};
use crate::recognition::Recognised;
use crate::shortfall::Shortfall;
use crate::{Engine, Error, ErrorKind, Event, Input, Language, Recording};

pub(crate) struct Listening {
    feeds: mpsc::Receiver<Feed>,
    steps: Option<Receiver<Step>>,
    recording: Option<Arc<Recording>>,
    /// A block whose end must be settled with the next block's start.
    unjoined: Option<Block>,
    ready: VecDeque<Result<Event<Block>, Error>>,
    shortfall: Shortfall,
    /// The languages and models that the recording in hand has had words in.
    detected: BTreeSet<(Language, String)>,
}

impl Listening {
    /// `choose` is asked what to do with each of `sources`, which are those of `input`, in order.
    pub fn start(
        engine: &Engine,
        sources: Vec<Result<Source, Error>>,
        input: &Input,
        choose: impl FnMut(Source) -> Result<Job, Error> + Send + 'static,
    ) -> Self {
        let (feeds, shortfall) = (reading::start(engine, sources, input, choose), Shortfall::default());
        Self {
            feeds,
            steps: None,
            recording: None,
            unjoined: None,
            ready: VecDeque::new(),
            shortfall,
            detected: BTreeSet::new(),
        }
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Opened(recording) => {
                let recording = self.recording.insert(Arc::from(recording));
                self.ready.push_back(Ok(Event::Opened(recording.clone())));
            }
            Step::Heard { overlaps_next, recognised } => match recognised.recv() {
                Ok(Recognised { blocks, shortfall }) => {
                    self.shortfall.add(shortfall);
                    for (left, block) in (0..blocks.len()).rev().zip(blocks) {
                        self.add_block(block, overlaps_next && left == 0);
                    }
                }
                Err(_) => self.take(self.crashed()),
            },
            Step::Stored(block) => self.emit(block),
            Step::Unheard(span, coverage) => self.add_block(Block::empty(span, coverage), false),
            Step::Ended(outcome) => {
                if let Some(block) = self.unjoined.take() {
                    self.emit(block);
                }
                let (shortfall, mut fault) = (std::mem::take(&mut self.shortfall), outcome.err());
                if let Some(recording) = &self.recording {
                    fault = shortfall.into_error(&recording.source, fault);
                }
                self.ready.extend(fault.map(Err));
                self.ready.extend(self.recording.take().map(Event::Closed).map(Ok));
                self.steps = None;
                self.detected.clear();
            }
        }
    }

    fn add_block(&mut self, mut block: Block, overlaps_next: bool) {
        if let Some(mut previous) = self.unjoined.take() {
            join_overlap(&mut previous, &mut block);
            self.emit(previous);
        }
        if overlaps_next { self.unjoined = Some(block) } else { self.emit(block) }
    }

    fn emit(&mut self, block: Block) {
        let recording = self.recording.clone().expect("blocks come after their recording is opened");
        let (language, model) = (Language::from_code(&block.language), block.vocabulary.model.clone());
        if block.has_words() && self.detected.insert((language.clone(), model.clone())) {
            self.ready.push_back(Ok(Event::Detected(recording.clone(), language, model)));
        }
        let covered = Event::Covered(recording.clone(), block.span, block.coverage);
        self.ready.extend([Ok(Event::Found(recording, block)), Ok(covered)]);
    }

    /// A thread that dies must not look like the end of the recording.
    fn crashed(&self) -> Step {
        let name = self
            .recording
            .as_ref()
            .map_or("a recording".to_owned(), |recording| recording.source.to_string());
        let message = format!("{name}: {CRASHED}");
        Step::Ended(Err(Error::new(ErrorKind::PartlyHeard, message).interrupted(true)))
    }
}

impl Iterator for Listening {
    type Item = Result<Event<Block>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let steps = match &self.steps {
                Some(steps) => steps,
                None => self.steps.insert(self.feeds.recv().ok()?.take_turn()),
            };
            let step = steps.recv().unwrap_or_else(|_| self.crashed());
            self.take(step);
        }
        self.ready.pop_front()
    }
}
