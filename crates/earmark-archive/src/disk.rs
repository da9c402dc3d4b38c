//! Files that appear whole or not at all, and the locks by which processes share an archive.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

const PARTIAL: &str = "earmark-partial";

/// Locks are the operating system's, so a process that dies leaves none behind.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    /// Shared by those who read lattices. Unwanted ones are deleted only when nobody does.
    Reading,
    /// Shared by those who have a [`Partial`]. Abandoned ones are deleted only when nobody does.
    Writing,
    /// Held by whoever is changing the index.
    Indexing,
    /// Held by the one `watch` that records. Only that makes its file.
    Watching,
}

impl Lock {
    pub const ALL: [Self; 3] = [Self::Reading, Self::Writing, Self::Indexing];

    pub fn open(self, root: &Path) -> io::Result<File> {
        let path =
            root.join(["reading.lock", "writing.lock", "indexing.lock", "watching.lock"][self as usize]);
        File::options().read(true).append(true).create(true).open(&path).or_else(|_| File::open(&path))
    }

    pub fn share(self, root: &Path) -> io::Result<File> {
        let file = self.open(root)?;
        file.lock_shared().map(|()| file)
    }

    pub fn hold(self, root: &Path) -> io::Result<File> {
        let file = self.open(root)?;
        file.lock().map(|()| file)
    }

    /// The lock, if nobody else has it.
    pub fn try_hold(self, root: &Path) -> Option<File> {
        self.open(root).ok().filter(|file| file.try_lock().is_ok())
    }
}

/// A file that is being written. Dropping it deletes it.
pub(crate) struct Partial {
    file: BufWriter<NamedTempFile>,
    _writing: File,
}

impl Partial {
    pub fn new(root: &Path) -> io::Result<Self> {
        let writing = Lock::Writing.share(root)?;
        // Made as any other file is, so that those who share the folder can read it.
        let make = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().suffix(&format!(".{PARTIAL}")).make_in(root, make)?;
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), _writing: writing })
    }

    /// What has been written so far.
    pub fn reopen(&mut self) -> io::Result<File> {
        self.file.flush()?;
        self.file.get_ref().reopen()
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        self.file.get_ref().as_file().sync_all()
    }

    /// Gives the file its name, in a way that outlasts a power cut.
    pub fn keep(mut self, path: &Path) -> io::Result<()> {
        self.sync()?;
        let folder = path.parent().expect("an archive's files are in it");
        fs::create_dir_all(folder)?;
        self.file.into_inner()?.persist(path)?;
        sync_folder(folder)
    }
}

impl Write for Partial {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Deletes what writers that were killed left behind.
pub(crate) fn sweep_partials(root: &Path) -> io::Result<()> {
    if let Some(_alone) = Lock::Writing.try_hold(root) {
        for entry in fs::read_dir(root)? {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == PARTIAL) {
                delete(&path)?;
            }
        }
    }
    Ok(())
}

/// Deletes a file, unless it has already gone.
pub(crate) fn delete(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The files of one kind, each named by a number. Nothing else in their folder is ever touched.
#[derive(Clone, Copy)]
pub(crate) struct Shelf {
    folder: &'static str,
    ending: &'static str,
}

impl Shelf {
    pub const LATTICES: Self = Self { folder: "lattices", ending: "lattice" };
    pub const VOCABULARIES: Self = Self { folder: "lattices", ending: "vocabulary" };
    pub const SOUNDS: Self = Self { folder: "lattices", ending: "sound" };
    pub const WAVEFORMS: Self = Self { folder: "lattices", ending: "waveform" };
    /// Those whose files come and go together, under a lattice's name.
    pub const OF_A_LATTICE: [Self; 3] = [Self::WAVEFORMS, Self::SOUNDS, Self::LATTICES];
    pub const INDEX: Self = Self { folder: "index", ending: "words" };

    pub fn path(self, root: &Path, name: u64) -> PathBuf {
        root.join(self.folder).join(format!("{name:016x}.{}", self.ending))
    }

    pub fn holds(self, root: &Path, path: &Path) -> bool {
        path.starts_with(root) && path.extension().is_some_and(|ending| ending == self.ending)
    }

    /// In rising order.
    pub fn names(self, root: &Path) -> io::Result<Vec<u64>> {
        let entries = match fs::read_dir(root.join(self.folder)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let file_name = entry?.file_name();
            let parts = file_name.to_str().and_then(|name| name.split_once('.'));
            let stem = parts.filter(|&(stem, ending)| ending == self.ending && stem.len() == 16);
            names.extend(stem.and_then(|(stem, _)| u64::from_str_radix(stem, 16).ok()));
        }
        names.sort_unstable();
        Ok(names)
    }
}

/// `value` with a checksum and its `format` in front.
pub(crate) fn seal(format: u8, value: &impl Serialize) -> Vec<u8> {
    let mut body = vec![format];
    postcard::to_extend(value, &mut body).expect("it is plain data");
    [&crc32fast::hash(&body).to_le_bytes()[..], &body].concat()
}

/// What [`seal`] was given; or else why not.
pub(crate) fn unseal<T: DeserializeOwned>(format: u8, bytes: &[u8]) -> Result<T, &'static str> {
    match bytes
        .split_first_chunk()
        .filter(|(checksum, body)| crc32fast::hash(body) == u32::from_le_bytes(**checksum))
    {
        Some((_, [its, ..])) if *its > format => Err("from a newer earmark"),
        Some((_, [_, body @ ..])) => postcard::from_bytes(body).map_err(|_| "damaged"),
        _ => Err("damaged"),
    }
}

/// A name that no other file has, whichever process or machine made it.
pub(crate) fn fresh_name() -> u64 {
    use std::hash::BuildHasher;
    std::hash::RandomState::new().hash_one(())
}
