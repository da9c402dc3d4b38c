use std::fmt;
use std::path::Path;

/// A file that cannot be used. The message names it, the place in it, and the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(subject: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self(format!("{subject}: {problem}"))
    }

    /// For `error` in reading the file at `path`.
    pub fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::InvalidData => Self::not_text(path),
            _ => Self::new(path.display(), format!("cannot be read: {error}")),
        }
    }

    pub(crate) fn not_text(path: &Path) -> Self {
        Self::new(path.display(), "this is not UTF-8 text; save the file as UTF-8")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
