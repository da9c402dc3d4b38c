//! Verifies an archive, and mends what can be mended without listening again.

use std::path::Path;
use std::sync::Arc;

use earmark_audio::Source;
use rayon::prelude::*;
use serde::Serialize;

use crate::disk::{Lock, Shelf};
use crate::unheard::Unheard;
use crate::{Archive, Archived, Error, ErrorKind, catalogue};

/// What kind of thing a check found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A lattice is damaged or missing. Searches cannot read that recording until it is indexed again.
    Damaged,
    /// A recording's media has gone or changed. It can be searched, but not clipped.
    NoMedia,
    /// A file that was to be indexed could not be heard at all.
    Unheard,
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
        let (archive, adopted) = match Self::open(path).and_then(Self::with_sound_catalogue) {
            Ok(archive) => (archive.clone(), archive.adopt_strays()?),
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let message = "the catalogue was damaged or lost, and has been made again. Aliases, enrolled keywords, alerts, outages, holds, marks, edits and \
                    moves may be missing from it; any damaged file is kept beside it";
                findings.push(Finding {
                    kind: FindingKind::Recovered,
                    recording: None,
                    message: message.to_owned(),
                });
                let adopted = Self::replace_catalogue(path)?;
                (Self::open(path)?, adopted)
            }
            Err(error) => return Err(error),
        };
        archive.revisit(&adopted)?;
        archive.sweep()?;
        for recording in adopted {
            let message = format!("{}: recovered from its lattice", recording.source);
            findings.push(finding(FindingKind::Recovered, &Arc::new(recording), message));
        }
        let mut report = archive.verify_all()?;
        for recording in report.findings.iter().filter_map(|finding| finding.recording.as_ref()) {
            archive.write(|connection| Ok(catalogue::set_verified(connection, &recording.id, None)?))?;
        }
        findings.append(&mut report.findings);
        let voices = archive.voice_names()?.into_iter().filter_map(|name| archive.voice(&name).err());
        findings.extend(voices.map(|error| Finding {
            kind: FindingKind::Damaged,
            recording: None,
            message: error.to_string(),
        }));
        findings.extend(archive.missing_media()?);
        archive.rebuild_index()?;
        Ok(Report { findings, ..report })
    }

    fn missing_media(&self) -> Result<Vec<Finding>, Error> {
        let listing = self.listing()?;
        let files = listing.iter().filter(|recording| recording.sha256.is_some() && !recording.is_superseded);
        let gone = files.filter_map(|recording| {
            Some(finding(FindingKind::NoMedia, recording, self.media(recording).err()?))
        });
        let unheard = self.unheard()?.into_iter().map(|Unheard { source, problem, .. }| {
            let is_ours = matches!(&source, Source::File(path) if Shelf::LATTICES.holds(self.path(), path));
            let kind = if is_ours { FindingKind::Damaged } else { FindingKind::Unheard };
            Finding { kind, recording: None, message: format!("{source}: {problem}") }
        });
        Ok(gone.chain(unheard).collect())
    }

    pub(crate) fn verify_all(&self) -> Result<Report, Error> {
        let _reading = Lock::Reading.share(self.path());
        let listing = self.listing()?;
        let damage = |recording: &Arc<Archived>| {
            Some(finding(
                FindingKind::Damaged,
                recording,
                self.verify(recording).and_then(|()| self.stories(recording)).err()?,
            ))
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
        self.topics_by_lattice()?;
        Ok(self)
    }
}

fn finding(kind: FindingKind, recording: &Arc<Archived>, message: impl ToString) -> Finding {
    Finding { kind, recording: Some(recording.clone()), message: message.to_string() }
}
