use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// In bytes. A thousand hours of RTTM is about 600 MB.
const LARGEST_FILE: u64 = 1 << 30;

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

/// A file in UTF-8, or in UTF-16 with a byte order mark, with its lines ended by `\n`. `-` is standard input.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let too_large = || Err(Error::new(path.display(), "this is over the limit of 1 GB; split it"));
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
        return too_large();
    }
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => std::io::stdin().take(LARGEST_FILE + 1).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|error| Error::unreadable(path, &error))? as u64 > LARGEST_FILE {
        return too_large();
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => {
            Ok(text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n"))
        }
        _ => Err(Error::not_text(path)),
    }
}
