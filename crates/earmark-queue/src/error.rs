use std::{fmt, io};

/// What the NATS client reported.
pub(crate) type Cause = async_nats::Error;

/// Why a step was not done.
#[derive(Debug)]
pub enum Error {
    /// [`Queue::close`](crate::Queue::close) was called.
    Closed,
    /// A file on this machine could not be read or written.
    File(io::Error),
    /// The server cannot be reached at the start, or keeps refusing. This names the cause and the fix.
    Server(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed => f.write_str("the queue was closed"),
            Self::File(error) => error.fmt(f),
            Self::Server(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
