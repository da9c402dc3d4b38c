//! Makes the catalogue's rows again, from the labels of lattice files.

use std::fs;
use std::path::Path;

use earmark_audio::Source;
use earmark_lattice::ReadError;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::catalogue::{self, IfAbsent, Row};
use crate::disk::{self, Lock, Shelf, fresh_name};
use crate::{Archive, Archived, Details, Error, ErrorKind, unheard};

/// What a lattice file says of itself, as JSON. Lattices are never rewritten, so a field that is
/// added to it, or to [`Row`], needs a default.
#[derive(Serialize, Deserialize)]
pub(crate) struct Label {
    pub made: Timestamp,
    /// Whether it was meant to replace a whole lattice.
    pub is_redo: bool,
    pub row: Row,
}

impl Label {
    /// Whether this lattice should replace that of `earlier`. Another writer may have got there
    /// first, and a hearing that was cut short is no gain.
    pub fn improves_on(&self, earlier: &Archived, archive: &Archive) -> bool {
        let Self { is_redo, row, .. } = self;
        (*is_redo && !row.is_interrupted)
            || (earlier.is_interrupted
                && (!row.is_interrupted || row.length.cast_unsigned() > earlier.length.samples()))
            || archive.verify(earlier).is_err()
    }
}

impl Archive {
    /// Replaces the catalogue in `root`, in one step, and returns the recordings found only in lattices.
    pub(crate) fn replace_catalogue(root: &Path) -> Result<Vec<Archived>, Error> {
        let storage = |error| Error::storage(root, error);
        let _alone = Lock::Indexing.hold(root).map_err(storage)?;
        let [current, draft] = [catalogue::FILE, catalogue::DRAFT].map(|name| root.join(name));
        let journal_of = |path: &Path| path.with_extension("sqlite-journal");
        [&draft, &journal_of(&draft)].into_iter().try_for_each(|path| disk::delete(path)).map_err(storage)?;
        let archive = Self::connect(root, IfAbsent::Draft)?;
        // Whatever can still be read is newer than the labels. The rest is expected to fail.
        archive.read(|connection| {
            if current.exists() && connection.execute("ATTACH ? AS old", [current.to_string_lossy()]).is_ok()
            {
                for table in [
                    "recordings",
                    "files",
                    "aliases",
                    "unheard",
                    "trash",
                    "stories",
                    "voices",
                    "tapes",
                    "stations",
                    "outages",
                    "alerts",
                    "undelivered",
                ] {
                    let _ = connection.execute(
                        &format!("INSERT OR IGNORE INTO main.{table} SELECT * FROM old.{table}"),
                        [],
                    );
                }
                connection.execute("DETACH old", [])?;
            }
            Ok(())
        })?;
        let adopted = archive.adopt_strays()?;
        drop(archive);
        if current.exists() {
            fs::copy(&current, root.join(format!("damaged-{:016x}.sqlite", fresh_name())))
                .map_err(storage)?;
        }
        disk::delete(&journal_of(&current)).and_then(|()| fs::rename(draft, current)).map_err(storage)?;
        disk::sync_folder(root).map_err(storage)?;
        Ok(adopted)
    }

    /// Lists the lattices that the catalogue lacks: it was lost, or a writer died before it could.
    pub(crate) fn adopt_strays(&self) -> Result<Vec<Archived>, Error> {
        self.write(|connection| {
            let mut listed: FxHashSet<_> = catalogue::lattices_in(connection, "recordings")?.into_iter().collect();
            listed.extend(catalogue::lattices_in(connection, "trash")?);
            let mut strays = Vec::new();
            for name in Shelf::LATTICES.names(self.path())?.into_iter().filter(|name| !listed.contains(name)) {
                let path = Shelf::LATTICES.path(self.path(), name);
                match self.open_lattice(name).map(|lattice| serde_json::from_str::<Label>(lattice.label())) {
                    Ok(Ok(label)) => strays.push((label, name)),
                    Err(ReadError::Newer) => {
                        let message = format!("{} is from a newer earmark; upgrade to use this archive", path.display());
                        return Err(Error::new(ErrorKind::Newer, message).into());
                    }
                    _ => {
                        let problem = "a damaged lattice, of a recording that is not known; index the media again, and delete this";
                        unheard::note(connection, &Source::File(path), problem, &Default::default())?;
                    }
                }
            }
            strays.sort_by_key(|(label, _)| label.made);
            let mut adopted = Vec::new();
            for (label, name) in strays {
                if catalogue::by_id(connection, &label.row.id)?.is_none_or(|known| label.improves_on(&known, self)) {
                    label.row.save(connection, name)?;
                    adopted.extend(catalogue::by_id(connection, &label.row.id)?);
                } else {
                    connection.execute("INSERT INTO trash VALUES (?)", [name.cast_signed()])?;
                }
            }
            Ok(adopted)
        })
    }

    /// Looks at the files of `adopted` recordings, as indexing would, to learn which are superseded.
    pub(crate) fn revisit(&self, adopted: &[Archived]) -> Result<(), Error> {
        for recording in adopted.iter().filter(|recording| recording.source.is_regular_file()) {
            let media = self.examine(&recording.source).ok();
            if let Some(media) = media.filter(|media| media.sha256() == recording.sha256.as_deref()) {
                self.meet(&media, recording.track, &Details::default())?;
            }
        }
        Ok(())
    }
}
