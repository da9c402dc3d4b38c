//! Knowing a file by its content, without reading it again each time.

use std::cmp::Reverse;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use earmark_audio::Source;
use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::catalogue::{self, location_of, source_at};
use crate::{Archive, Archived, Error, ErrorKind};

/// Hexadecimal digits of a hash that make an id.
const ID_LENGTH: usize = 16;
const UPLOADS: &str = "uploads";

/// A source, and what it held when it was examined.
#[derive(Clone, Debug)]
pub struct Media {
    /// A file has an absolute path here; a tape has its path within the archive.
    pub(crate) source: Source,
    /// Only an ordinary file has one.
    pub(crate) content: Option<Content>,
}

#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub stamp: String,
    pub size: u64,
    pub sha256: String,
}

impl Media {
    /// The SHA-256 of a file, in hexadecimal.
    pub fn sha256(&self) -> Option<&str> {
        self.content.as_ref().map(|content| &*content.sha256)
    }

    /// The size of a file, in bytes.
    pub fn size(&self) -> Option<u64> {
        self.content.as_ref().map(|content| content.size)
    }

    /// Reads the whole of `source`, if it is an ordinary file.
    pub fn examine(source: &Source) -> Result<Self, Error> {
        Self::examine_with(source, |_, _| Ok(None))
    }

    fn examine_with(
        source: &Source,
        recall: impl FnOnce(&Source, &str) -> Result<Option<String>, Error>,
    ) -> Result<Self, Error> {
        let Source::File(path) = source else { return Ok(Self { source: source.clone(), content: None }) };
        let unreadable = |error| Error::new(ErrorKind::Media, format!("{source}: cannot be opened: {error}"));
        let (metadata, source) = (path.metadata().map_err(unreadable)?, Source::File(located(path)));
        if !metadata.is_file() {
            return Ok(Self { source: Source::Stdin, content: None });
        }
        let stamp = stamp_of(&metadata);
        let sha256 = match recall(&source, &stamp)? {
            Some(sha256) => sha256,
            None => File::open(path).and_then(sha256_of).map_err(unreadable)?,
        };
        Ok(Self { source, content: Some(Content { stamp, size: metadata.len(), sha256 }) })
    }

    /// The id of its audio track `track`. A pipe has none until it has been heard.
    pub fn id(&self, track: usize) -> Option<String> {
        match (&self.content, &self.source) {
            (Some(content), _) => Some(id_from(&content.sha256, track)),
            (None, Source::Url(_) | Source::File(_)) => {
                Some(id_from(&sha256_of(&location_of(&self.source)[..]).ok()?, track))
            }
            _ => None,
        }
    }

    /// Whether the file has been written to since it was examined. Moving it does not count.
    pub(crate) fn has_changed(&self) -> bool {
        let (Source::File(path), Some(content)) = (&self.source, &self.content) else { return false };
        path.metadata().is_ok_and(|now| stamp_of(&now) != content.stamp)
            && File::open(path).and_then(sha256_of).is_ok_and(|sha256| sha256 != content.sha256)
    }
}

pub(crate) fn id_from(sha256: &str, track: usize) -> String {
    let start = &sha256[..ID_LENGTH];
    if track == 1 { start.to_owned() } else { format!("{start}-{track}") }
}

pub(crate) fn sha256_of(mut input: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    loop {
        match input.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

/// `path` as the catalogue has it: absolute, through no link but a last one, which may hold the
/// station and time in its name. It need not exist.
pub(crate) fn located(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => folder.canonicalize().unwrap_or_else(|_| located(folder)).join(name),
        _ => path.canonicalize().unwrap_or(path),
    }
}

/// Differs whenever the file may have. A program can set the time of writing back, but on Unix
/// not that of the last change.
pub(crate) fn stamp_of(file: &Metadata) -> String {
    #[cfg(unix)]
    let time = {
        use std::os::unix::fs::MetadataExt;
        format!("{}.{} {}.{}", file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let time = format!("{:?}", file.modified().ok());
    format!("{} {time}", file.len())
}

/// The SHA-256 that `source` had when it last had `stamp`.
fn recalled(connection: &Connection, source: &Source, stamp: &str) -> rusqlite::Result<Option<String>> {
    let mut select = connection.prepare_cached("SELECT sha256 FROM files WHERE path = ? AND stamp = ?")?;
    select.query_row((location_of(source), stamp), |row| row.get(0)).optional()
}

impl Archive {
    /// As [`Media::examine`], but a file that has not changed since it was indexed, or lately examined, is not read.
    pub fn examine(&self, source: &Source) -> Result<Media, Error> {
        if self.tape_at(source).is_some() {
            let problem = "`earmark watch` recorded it into this archive, and it is not indexed twice";
            return Err(Error::new(ErrorKind::Media, format!("{source}: {problem}")));
        }
        let media = Media::examine_with(source, |source, stamp| {
            match self.0.hashes.get(&(location_of(source), stamp.to_owned())) {
                None => self.read(|connection| recalled(connection, source, stamp)),
                known => Ok(known),
            }
        })?;
        if let Some(Content { stamp, sha256, .. }) = media.content.clone() {
            self.0.hashes.insert((location_of(&media.source), stamp), sha256);
        }
        Ok(media)
    }

    /// Whether `source` is a file that has not changed since it was indexed. It is not read.
    pub fn has_seen(&self, source: &Source) -> Result<bool, Error> {
        let Source::File(path) = source else { return Ok(false) };
        let Ok(file) = path.metadata() else { return Ok(false) };
        Ok(self
            .read(|connection| recalled(connection, &Source::File(located(path)), &stamp_of(&file)))?
            .is_some())
    }

    /// The recording that `source` is, if it need not be heard again: a file with the same content,
    /// the path of one that has gone, or an id. What a URL holds may have changed, so it is never one.
    pub fn recall(&self, source: &Source, track: Option<usize>) -> Result<Option<Archived>, Error> {
        let Source::File(path) = source else { return Ok(None) };
        if let Some(tape) = self.tape_at(source) {
            return Ok(Some(tape));
        }
        let Ok(file) = path.metadata() else {
            let (condition, location) =
                ("location = ? AND NOT is_superseded", location_of(&Source::File(located(path))));
            let mut found = self.read(|connection| catalogue::select(connection, condition, [location]))?;
            found.extend(self.with_id(&path.to_string_lossy())?);
            found.retain(|recording| track.is_none_or(|track| track == recording.track));
            // Of those that the path has held, the latest; and of its tracks, the first.
            return Ok(found
                .into_iter()
                .max_by_key(|recording| (Reverse(recording.track), recording.number)));
        };
        let has_size = "SELECT EXISTS (SELECT * FROM recordings WHERE size = ?)";
        if !self
            .read(|connection| connection.query_row(has_size, [file.len().cast_signed()], |row| row.get(0)))?
        {
            return Ok(None);
        }
        let id = self.examine(source)?.id(track.unwrap_or(1));
        id.map_or(Ok(None), |id| self.recording(&id))
    }

    /// Where the media of `recording` is now: where it was last seen, or in a copy that was indexed.
    pub fn media(&self, recording: &Archived) -> Result<Source, Error> {
        let refuse =
            |problem: &str| Err(Error::new(ErrorKind::Media, format!("{}: {problem}", recording.source)));
        let sha256 = match (&recording.sha256, &recording.source) {
            (Some(sha256), _) => sha256,
            (None, Source::Url(_)) => return Ok(recording.source.clone()),
            (None, Source::File(path)) if path.is_file() => return Ok(recording.source.clone()),
            (None, Source::File(_)) => {
                return refuse("its audio has been deleted, or there was no room to keep it");
            }
            _ => return refuse("it was indexed from a pipe, so its media was not kept"),
        };
        let places = [Some(recording.source.clone()), self.as_upload(&recording.source)];
        if let Some(source) = places.into_iter().flatten().find(|source| self.holds(source, sha256)) {
            return Ok(source);
        }
        match self.copy_of(recording)? {
            Some(source) => Ok(source),
            None if recording.source.is_regular_file() => refuse(
                "the file has changed since it was heard; index it again, or index a copy of the earlier one",
            ),
            None => refuse("the media has gone; if it was moved, index it in its new place"),
        }
    }

    /// As [`Archive::media`], but never a URL, which could hold anything by now.
    pub fn media_file(&self, recording: &Archived) -> Result<Source, Error> {
        let problem =
            "it was indexed from an address, so its media is not here; save it as a file and index that";
        match self.media(recording)? {
            file @ Source::File(_) => Ok(file),
            url => Err(Error::new(ErrorKind::Media, format!("{url}: {problem}"))),
        }
    }

    /// Where uploaded media is kept, each file in a folder of its own.
    pub fn uploads_folder(&self) -> PathBuf {
        self.path().join(UPLOADS)
    }

    /// Where `source` would be now if it was uploaded, though the archive has since been moved.
    pub fn as_upload(&self, source: &Source) -> Option<Source> {
        let Source::File(path) = source else { return None };
        let folder = path.ancestors().nth(2).filter(|folder| folder.ends_with(UPLOADS))?;
        Some(Source::File(self.uploads_folder().join(path.strip_prefix(folder).ok()?)))
    }

    /// As [`Archive::media`], but `named` itself if that holds `recording`.
    pub fn media_named(&self, named: &Source, recording: &Archived) -> Result<Source, Error> {
        let is_here = recording.sha256.as_ref().is_some_and(|sha256| self.holds(named, sha256));
        if is_here { Ok(named.clone()) } else { self.media(recording) }
    }

    pub(crate) fn holds(&self, source: &Source, sha256: &str) -> bool {
        self.examine(source).is_ok_and(|media| media.sha256() == Some(sha256))
    }

    /// Another file that was indexed as `recording`, and still holds it.
    pub(crate) fn copy_of(&self, recording: &Archived) -> Result<Option<Source>, Error> {
        let Some(sha256) = &recording.sha256 else { return Ok(None) };
        let files: Vec<Source> = self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT path FROM files WHERE sha256 = ?")?;
            select.query_map([sha256], |row| Ok(source_at(row.get_ref(0)?.as_blob()?)))?.collect()
        })?;
        Ok(files.into_iter().find(|file| *file != recording.source && self.holds(file, sha256)))
    }
}
