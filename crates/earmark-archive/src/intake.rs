//! Taking a recording in, and keeping track of the files that hold it.

use earmark_audio::{Source, Span};
use earmark_lattice::{Block, Coverage, LatticeWriter};
use rusqlite::Connection;

use crate::catalogue::{self, Row, location_of};
use crate::disk::{Partial, Shelf, fresh_name};
use crate::error::Fault;
use crate::media::{id_from, sha256_of};
use crate::{Aired, Archive, Archived, Details, Error, ErrorKind, Media};

/// What taking a source in did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is new, and was heard.
    Added,
    /// It was heard again, and what the user had added was kept.
    Redone,
    /// It was there already.
    Unchanged,
    /// It was there already, and is no longer where it was.
    Moved(Source),
    /// It was there already, and is still there too.
    Copied,
}

impl Outcome {
    /// As one word.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Redone => "redone",
            Self::Unchanged => "unchanged",
            Self::Moved(_) => "moved",
            Self::Copied => "copied",
        }
    }
}

/// A recording that was taken in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Taken {
    /// As it now stands.
    pub recording: Archived,
    /// What was done.
    pub outcome: Outcome,
    /// The recordings that its file used to hold, and that no known file now does.
    pub superseded: Vec<Archived>,
}

/// How the hearing of a [`Draft`] went.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    /// The audio track, counted from 1.
    pub track: usize,
    /// Why it was not wholly heard, if it was not.
    pub problem: Option<String>,
    /// Whether that reason may pass.
    pub is_interrupted: bool,
    /// Whether it is to replace a whole lattice of the same media.
    pub is_redo: bool,
}

/// A recording whose blocks are arriving. Unless it is committed, it leaves nothing behind.
pub struct Draft {
    archive: Archive,
    writer: LatticeWriter<Partial>,
    /// The last block's end, model and language.
    last: Option<Block>,
    gaps: Vec<Span>,
}

impl Draft {
    /// Takes the next block.
    pub fn push(&mut self, block: &Block) -> Result<(), Error> {
        if matches!(block.coverage, Coverage::Damaged | Coverage::NotListened) {
            self.gaps.push(block.span);
        }
        let (language, vocabulary) = (block.language.clone(), block.vocabulary.clone());
        self.last = Some(Block { slots: Vec::new(), language, vocabulary, ..*block });
        self.archive.worded(|| Ok(self.writer.push(block)?))
    }

    /// Makes the blocks a recording of `media`, which searches find from now on. It keeps any
    /// station and time that it has, and otherwise gets `details`.
    pub fn commit(self, media: &Media, heard: Heard, details: &Details) -> Result<Taken, Error> {
        let Self { archive, mut writer, last, gaps } = self;
        let refuse = |problem| Error::new(ErrorKind::Media, format!("{}: {problem}", media.source));
        let last = last.ok_or_else(|| refuse("it has no audio"))?;
        if media.has_changed() {
            return Err(refuse("it changed while it was being heard; index it again when it is complete"));
        }
        let (row, mut file) = archive.worded(|| {
            let id = match media.id(heard.track) {
                Some(id) => id,
                None => id_from(&sha256_of(writer.out().reopen()?)?, heard.track),
            };
            let (aired, zone, has_clock) = Aired::stored(details.aired.as_ref());
            let row = Row {
                id,
                location: location_of(&media.source),
                sha256: media.sha256().map(str::to_owned),
                size: media.content.as_ref().map(|content| content.size.cast_signed()),
                track: heard.track as u32,
                model: last.vocabulary.model.clone(),
                language: last.language.to_string(),
                length: last.span.end.samples().cast_signed(),
                gaps: (!gaps.is_empty()).then(|| serde_json::to_string(&gaps).expect("spans are plain data")),
                problem: heard.problem,
                is_interrupted: heard.is_interrupted,
                station: details.station.clone(),
                aired,
                zone,
                has_clock,
            };
            writer.vocabularies().iter().try_for_each(|vocabulary| archive.keep_vocabulary(vocabulary))?;
            let mut file = writer.finish(serde_json::to_string(&row).expect("a row is plain data"))?;
            file.sync()?;
            Ok((row, Some(file)))
        })?;

        let whereabouts = archive.whereabouts(&row.id, media)?;
        archive.write(|connection| {
            let earlier = catalogue::by_id(connection, &row.id)?;
            // Another writer may have got there first, and a redo that was cut short is no gain.
            let is_better = |earlier: &Archived| {
                (heard.is_redo && !row.is_interrupted)
                    || (earlier.is_interrupted && (!row.is_interrupted || last.span.end > earlier.span().end))
                    || archive.verify(earlier).is_err()
            };
            let file = file.take().filter(|_| earlier.as_ref().is_none_or(is_better));
            let outcome =
                file.is_some().then_some(if earlier.is_some() { Outcome::Redone } else { Outcome::Added });
            if let Some(file) = file {
                let name = fresh_name();
                file.keep(&Shelf::LATTICES.path(archive.path(), name))?;
                row.save(connection, name)?;
            }
            let taken = settle(connection, &row.id, media, details, &whereabouts)?;
            Ok(Taken { outcome: outcome.unwrap_or(taken.outcome), ..taken })
        })
    }
}

/// For each recording that some media concerns, by id: where its own media is, if anywhere.
type Whereabouts = Vec<(String, Option<Source>)>;

impl Archive {
    /// Whether audio track `track` of `media` is here, and need not be heard again.
    pub fn has_heard(&self, media: &Media, track: usize) -> Result<bool, Error> {
        let Some(id) = media.id(track) else { return Ok(false) };
        Ok(self.recording(&id)?.is_some_and(|known| self.is_complete(&known)))
    }

    /// Whether the hearing of `recording` was not interrupted, and its lattice is sound. This reads that.
    pub fn is_complete(&self, recording: &Archived) -> bool {
        !recording.is_interrupted && self.verify(recording).is_ok()
    }

    /// Starts a recording.
    pub fn draft(&self) -> Result<Draft, Error> {
        let writer = LatticeWriter::new(self.worded(|| Ok(Partial::new(self.path())?))?);
        Ok(Draft { archive: self.clone(), writer, last: None, gaps: Vec::new() })
    }

    /// Notes that `media` holds a recording that the archive has. That gets any `details` that it lacks.
    pub fn meet(&self, media: &Media, track: usize, details: &Details) -> Result<Taken, Error> {
        let id = media.id(track).unwrap_or_default();
        let whereabouts = self.whereabouts(&id, media)?;
        self.write(|connection| settle(connection, &id, media, details, &whereabouts))
    }

    /// Looks for media, which can mean reading it, and so is done before the catalogue is locked.
    fn whereabouts(&self, id: &str, media: &Media) -> Result<Whereabouts, Error> {
        let Some(sha256) = media.sha256() else { return Ok(Vec::new()) };
        let condition =
            "(id = ?1 AND location != ?2) OR (location = ?2 AND sha256 != ?3 AND NOT is_superseded)";
        let values = (id, location_of(&media.source), sha256);
        let concerned = self.read(|connection| catalogue::select(connection, condition, values))?;
        Ok(concerned
            .into_iter()
            .map(|recording| (recording.id.clone(), self.media(&recording).ok()))
            .collect())
    }
}

/// Brings the catalogue up to date with the fact that `media` holds the recording `id`.
fn settle(
    connection: &Connection,
    id: &str,
    media: &Media,
    details: &Details,
    whereabouts: &Whereabouts,
) -> Result<Taken, Fault> {
    let gone = || {
        Error::new(ErrorKind::Media, format!("{}: it is not in the archive; index it again", media.source))
    };
    let before = catalogue::by_id(connection, id)?.ok_or_else(gone)?;
    let place = |id: &str, source: &Source| {
        let update = "UPDATE recordings SET location = ?1, is_superseded = 0
            WHERE id = ?2 AND (location != ?1 OR is_superseded)";
        connection.execute(update, (location_of(source), id))
    };
    let (mut outcome, mut superseded) = (Outcome::Unchanged, Vec::new());
    if let Some(content) = &media.content {
        let upsert = "INSERT INTO files VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET stamp = ?2, sha256 = ?3 WHERE stamp != ?2 OR sha256 != ?3";
        connection.execute(upsert, (location_of(&media.source), &content.stamp, &content.sha256))?;
        for (other, found) in whereabouts.iter().filter(|(other, _)| other != id) {
            if let Some(copy) = found {
                place(other, copy)?;
            } else {
                connection.execute("UPDATE recordings SET is_superseded = 1 WHERE id = ?", [other])?;
                superseded.extend(catalogue::by_id(connection, other)?);
            }
        }
        let own = whereabouts.iter().find(|(other, _)| other == id).map(|(_, found)| found.as_ref());
        outcome = match own {
            _ if before.source == media.source => Outcome::Unchanged,
            Some(found) if found != Some(&before.source) => Outcome::Moved(before.source.clone()),
            _ => Outcome::Copied,
        };
        place(id, if outcome == Outcome::Copied { &before.source } else { &media.source })?;
    }
    // A file that is written over is from the same station, but seldom from the same time.
    let station = details.station.as_deref().or(superseded.iter().find_map(|old| old.station.as_deref()));
    if before.station.is_none() && station.is_some() {
        catalogue::set_station(connection, id, station)?;
    }
    if before.aired.is_none() && details.aired.is_some() {
        catalogue::set_aired(connection, id, details.aired.as_ref())?;
    }
    Ok(Taken { recording: catalogue::by_id(connection, id)?.ok_or_else(gone)?, outcome, superseded })
}
