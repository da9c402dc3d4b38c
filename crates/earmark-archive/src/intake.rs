//! Taking a recording in.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use earmark_audio::{Length, Source, Span, Time};
use earmark_lattice::{Block, Coverage, LatticeWriter};
use earmark_sound::{Survey, Waveform, merged};
use jiff::Timestamp;

use crate::catalogue::{self, Row, location_of};
use crate::disk::{Partial, Shelf, fresh_name};
use crate::media::{id_from, sha256_of, stamp_of};
use crate::recovery::Label;
use crate::whereabouts::Sighting;
use crate::{Aired, Archive, Archived, Details, Error, ErrorKind, Media, sounds};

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
    /// Whether it was listened to this time.
    pub fn is_heard(&self) -> bool {
        matches!(self, Self::Added | Self::Redone)
    }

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
    /// Whether it kept a station or time that is not the one given.
    pub has_other_details: bool,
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
    /// Where the last block ends.
    end: Option<Time>,
    /// How long each language was heard for, by each model.
    shares: BTreeMap<(Arc<str>, String), Length>,
    gaps: Vec<Span>,
    /// Its sound classes, fingerprint and waveform, if they were taken.
    pub survey: Option<Survey>,
    /// For a tape whose survey has yet to end.
    pub(crate) waveform: Option<Waveform>,
}

impl Draft {
    /// Takes the next block.
    pub fn push(&mut self, block: &Block) -> Result<(), Error> {
        if matches!(block.coverage, Coverage::Damaged | Coverage::NotListened) {
            self.gaps.push(block.span);
        }
        if block.has_words() {
            *self.shares.entry((block.language.clone(), block.vocabulary.model.clone())).or_default() +=
                block.span.length();
        }
        self.end = Some(block.span.end);
        self.archive.worded(|| Ok(self.writer.push(block)?))
    }

    /// Makes the blocks a recording of `media`, which searches find from now on. It keeps any
    /// station and time that it has, and otherwise gets `details`.
    pub fn commit(self, media: &Media, heard: Heard, details: &Details) -> Result<Taken, Error> {
        let Self { archive, mut writer, end, shares, gaps, mut survey, waveform } = self;
        let mut shares = Vec::from_iter(shares);
        shares.sort_by_key(|&(_, length)| Reverse(length));
        let (languages, models): (Vec<_>, Vec<_>) = shares.into_iter().map(|(pair, _)| pair).unzip();
        let refuse = |problem| Error::new(ErrorKind::Media, format!("{}: {problem}", media.source));
        let end = end.ok_or_else(|| refuse("it has no audio"))?;
        if media.has_changed() {
            return Err(refuse("it changed while it was being heard; index it again when it is complete"));
        }
        let (label, file, airings) = archive.worded(|| {
            let id = match media.id(heard.track) {
                Some(id) => id,
                None => id_from(&sha256_of(writer.out().reopen()?)?, heard.track),
            };
            // What this file held before is no earlier airing, and a redo keeps its place among the others.
            let known = archive.recording(&id)?;
            let when = known.as_ref().and_then(|known| known.aired.as_ref()).or(details.aired.as_ref());
            let is_other = |other: &Archived| {
                let is_another_broadcast =
                    when.zip(other.aired.as_ref()).is_some_and(|(a, b)| a.millis() != b.millis());
                let is_rewritten = other.source == media.source && !is_another_broadcast;
                let is_same_file = other.sha256.is_some() && other.sha256.as_deref() == media.sha256();
                !is_rewritten
                    && !is_same_file
                    && known.as_ref().is_none_or(|known| other.number < known.number)
            };
            let airings = survey
                .as_mut()
                .map(|it| archive.airings(&mut it.repeats, when, is_other))
                .transpose()?
                .unwrap_or_default();
            let repeats = merged(
                [airings.repeats.clone(), known.map(|known| known.repeats()).unwrap_or_default()].concat(),
            );
            let (aired, zone, has_clock) = Aired::stored(details.aired.as_ref());
            let row = Row {
                id,
                location: location_of(&media.source),
                sha256: media.sha256().map(str::to_owned),
                size: media.content.as_ref().map(|content| content.size.cast_signed()),
                track: heard.track as u32,
                model: models.join("\n"),
                language: languages.join("\n"),
                length: end.samples().cast_signed(),
                gaps: catalogue::to_json(&gaps),
                problem: heard.problem,
                is_interrupted: heard.is_interrupted,
                station: details.station.clone(),
                aired,
                zone,
                has_clock,
                repeats: catalogue::to_json(&repeats),
            };
            writer.vocabularies().iter().try_for_each(|vocabulary| archive.keep_vocabulary(vocabulary))?;
            let label = Label { made: Timestamp::now(), is_redo: heard.is_redo, row };
            let mut file = writer.finish(serde_json::to_string(&label).expect("a label is plain data"))?;
            file.sync()?;
            Ok((label, file, airings))
        })?;

        let (id, name) = (&label.row.id, fresh_name());
        let write = |(shelf, bytes): (Shelf, Vec<u8>)| {
            let mut file = Partial::new(archive.path())?;
            file.write_all(&bytes).and_then(|()| file.sync())?;
            Ok((shelf, file))
        };
        let beside: Vec<_> =
            archive.worded(|| sounds::files(survey.as_ref(), waveform.as_ref()).map(write).collect())?;
        let sighting = Sighting::new(&archive, id, media)?;
        archive.write(|connection| {
            let earlier = catalogue::by_id(connection, id)?;
            let has_changed = |earlier: &Archived| !earlier.is_interrupted && earlier.span().end != end;
            if media.content.is_none() && !label.row.is_interrupted && earlier.as_ref().is_some_and(has_changed) {
                let problem = "it now holds another recording, and the one heard before is kept; save this as a file \
                    and index that, or remove the old one first";
                return Err(refuse(problem).into());
            }
            let file = earlier.as_ref().is_none_or(|earlier| label.improves_on(earlier, &archive)).then_some(file);
            let outcome =
                file.is_some().then_some(if earlier.is_some() { Outcome::Redone } else { Outcome::Added });
            if let Some(file) = file {
                let path = Shelf::LATTICES.path(archive.path(), name);
                file.keep(&path)?;
                beside.into_iter().try_for_each(|(shelf, file)| file.keep(&shelf.path(archive.path(), name)))?;
                label.row.save(connection, name)?;
                airings.mark_later(connection)?;
                catalogue::set_verified(connection, id, Some(&stamp_of(&path.metadata()?)))?;
            }
            let taken = sighting.record(connection, details)?;
            Ok(Taken { outcome: outcome.unwrap_or(taken.outcome), ..taken })
        })
    }
}

impl Archive {
    /// Whether audio track `track` of `media` is here, and need not be heard again. Its lattice is
    /// read only if that has been touched, or found damaged, since it was last verified here.
    pub fn has_heard(&self, media: &Media, track: usize) -> Result<bool, Error> {
        let Some(id) = media.id(track) else { return Ok(false) };
        let Some(known) = self.recording(&id)?.filter(|known| !known.is_interrupted) else {
            return Ok(false);
        };
        let Ok(file) = Shelf::LATTICES.path(self.path(), known.lattice).metadata() else { return Ok(false) };
        let stamp = stamp_of(&file);
        let is_verified = "SELECT EXISTS (SELECT * FROM recordings WHERE verified = ? AND id = ?)";
        if self.read(|connection| connection.query_row(is_verified, (&stamp, &id), |row| row.get(0)))? {
            return Ok(true);
        }
        let is_sound = self.verify(&known).is_ok();
        if is_sound {
            self.write(|connection| Ok(catalogue::set_verified(connection, &id, Some(&stamp))?))?;
        }
        Ok(is_sound)
    }

    /// Whether the hearing of `recording` was not interrupted, and its lattice is sound. This reads that.
    /// A tape is complete as far as it goes.
    pub fn is_complete(&self, recording: &Archived) -> bool {
        (recording.is_tape || !recording.is_interrupted) && self.verify(recording).is_ok()
    }

    /// Starts a recording.
    pub fn draft(&self) -> Result<Draft, Error> {
        let writer = LatticeWriter::new(self.worded(|| Ok(Partial::new(self.path())?))?);
        Ok(Draft {
            archive: self.clone(),
            writer,
            end: None,
            shares: BTreeMap::new(),
            gaps: Vec::new(),
            survey: None,
            waveform: None,
        })
    }

    /// Notes that `media` holds a recording that the archive has. That gets any `details` that it lacks.
    pub fn meet(&self, media: &Media, track: usize, details: &Details) -> Result<Taken, Error> {
        let id = media.id(track).unwrap_or_default();
        let sighting = Sighting::new(self, &id, media)?;
        self.write(|connection| sighting.record(connection, details))
    }
}
