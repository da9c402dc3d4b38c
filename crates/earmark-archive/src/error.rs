use std::path::Path;
use std::{fmt, io};

/// What went wrong. The message names the archive, file or value at fault, and the fix.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The coarse cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no archive in that folder.
    Missing,
    /// A later earmark wrote it.
    Newer,
    /// Its catalogue is damaged or lost.
    Damaged,
    /// The archive cannot be read or written: the disk is full, say.
    Storage,
    /// One recording's lattice cannot be read. The others can.
    Lattice,
    /// One recording's media has gone, has changed, or cannot be read.
    Media,
    /// A value that was given cannot be used.
    Usage,
    /// No recording has that id.
    Unknown,
    /// A search was told to stop before it had ended.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn no_recording(id: &str) -> Self {
        Self::new(ErrorKind::Unknown, format!("no recording has the id {id:?}; it may have been removed"))
    }

    pub(crate) fn storage(root: &Path, error: io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let fix = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => "free some space and run the command again",
            _ => "check the folder's permissions, and that its disk has space",
        };
        let root = root.display();
        Self::new(
            ErrorKind::Storage,
            format!("cannot use the archive at {root}: {error}; nothing finished is lost, so {fix}"),
        )
    }

    pub(crate) fn damaged_catalogue(root: &Path, cause: impl fmt::Display) -> Self {
        let fix = "restore a backup, or run `earmark check` to rebuild it from the lattices";
        Self::new(
            ErrorKind::Damaged,
            format!("the catalogue of the archive at {} is damaged ({cause}); {fix}", root.display()),
        )
    }

    pub(crate) fn catalogue(root: &Path, error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, DiskFull, NotADatabase, Unknown};
        match error.sqlite_error_code() {
            // With no code, a value has the wrong type. An unknown one is a missing table or column.
            None | Some(DatabaseCorrupt | NotADatabase | Unknown) => Self::damaged_catalogue(root, error),
            Some(DiskFull) => Self::storage(root, io::Error::new(io::ErrorKind::StorageFull, error)),
            Some(_) => Self::storage(root, io::Error::other(error)),
        }
    }

    /// The coarse cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<earmark_spot::Error> for Error {
    fn from(error: earmark_spot::Error) -> Self {
        Self::usage(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A failure inside the crate, before it is given the archive's name.
pub(crate) enum Fault {
    Io(io::Error),
    Sql(rusqlite::Error),
    Worded(Error),
}

impl Fault {
    pub fn at(self, root: &Path) -> Error {
        match self {
            Self::Io(error) => Error::storage(root, error),
            Self::Sql(error) => Error::catalogue(root, error),
            Self::Worded(error) => error,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Worded(error)
    }
}
