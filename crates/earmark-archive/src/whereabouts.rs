//! Keeps track of which files hold which recordings, as they are moved, copied and written over.

use earmark_audio::Source;
use rusqlite::Connection;

use crate::catalogue::{self, location_of};
use crate::error::Fault;
use crate::{Archive, Archived, Details, Error, ErrorKind, Media, Outcome, Taken, unheard};

/// The finding that some media holds a recording, and what follows for the catalogue.
pub(crate) struct Sighting<'a> {
    id: &'a str,
    media: &'a Media,
    /// Whether the recording is also still where it was last seen.
    is_copy: bool,
    /// The recordings that this file used to hold, each with any other file that does.
    displaced: Vec<(Archived, Option<Source>)>,
}

impl<'a> Sighting<'a> {
    /// Looks for media, which can mean reading it, and so is done before the catalogue is locked.
    pub fn new(archive: &Archive, id: &'a str, media: &'a Media) -> Result<Self, Error> {
        let Some(sha256) = media.sha256() else {
            return Ok(Self { id, media, is_copy: false, displaced: Vec::new() });
        };
        let elsewhere =
            archive.recording(id)?.map(|known| known.source).filter(|source| *source != media.source);
        let is_copy = elsewhere.is_some_and(|source| archive.holds(&source, sha256));
        let (condition, values) =
            ("location = ? AND sha256 != ? AND NOT is_superseded", (location_of(&media.source), sha256));
        let with_copy = |recording: Archived| {
            let copy = archive.copy_of(&recording)?;
            Ok((recording, copy))
        };
        let displaced = archive.read(|connection| catalogue::select(connection, condition, values))?;
        Ok(Self {
            id,
            media,
            is_copy,
            displaced: displaced.into_iter().map(with_copy).collect::<Result<_, Error>>()?,
        })
    }

    /// Brings the catalogue up to date. The recording gets any of `details` that it lacks.
    pub fn record(&self, connection: &Connection, details: &Details) -> Result<Taken, Fault> {
        let Self { id, media, .. } = *self;
        let gone = || {
            Error::new(
                ErrorKind::Media,
                format!("{}: it is not in the archive; index it again", media.source),
            )
        };
        let before = catalogue::by_id(connection, id)?.ok_or_else(gone)?;
        let place = |id: &str, source: &Source| {
            let update = "UPDATE recordings SET location = ?1, is_superseded = 0
                WHERE id = ?2 AND (location != ?1 OR is_superseded)";
            connection.execute(update, (location_of(source), id))
        };
        let (mut outcome, mut superseded) = (Outcome::Unchanged, Vec::new());
        let aired = before.aired.as_ref().or(details.aired.as_ref());
        if let Some(content) = &media.content {
            let upsert = "INSERT INTO files VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET stamp = ?2, sha256 = ?3 WHERE stamp != ?2 OR sha256 != ?3";
            connection.execute(upsert, (location_of(&media.source), &content.stamp, &content.sha256))?;
            unheard::forget(connection, &media.source)?;
            for (other, copy) in &self.displaced {
                let is_another_broadcast =
                    aired.zip(other.aired.as_ref()).is_some_and(|(a, b)| a.millis() != b.millis());
                if let Some(copy) = copy {
                    place(&other.id, copy)?;
                } else if !is_another_broadcast {
                    connection
                        .execute("UPDATE recordings SET is_superseded = 1 WHERE id = ?", [&other.id])?;
                    superseded.extend(catalogue::by_id(connection, &other.id)?);
                }
            }
            place(id, if self.is_copy { &before.source } else { &media.source })?;
            if before.source != media.source {
                outcome = if self.is_copy { Outcome::Copied } else { Outcome::Moved(before.source.clone()) };
            }
        }
        // A file that is written over is from the same station, but seldom from the same time.
        let inherited = superseded.iter().find_map(|old| old.station.as_deref());
        if let (None, Some(station)) = (&before.station, details.station.as_deref().or(inherited)) {
            catalogue::set_station(connection, id, Some(station))?;
        }
        if before.aired.is_none() && aired.is_some() {
            catalogue::set_aired(connection, id, aired)?;
        }
        let recording = catalogue::by_id(connection, id)?.ok_or_else(gone)?;
        let has_other_details =
            details.station.as_ref().is_some_and(|station| Some(station) != recording.station.as_ref())
                || details
                    .aired
                    .as_ref()
                    .is_some_and(|given| Some(given.millis()) != aired.map(|aired| aired.millis()));
        Ok(Taken { recording, outcome, superseded, has_other_details })
    }
}
