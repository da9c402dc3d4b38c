//! Reads a file of references or hits as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// In bytes. A thousand hours of RTTM is about 600 MB.
const LARGEST_FILE: u64 = 1 << 30;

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
