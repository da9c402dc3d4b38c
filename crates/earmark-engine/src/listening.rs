//! The second half of the pipeline: puts the workers' results back in order, as blocks.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};

use crossbeam_channel::Receiver;
use earmark_audio::{Source, Span};
use earmark_lattice::{Block, Coverage, Slot, join_overlap};

use crate::reading::{self, Feed, Job, Step};
use crate::{Engine, Error, ErrorKind, Event, Input, Recording};

pub(crate) struct Listening {
    feeds: mpsc::Receiver<Feed>,
    steps: Option<Receiver<Step>>,
    recording: Option<Arc<Recording>>,
    /// A block whose end must be settled with the next block's start.
    unjoined: Option<Block>,
    ready: VecDeque<Result<Event<Block>, Error>>,
    engine: Engine,
}

impl Listening {
    /// `choose` is asked what to do with each of `sources`, which are those of `input`, in order.
    pub fn start(
        engine: &Engine,
        sources: Vec<Result<Source, Error>>,
        input: &Input,
        choose: impl FnMut(Source) -> Result<Job, Error> + Send + 'static,
    ) -> Self {
        let (feeds, engine) = (reading::start(engine, sources, input, choose), engine.clone());
        Self { feeds, steps: None, recording: None, unjoined: None, ready: VecDeque::new(), engine }
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Opened(recording) => {
                let recording = self.recording.insert(Arc::from(recording));
                self.ready.push_back(Ok(Event::Opened(recording.clone())));
            }
            Step::Heard { span, overlaps_next, slots } => match slots.recv() {
                Ok(slots) => self.add_block(span, Coverage::Heard, slots, overlaps_next),
                Err(_) => self.take(self.crashed()),
            },
            Step::Stored(block) => self.emit(block),
            Step::Unheard(span, coverage) => self.add_block(span, coverage, Vec::new(), false),
            Step::Ended(outcome) => {
                if let Some(block) = self.unjoined.take() {
                    self.emit(block);
                }
                self.ready.extend(outcome.err().map(Err));
                self.ready.extend(self.recording.take().map(Event::Closed).map(Ok));
                self.steps = None;
            }
        }
    }

    fn add_block(&mut self, span: Span, coverage: Coverage, slots: Vec<Slot>, overlaps_next: bool) {
        let vocabulary = self.engine.workers().expect("the model was loaded to hear this").vocabulary.clone();
        let mut block = Block { span, coverage, language: "en".into(), vocabulary, unix_millis: None, slots };
        if let Some(mut previous) = self.unjoined.take() {
            join_overlap(&mut previous, &mut block);
            self.emit(previous);
        }
        if overlaps_next { self.unjoined = Some(block) } else { self.emit(block) }
    }

    fn emit(&mut self, block: Block) {
        let recording = self.recording.clone().expect("blocks come after their recording is opened");
        let covered = Event::Covered(recording.clone(), block.span, block.coverage);
        self.ready.extend([Ok(Event::Found(recording, block)), Ok(covered)]);
    }

    /// A thread that dies must not look like the end of the recording.
    fn crashed(&self) -> Step {
        let name = self
            .recording
            .as_ref()
            .map_or("a recording".to_owned(), |recording| recording.source.to_string());
        let message = format!("{name}: listening stopped on a bug in earmark; please report it");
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
