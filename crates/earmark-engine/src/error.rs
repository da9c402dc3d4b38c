use std::fmt;

/// What went wrong. The message names the file, term or model at fault, and the fix.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The coarse cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing can be heard until this is fixed: ffmpeg or the model is missing or unusable.
    Setup,
    /// A recording was not heard at all: it cannot be read, or has no audio.
    NotHeard,
    /// A recording is truncated or damaged. Whatever could be read was heard.
    PartlyHeard,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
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

impl From<earmark_audio::Error> for Error {
    fn from(error: earmark_audio::Error) -> Self {
        let is_setup = error.kind() == earmark_audio::ErrorKind::NoFfmpeg;
        Self::new(if is_setup { ErrorKind::Setup } else { ErrorKind::NotHeard }, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
