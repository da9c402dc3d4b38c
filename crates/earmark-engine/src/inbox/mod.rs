//! Takes in uploaded media, keeps it in the archive, and indexes it in turn.

mod parcel;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytesize::ByteSize;
use crossbeam_channel::{Sender, unbounded};
use earmark_archive::{Archive, Labels, Taken};
use earmark_audio::{Source, require_self_contained};
use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::CRASHED;
use crate::{Engine, Error, ErrorKind, Event, IndexOptions, Input};
use parcel::Parcel;

const MOST_WAITING: usize = 100;
/// So many uploads that have ended are remembered.
const MOST_ENDED: usize = 200;
/// In bytes. An upload looks at the disk's free space whenever it has written this much.
const LOOK_EVERY: u64 = 16 << 20;

/// How far an upload has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UploadState {
    /// It has arrived, and outlasts a restart.
    Waiting,
    /// It is being heard.
    Listening,
    /// It is in the archive.
    Added,
    /// The archive had it already.
    Known,
    /// It could not be wholly heard, for a reason that may pass. It is kept, and heard at the next start.
    Postponed,
    /// It could not be heard, and was not kept.
    Failed,
}

/// A file that was uploaded.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Upload {
    /// Its number. After a restart it has another.
    pub id: u64,
    /// The file's name.
    pub name: String,
    /// How far it has got.
    pub state: UploadState,
    /// How much of it has been heard, from 0 to 1.
    pub progress: f64,
    /// What it is in the archive.
    pub recording_id: Option<String>,
    /// Why it failed, or what else is amiss.
    pub problem: Option<String>,
}

impl Upload {
    fn is_unheard(&self) -> bool {
        matches!(self.state, UploadState::Waiting | UploadState::Listening | UploadState::Postponed)
    }
}

type Uploads = Arc<Mutex<BTreeMap<u64, Upload>>>;

/// The way into an archive for files that have no place of their own. It has a thread that indexes them.
pub struct Inbox {
    archive: Archive,
    /// In bytes.
    largest: u64,
    reserve: u64,
    uploads: Uploads,
    last_id: AtomicU64,
    queue: Sender<(u64, Parcel)>,
}

/// A file that is arriving. Unless it is [finished](Arrival::finish), it leaves nothing behind.
pub struct Arrival<'a> {
    inbox: &'a Inbox,
    parcel: Parcel,
    file: tempfile::NamedTempFile,
    size: u64,
}

impl Engine {
    /// An inbox for files of up to `largest` bytes, which leave `reserve` bytes of the disk free. It takes up
    /// those that an earlier one left unheard.
    pub fn inbox(&self, archive: &Archive, options: &IndexOptions, largest: u64, reserve: u64) -> Inbox {
        let ((queue, waiting), uploads) = (unbounded(), Uploads::default());
        let clerk = Clerk {
            engine: self.clone(),
            archive: archive.clone(),
            options: options.clone(),
            uploads: uploads.clone(),
        };
        std::thread::spawn(move || waiting.iter().for_each(|(id, parcel)| clerk.deal_with(id, parcel)));
        // Ids start from the time, so that none is given again after a restart.
        let last_id = AtomicU64::new(jiff::Timestamp::now().as_millisecond().cast_unsigned());
        let inbox = Inbox { archive: archive.clone(), largest, reserve, uploads, last_id, queue };
        Parcel::left_over(archive).into_iter().for_each(|parcel| drop(inbox.enqueue(parcel)));
        inbox
    }
}

impl Inbox {
    /// Starts to take a file called `name`, whose `size` may be known.
    pub fn receive(&self, name: &str, labels: &Labels, size: Option<u64>) -> Result<Arrival<'_>, Error> {
        labels.validate(1)?;
        if self.unheard() >= MOST_WAITING {
            let problem =
                format!("{MOST_WAITING} files are waiting to be heard; send this one when some have been");
            return Err(Error::new(ErrorKind::Busy, problem));
        }
        self.admit(size.unwrap_or(0), size.unwrap_or(0))?;
        let parcel = Parcel::new(&self.archive, name, labels)?;
        Ok(Arrival { inbox: self, file: parcel.draft()?, parcel, size: 0 })
    }

    /// The latest first.
    pub fn uploads(&self) -> Vec<Upload> {
        self.uploads.lock().values().rev().cloned().collect()
    }

    /// How many are kept, and have yet to be heard.
    pub fn unheard(&self) -> usize {
        self.uploads.lock().values().filter(|upload| upload.is_unheard()).count()
    }

    /// The size of the largest file that it takes, in bytes.
    pub fn largest(&self) -> u64 {
        self.largest
    }

    /// Refuses a file of `size` bytes, of which `more` have yet to be written, if there is no room for it.
    fn admit(&self, size: u64, more: u64) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::new(ErrorKind::TooLarge, problem));
        let [largest, reserve] = [self.largest, self.reserve].map(|size| ByteSize(size).display().si());
        match fs4::available_space(self.archive.path()) {
            _ if size > self.largest => {
                refuse(format!("an upload is at most {largest}; add this with `earmark index`"))
            }
            Ok(free) if free.saturating_sub(more) < self.reserve => refuse(format!(
                "the archive's disk would have less than {reserve} left; free some space first"
            )),
            _ => Ok(()),
        }
    }

    fn enqueue(&self, parcel: Parcel) -> Upload {
        let (id, name) = (self.last_id.fetch_add(1, Relaxed) + 1, parcel.name().to_owned());
        let upload = Upload {
            id,
            name,
            state: UploadState::Waiting,
            progress: 0.0,
            recording_id: None,
            problem: None,
        };
        let mut uploads = self.uploads.lock();
        let ended = uploads.values().rev().filter(|upload| !upload.is_unheard());
        if let Some(last_forgotten) = ended.map(|upload| upload.id).nth(MOST_ENDED) {
            uploads.retain(|&id, upload| id > last_forgotten || upload.is_unheard());
        }
        uploads.insert(id, upload.clone());
        self.queue.send((id, parcel)).expect("the clerk outlives the inbox");
        upload
    }
}

impl Arrival<'_> {
    /// Takes the next `bytes`.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let size = self.size + bytes.len() as u64;
        if size > self.inbox.largest || size / LOOK_EVERY > self.size / LOOK_EVERY {
            self.inbox.admit(size, 0)?;
        }
        self.size = size;
        self.file.write_all(bytes).map_err(parcel::unwritable)
    }

    /// Keeps the file, if it is a recording, and has it indexed.
    pub fn finish(self) -> Result<Upload, Error> {
        let Self { inbox, mut parcel, file, .. } = self;
        require_self_contained(file.path()).map_err(Error::from).map_err(|error| match error.is_fatal() {
            true => error,
            false => Error::usage(error.without_name(&Source::File(file.path().into()))),
        })?;
        parcel.fill(file)?;
        Ok(inbox.enqueue(parcel))
    }
}

struct Clerk {
    engine: Engine,
    archive: Archive,
    options: IndexOptions,
    uploads: Uploads,
}

impl Clerk {
    fn deal_with(&self, id: u64, parcel: Parcel) {
        let update = |change: &dyn Fn(&mut Upload)| self.uploads.lock().get_mut(&id).map(change);
        let show =
            |progress| update(&|upload| (upload.state, upload.progress) = (UploadState::Listening, progress));
        show(0.0);
        let crashed = |_| (None, vec![Error::new(ErrorKind::NotHeard, CRASHED).interrupted(true)]);
        let (taken, errors) =
            catch_unwind(AssertUnwindSafe(|| self.index(&parcel, |it| _ = show(it)))).unwrap_or_else(crashed);
        let mut problems: Vec<_> = errors.iter().map(|error| error.without_name(&parcel.source())).collect();
        let state = match &taken {
            _ if errors.iter().any(|error| error.is_interrupted) => UploadState::Postponed,
            None if errors.iter().any(Error::is_fatal) => UploadState::Postponed,
            None => UploadState::Failed,
            Some(taken) if taken.outcome.is_heard() => UploadState::Added,
            Some(_) => UploadState::Known,
        };
        match &taken {
            _ if state == UploadState::Postponed => {
                problems.push("the file is kept, and is heard when earmark next starts".to_owned());
            }
            Some(taken) => {
                let kept = "it keeps the station and time that it had; `earmark edit` changes them";
                problems.extend(taken.has_other_details.then(|| kept.to_owned()));
                if taken.recording.source == parcel.source() { parcel.settle() } else { parcel.discard() }
            }
            None => parcel.discard(),
        }
        update(&|upload| {
            (upload.state, upload.recording_id) =
                (state, taken.as_ref().map(|taken| taken.recording.id.clone()));
            upload.progress = f64::from(taken.is_some());
            upload.problem = Some(problems.join("; ")).filter(|problem| !problem.is_empty());
        });
    }

    /// `show` is given the share that has been heard.
    fn index(&self, parcel: &Parcel, show: impl Fn(f64)) -> (Option<Taken>, Vec<Error>) {
        let start = |labels| {
            let options = IndexOptions { labels, ..self.options.clone() };
            self.engine.index(&self.archive, Input::from_sources([parcel.source()]), &options)
        };
        let mut indexing = match parcel.labels().and_then(start) {
            Ok(indexing) => indexing,
            Err(error) => return (None, vec![error]),
        };
        let (mut taken, mut errors) = (None, Vec::new());
        while let Some(event) = indexing.next() {
            match (event, indexing.progress()) {
                (Ok(Event::Found(_, found)), _) => taken = Some(found),
                (Ok(Event::Covered(..)), (done, total @ 1..)) => show(done as f64 / total as f64),
                (event, _) => errors.extend(event.err()),
            }
        }
        (taken, errors)
    }
}
