use std::fmt;

use earmark_audio::Source;
use serde::{Deserialize, Serialize};

/// What is said when a thread has died.
pub(crate) const CRASHED: &str = "listening stopped on a bug in earmark; please report it";

/// What went wrong. The message names the file, term or model at fault, and the fix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// Whether a recording was cut short for a reason that may pass.
    pub(crate) is_interrupted: bool,
}

/// The coarse cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing can be heard until this is fixed: ffmpeg, the model or an option is missing or unusable.
    Setup,
    /// A recording was not heard at all: it cannot be read, or has no audio.
    NotHeard,
    /// A recording is truncated or damaged. Whatever could be read was heard.
    PartlyHeard,
    /// The archive cannot be read or written, so nothing more can be done with it.
    Archive,
    /// A recording was indexed, but its name gave no station or time.
    Unlabelled,
    /// One clip, or one recording's clips, could not be cut.
    NotCut,
    /// A recording was heard, but some or all of it got no topics or stories.
    NoTopics,
    /// A value that was given cannot be used.
    Usage,
    /// Nothing has that name or id.
    Unknown,
    /// What was to be changed has been changed meanwhile, or its name is taken.
    Conflict,
    /// A file is larger than the limit, or than the disk has room for.
    TooLarge,
    /// Too much is waiting already. It may be tried again later.
    Busy,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), is_interrupted: false }
    }

    pub(crate) fn usage(message: impl ToString) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn interrupted(self, is_interrupted: bool) -> Self {
        Self { is_interrupted, ..self }
    }

    /// The message without the name of `source`, to be kept with a file that may be moved.
    pub(crate) fn without_name(&self, source: &Source) -> String {
        self.message.replacen(&format!("{source}: "), "", 1)
    }

    pub(crate) fn unnamed(self, source: &Source) -> Self {
        Self { message: self.without_name(source), ..self }
    }

    pub(crate) fn named(self, source: &Source) -> Self {
        Self { message: format!("{source}: {}", self.message), ..self }
    }

    pub(crate) fn damaged_result(source: &Source) -> Self {
        Self::new(ErrorKind::NotHeard, "what its worker sent back is damaged; index it again")
            .named(source)
            .interrupted(true)
    }

    /// Whether nothing more can be done. Other errors concern one recording.
    pub fn is_fatal(&self) -> bool {
        matches!(self.kind, ErrorKind::Setup | ErrorKind::Archive | ErrorKind::Usage)
    }

    /// The coarse cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<earmark_models::Error> for Error {
    fn from(error: earmark_models::Error) -> Self {
        Self::new(ErrorKind::Setup, error)
    }
}

impl From<earmark_topics::Error> for Error {
    fn from(error: earmark_topics::Error) -> Self {
        Self::new(ErrorKind::Setup, error)
    }
}

impl From<earmark_spot::Error> for Error {
    fn from(error: earmark_spot::Error) -> Self {
        Self::new(ErrorKind::Usage, error)
    }
}

impl From<earmark_audio::Error> for Error {
    fn from(error: earmark_audio::Error) -> Self {
        let is_setup = error.kind() == earmark_audio::ErrorKind::NoFfmpeg;
        let may_pass = error.kind() == earmark_audio::ErrorKind::Interrupted;
        Self::new(if is_setup { ErrorKind::Setup } else { ErrorKind::NotHeard }, error).interrupted(may_pass)
    }
}

impl From<earmark_archive::Error> for Error {
    fn from(error: earmark_archive::Error) -> Self {
        use earmark_archive::ErrorKind::{Lattice, Media, Unknown, Usage};
        let kind = match error.kind() {
            Lattice | Media => ErrorKind::NotHeard,
            Usage => ErrorKind::Usage,
            Unknown => ErrorKind::Unknown,
            _ => ErrorKind::Archive,
        };
        Self::new(kind, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
