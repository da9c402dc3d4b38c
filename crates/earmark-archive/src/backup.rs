//! A consistent copy of an archive that is in use.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::catalogue;
use crate::disk::{self, Lock, Shelf};
use crate::error::Fault;
use crate::{Archive, Error, Report};

impl Archive {
    /// Copies the archive as it is at this moment to the new or empty folder `destination`, and
    /// verifies the copy. It appears there whole or not at all. Media is not copied.
    pub fn backup(&self, destination: impl AsRef<Path>) -> Result<Report, Error> {
        let destination = destination.as_ref();
        if destination.exists()
            && !fs::read_dir(destination).is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(Error::usage(format!(
                "{} is in the way; name a new or empty folder",
                destination.display()
            )));
        }
        self.copy_to(destination).map_err(|fault| fault.at(destination))
    }

    fn copy_to(&self, destination: &Path) -> Result<Report, Fault> {
        fs::create_dir_all(destination)?;
        let draft = tempfile::Builder::new()
            .prefix("unfinished-backup-")
            .tempdir_in(std::path::absolute(destination)?)?;
        // From before the catalogue is copied, so that every lattice that the copy lists stays.
        let reading = Lock::Reading.share(self.path());
        let copied = draft.path().join(catalogue::FILE);
        let into = copied.to_str().ok_or_else(|| Error::usage("a backup's path must be UTF-8"))?;
        self.read(|connection| Ok(connection.execute("VACUUM INTO ?", [into])))??;
        File::open(&copied)?.sync_all()?;

        let copy = Archive::create(draft.path())?;
        let lattices: Vec<_> = copy.listing()?.iter().map(|recording| recording.lattice).collect();
        let all = |shelf: Shelf| shelf.names(self.path()).map(|names| (shelf, names));
        let listed = Shelf::OF_A_LATTICE.map(|shelf| (shelf, lattices.clone()));
        for (shelf, names) in listed.into_iter().chain([all(Shelf::VOCABULARIES)?, all(Shelf::INDEX)?]) {
            for name in names {
                copy_file(&shelf.path(self.path(), name), &shelf.path(draft.path(), name))?;
            }
        }
        drop(reading);
        copy.sweep()?;
        copy.finish_index()?;
        drop(copy);

        // The catalogue is what makes a folder an archive, so it goes last.
        let mut parts: Vec<_> =
            fs::read_dir(&draft)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        parts.sort_by_key(|name| name == catalogue::FILE);
        for name in parts {
            disk::sync_folder(&draft.path().join(&name))?;
            fs::rename(draft.path().join(&name), destination.join(name))?;
        }
        disk::sync_folder(destination)?;
        Ok(Archive::open(destination)?.verify_all()?)
    }
}

/// A part of the index that has just been merged away is made again, and a lost lattice is reported.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = match File::open(from) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        original => original?,
    };
    fs::create_dir_all(to.parent().expect("an archive's files are in it"))?;
    let mut copy = File::create(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.sync_all()
}
