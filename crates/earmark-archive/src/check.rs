//! Verifies an archive, and mends what can be mended without listening again.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::catalogue::{self, IfAbsent, Row};
use crate::disk::{self, Lock, Shelf, fresh_name};
use crate::{Archive, Archived, Error, ErrorKind};

/// What kind of thing a check found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A lattice is damaged or missing. Searches cannot read that recording until it is indexed again.
    Damaged,
    /// A recording's media has gone or changed. It can be searched, but not clipped.
    NoMedia,
    /// The catalogue, or its row for a lattice, was made again.
    Recovered,
}

/// One thing that a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    pub kind: FindingKind,
    /// The recording that it concerns, if one.
    pub recording: Option<Arc<Archived>>,
    /// What it is, and any fix.
    pub message: String,
}

/// What a check, or a backup, found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// How many recordings there are.
    pub recordings: usize,
    /// What is amiss, or was.
    pub findings: Vec<Finding>,
}

impl Report {
    /// Whether every recording can be searched.
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.kind != FindingKind::Damaged)
    }
}

impl Archive {
    /// Verifies every checksum in the archive at `path`, looks for its media, and makes its index
    /// again. A catalogue that is damaged or lost is made again too, from the lattices.
    pub fn check(path: impl AsRef<Path>) -> Result<Report, Error> {
        let (path, mut findings) = (path.as_ref(), Vec::new());
        let archive = match Self::open(path).and_then(Self::with_sound_catalogue) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let message = "the catalogue was damaged or lost, and has been made again. Aliases, edits and \
                    moves may be missing from it; any damaged file is kept beside it";
                findings.push(Finding {
                    kind: FindingKind::Recovered,
                    recording: None,
                    message: message.to_owned(),
                });
                Self::with_new_catalogue(path)?
            }
            opened => opened?,
        };
        archive.sweep()?;
        findings.extend(archive.adopt_strays()?);
        let mut report = archive.verify_all()?;
        findings.append(&mut report.findings);
        for recording in archive
            .listing()?
            .iter()
            .filter(|recording| recording.sha256.is_some() && !recording.is_superseded)
        {
            findings.extend(
                archive.media(recording).err().map(|error| finding(FindingKind::NoMedia, recording, error)),
            );
        }
        archive.rebuild_index()?;
        Ok(Report { findings, ..report })
    }

    pub(crate) fn verify_all(&self) -> Result<Report, Error> {
        let _reading = Lock::Reading.share(self.path());
        let listing = self.listing()?;
        let damage = |recording: &Arc<Archived>| {
            Some(finding(FindingKind::Damaged, recording, self.verify(recording).err()?))
        };
        Ok(Report { recordings: listing.len(), findings: listing.par_iter().filter_map(damage).collect() })
    }

    fn with_sound_catalogue(self) -> Result<Self, Error> {
        let verdict: String =
            self.read(|connection| connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)))?;
        if verdict != "ok" {
            return Err(Error::damaged_catalogue(self.path(), verdict));
        }
        self.listing()?;
        self.aliases()?;
        Ok(self)
    }

    fn with_new_catalogue(root: &Path) -> Result<Self, Error> {
        let damaged = root.join(format!("damaged-{:016x}.sqlite", fresh_name()));
        let was_there = root.join(catalogue::FILE).exists();
        if was_there {
            fs::rename(root.join(catalogue::FILE), &damaged).map_err(|error| Error::storage(root, error))?;
        }
        let archive = Self::connect(root, IfAbsent::Replace)?;
        // Whatever can still be read is newer than the lattices' labels. The rest is expected to fail.
        archive.read(|connection| {
            if was_there && connection.execute("ATTACH ? AS old", [damaged.to_string_lossy()]).is_ok() {
                for table in ["recordings", "files", "aliases", "trash"] {
                    let _ = connection.execute(
                        &format!("INSERT OR IGNORE INTO main.{table} SELECT * FROM old.{table}"),
                        [],
                    );
                }
                connection.execute("DETACH old", [])?;
            }
            Ok(())
        })?;
        Ok(archive)
    }

    /// Lists the lattices that the catalogue lacks: it was lost, or a writer died before it could.
    fn adopt_strays(&self) -> Result<Vec<Finding>, Error> {
        self.write(|connection| {
            let mut listed: FxHashSet<_> =
                catalogue::lattices_in(connection, "recordings")?.into_iter().collect();
            listed.extend(catalogue::lattices_in(connection, "trash")?);
            let mut findings = Vec::new();
            for name in Shelf::LATTICES.names(self.path())?.into_iter().filter(|name| !listed.contains(name))
            {
                let path = Shelf::LATTICES.path(self.path(), name);
                let row = self
                    .open_lattice(name)
                    .ok()
                    .and_then(|lattice| serde_json::from_str::<Row>(lattice.label()).ok());
                let Some(row) = row else {
                    let message = format!(
                        "{}: damaged, and not in the catalogue; index its recording again, and delete it",
                        path.display()
                    );
                    findings.push(Finding { kind: FindingKind::Damaged, recording: None, message });
                    continue;
                };
                if catalogue::by_id(connection, &row.id)?.is_some_and(|known| self.verify(&known).is_ok()) {
                    disk::delete(&path)?;
                    continue;
                }
                row.save(connection, name)?;
                let recovered = catalogue::by_id(connection, &row.id)?.map(Arc::new);
                findings.extend(recovered.map(|it| {
                    finding(FindingKind::Recovered, &it, format!("{}: recovered from its lattice", it.source))
                }));
            }
            Ok(findings)
        })
    }
}

fn finding(kind: FindingKind, recording: &Arc<Archived>, message: impl ToString) -> Finding {
    Finding { kind, recording: Some(recording.clone()), message: message.to_string() }
}
