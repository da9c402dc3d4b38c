//! The side that listens.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use earmark_audio::{Source, require_self_contained};
use earmark_queue::{self as queue, Claim, Queue};
use earmark_topics::{Classifier, Speech, SpeechReader};
use parking_lot::Mutex;

use super::notices::{JOBS, Profile, WORKERS, WorkerNotice, to_json};
use super::task::{Answer, Settings, Task};
use super::{Address, Hearing, machine_name};
use crate::{Engine, Error, ErrorKind, Event, Input};

/// A file is set aside after it has been given to workers this many times.
const MOST_TRIES: i64 = 5;
/// What a worker heard in part is kept after this many, since the cause is most often a model that they all lack.
const MOST_PARTIAL_TRIES: i64 = 2;
/// After a failure a worker rests, twice as long each time, so that a broken one does not use up every file's tries.
/// It rests far longer when it knows that the fault is its own.
const FIRST_REST: Duration = Duration::from_millis(500);
const UNFIT_REST: Duration = Duration::from_secs(60);
const LONGEST_REST: Duration = Duration::from_secs(900);
/// A job that has said nothing for this long has ended.
const SILENCE: Duration = Duration::from_secs(3);

/// Hears files for [`Fleet`](super::Fleet)s, one at a time. It keeps nothing, and logs to `tracing`.
pub struct Worker {
    queue: Queue,
    /// For the settings of the latest task.
    engine: Engine,
    /// That of the latest task that had one, with its name.
    classifier: Option<(String, Classifier)>,
    notice: Arc<Mutex<WorkerNotice>>,
}

/// The jobs that have been heard of.
#[derive(Default)]
struct Jobs {
    /// When one last spoke that this worker can do.
    fitting: Option<Instant>,
    /// Likewise one that it cannot do, and why not.
    other: Option<(Instant, String)>,
}

impl Jobs {
    /// Why every running job refuses this worker, if there is one and they do.
    fn refusal(&self) -> Option<String> {
        let is_running = |spoke: &Instant| spoke.elapsed() < SILENCE;
        let (_, why) = self
            .other
            .as_ref()
            .filter(|(spoke, _)| is_running(spoke) && !self.fitting.as_ref().is_some_and(is_running))?;
        Some(format!("the job at the queue refuses this worker: {why}"))
    }
}

impl Worker {
    /// Connects to the queue. Each job decides the language, and whether to hear music and denoise; the rest is from `engine`.
    pub fn connect(address: &Address, engine: &Engine) -> Result<Self, Error> {
        let name = format!("{}:{}", machine_name(), std::process::id());
        let queue = Queue::connect(address, &format!("earmark worker {name}"), |is_back| match is_back {
            true => tracing::info!("the queue is back"),
            false => tracing::warn!("the connection to the queue is lost; waiting for it"),
        })?;
        let notice = WorkerNotice {
            name,
            profile: Profile::of(engine.options()),
            in_hand: None,
            share: 0.0,
            effort: [0.0; 2],
            fault: None,
        };
        Ok(Self { queue, engine: engine.clone(), classifier: None, notice: Arc::new(Mutex::new(notice)) })
    }

    /// What ends [`Worker::run`], from any thread. The file in hand goes back to the queue.
    pub fn stopper(&self) -> impl Fn() + Send + Sync + use<> {
        let queue = self.queue.clone();
        move || {
            tracing::info!("stopping; any file in hand goes back to the queue");
            queue.close();
        }
    }

    /// Works until it is stopped. It fails if its models cannot be loaded, or if it is refused before it has had any work.
    pub fn run(self) -> Result<(), Error> {
        self.engine.load_first()?;
        self.serve(Self::hear)
    }

    /// As [`Worker::run`], with `recall` in place of listening. It is for benchmarks of all the rest.
    #[doc(hidden)]
    pub fn run_with(self, recall: impl Fn(&Path) -> Hearing) -> Result<(), Error> {
        self.serve(|_, _, _, media| Ok(Answer::Heard(Box::new(recall(media)))))
    }

    fn serve(
        mut self,
        hear: impl Fn(&mut Self, &Claim, &Task, &Path) -> Result<Answer, Error>,
    ) -> Result<(), Error> {
        let (jobs, notice) = (Arc::new(Mutex::new(Jobs::default())), self.notice.clone());
        let (heard_of, WorkerNotice { name, profile, .. }) = (jobs.clone(), notice.lock().clone());
        let kind = profile.kind();
        self.queue.listen(JOBS, move |notice| {
            match serde_json::from_slice(notice).map(|job| profile.unfitness(&job)) {
                Ok(None) => heard_of.lock().fitting = Some(Instant::now()),
                Ok(Some(why)) => heard_of.lock().other = Some((Instant::now(), why)),
                Err(_) => {}
            }
        });
        self.queue.announce(WORKERS, move || to_json(&*notice.lock()));
        tracing::info!(name, queue = self.queue.name(), "waiting for work");

        let (mut rest, mut has_worked, mut refusal) = (FIRST_REST, false, None);
        while !self.queue.is_closed() {
            // A server that refuses now may not in a moment.
            let claimed = self.queue.claim(&kind).map_err(|error| Error::new(ErrorKind::Busy, error));
            match claimed.and_then(|claim| claim.map(|claim| self.deal_with(claim, &hear)).transpose()) {
                Ok(Some(was_heard)) => (rest, has_worked) = (if was_heard { FIRST_REST } else { rest }, true),
                Ok(None) => match std::mem::replace(&mut refusal, jobs.lock().refusal()) {
                    // It waits one more turn, so that the job has heard of it. One job's slip must not end a working fleet.
                    Some(why) if !has_worked && refusal.is_some() => {
                        return Err(Error::new(ErrorKind::Setup, why));
                    }
                    None => refusal.iter().for_each(|why| tracing::warn!("{why}")),
                    Some(_) => {}
                },
                Err(_) if self.queue.is_closed() => {}
                Err(error) => {
                    let is_unfit = error.is_fatal();
                    rest = if is_unfit { rest.max(UNFIT_REST) } else { rest };
                    tracing::warn!(rest = rest.as_secs(), "{error}");
                    self.notice.lock().fault = is_unfit.then(|| error.to_string());
                    let _ = self.queue.rest(rest);
                    self.notice.lock().fault = None;
                    // It remembers that a model could not be loaded.
                    (rest, self.engine) = (LONGEST_REST.min(2 * rest), Engine::new(self.engine.options()));
                }
            }
        }
        Ok(())
    }

    /// Returns whether anything was heard. After an error, the task is back on the queue; a fatal one is this worker's own fault.
    fn deal_with(
        &mut self,
        claim: Claim,
        hear: impl Fn(&mut Self, &Claim, &Task, &Path) -> Result<Answer, Error>,
    ) -> Result<bool, Error> {
        let (began, tries) = (Instant::now(), claim.tries());
        let busy = |error| Error::new(ErrorKind::Busy, error);
        let task = serde_json::from_slice::<Task>(claim.instructions()).ok();
        let (Some(task), true) = (task, claim.is_wanted().map_err(busy)?) else {
            return claim.finish(None).map(|()| false).map_err(busy);
        };
        let set_aside = |problem: &str| {
            Answer::Failed(Error::new(
                ErrorKind::NotHeard,
                format!("it was set aside after {MOST_TRIES} tries: {problem}"),
            ))
        };
        let mut answer = match tries > MOST_TRIES {
            true => set_aside("each worker stopped or failed while it had this file; see their logs"),
            false => self.fetch_and_hear(&claim, &task, hear)?,
        };
        let was_heard = matches!(answer, Answer::Heard(_));
        match answer.fault().filter(|fault| fault.is_interrupted) {
            Some(fault) if tries < if was_heard { MOST_PARTIAL_TRIES } else { MOST_TRIES } => {
                return Err(Error::new(
                    ErrorKind::NotHeard,
                    format!("{:?} goes back to the queue: {fault}", task.file),
                ));
            }
            Some(fault) if !was_heard => answer = set_aside(&fault.to_string()),
            _ => {}
        }
        claim.finish(Some(&postcard::to_vec(&answer).expect("an answer is plain data"))).map_err(busy)?;
        let (seconds, problem) = (began.elapsed().as_secs(), answer.fault().map(Error::to_string));
        tracing::info!(file = task.file, seconds, problem, "done");
        Ok(was_heard)
    }

    fn fetch_and_hear(
        &mut self,
        claim: &Claim,
        task: &Task,
        hear: impl Fn(&mut Self, &Claim, &Task, &Path) -> Result<Answer, Error>,
    ) -> Result<Answer, Error> {
        let no_room = |error| {
            Error::new(
                ErrorKind::Setup,
                format!("a worker cannot write a temporary file: {error}; set TMPDIR to a folder with room"),
            )
        };
        let folder = tempfile::Builder::new().prefix("earmark-worker-").tempdir().map_err(no_room)?;
        let media = folder.path().join(task.draft_name());
        tracing::info!(file = task.file, tries = claim.tries(), "hearing");
        self.notice.lock().in_hand = Some((claim.job().to_owned(), task.file.clone()));
        let outcome = match claim.fetch(&media) {
            Ok(true) => hear(self, claim, task, &media),
            // Another worker has finished it, so no answer is stored.
            Ok(false) => Ok(Answer::Declined),
            Err(queue::Error::File(error)) => Err(no_room(error)),
            Err(error) => Ok(Answer::Failed(Error::new(ErrorKind::NotHeard, error).interrupted(true))),
        };
        let notice = &mut *self.notice.lock();
        (notice.in_hand, notice.share) = (None, 0.0);
        outcome
    }

    /// An `Err` is this worker's fault, and not the file's.
    fn hear(&mut self, claim: &Claim, task: &Task, media: &Path) -> Result<Answer, Error> {
        if Settings::of(self.engine.options()) != task.settings {
            self.engine = Engine::new(&task.settings.applied_to(self.engine.options()));
        }
        self.engine.load_first()?;
        match require_self_contained(media).map_err(Error::from) {
            Err(error) if error.is_interrupted => {
                return Ok(Answer::Failed(error.unnamed(&Source::File(media.to_owned()))));
            }
            Err(error) if !error.is_fatal() => return Ok(Answer::Declined),
            outcome => outcome?,
        }
        let (classifier, source) = (self.classifier(claim, task)?, Source::File(media.to_owned()));
        let (mut speech, mut recording, mut fault) = (classifier.as_ref().map(SpeechReader::new), None, None);
        let (events, mut since) =
            (self.engine.listen(Input::from_sources([source.clone()]).track(task.track)), Instant::now());
        let blocks = events.take_while(|_| !self.queue.is_closed()).filter_map(|event| {
            match event {
                Ok(Event::Opened(opened)) => recording = Some(opened),
                Ok(Event::Found(recording, block)) => {
                    let (notice, spent) =
                        (&mut *self.notice.lock(), std::mem::replace(&mut since, Instant::now()).elapsed());
                    notice.effort = [
                        notice.effort[0] + block.span.length().seconds(),
                        notice.effort[1] + spent.as_secs_f64(),
                    ];
                    notice.share = recording.share_before(block.span.end);
                    speech.iter_mut().for_each(|speech| speech.push(&block));
                    return Some(block);
                }
                Ok(_) => {}
                Err(error) => fault = Some(error.unnamed(&source)),
            }
            None
        });
        let mut hearing = Hearing::of(blocks);
        let recording = match (recording, fault) {
            _ if self.queue.is_closed() => return Err(queue::Error::Closed.into()),
            (_, Some(fault)) if fault.is_fatal() => return Err(fault),
            (None, fault) => return Ok(Answer::Failed(fault.expect("a source is opened, or fails"))),
            (Some(recording), fault) => {
                hearing.fault = fault;
                recording
            }
        };
        (hearing.info, hearing.survey) =
            (recording.info.clone(), std::mem::take(&mut *recording.survey.lock()));
        // Without them, the indexing side tries for itself, and tells the user why it cannot.
        if let Some((speech, classifier)) = speech.zip(classifier) {
            match self.engine.finish(speech, &classifier, &source, true, Speech::stories) {
                Ok((stories, unjudged)) => hearing.stories = unjudged.is_none().then_some(stories),
                Err(error) => tracing::warn!("{error}"),
            }
        }
        Ok(Answer::Heard(Box::new(hearing)))
    }

    fn classifier(&mut self, claim: &Claim, task: &Task) -> Result<Option<Classifier>, Error> {
        let Some(name) = &task.classifier else { return Ok(None) };
        if self.classifier.as_ref().is_none_or(|(known, _)| known != name) {
            let Some(bytes) = claim.shared(name)? else { return Ok(None) };
            self.classifier = Some((name.clone(), Classifier::from_bytes(&bytes)?));
        }
        Ok(self.classifier.as_ref().map(|(_, classifier)| classifier.clone()))
    }
}
