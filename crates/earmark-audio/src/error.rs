use std::fmt;

/// Why a source could not be heard, in whole or in part. The message names the source.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The coarse cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The ffmpeg program could not be started, so no source can be read.
    NoFfmpeg,
    /// The source could not be opened, or is not audio or video.
    Unreadable,
    /// The source holds no audio, or not the track that was asked for.
    NoAudio,
    /// The source ended early. What came before was read.
    Truncated,
    /// Decoding stopped for a reason that may pass: ffmpeg was killed, or a read failed.
    Interrupted,
    /// Parts of the source could not be decoded. The rest was read.
    Damaged,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, subject: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self { kind, message: format!("{subject}: {problem}") }
    }

    /// The coarse cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
