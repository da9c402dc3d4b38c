//! Files that were to be indexed and could not be heard at all. Searches must own up to them.

use earmark_audio::Source;
use rusqlite::Connection;

use crate::catalogue::{location_of, source_at};
use crate::media::located;
use crate::{Aired, Archive, Details, Error};

pub(crate) struct Unheard {
    pub source: Source,
    pub problem: String,
    pub details: Details,
}

pub(crate) fn note(
    connection: &Connection,
    source: &Source,
    problem: &str,
    details: &Details,
) -> rusqlite::Result<()> {
    let upsert = "INSERT INTO unheard VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
        SET (problem, station, aired, zone, has_clock) = (?2, ?3, ?4, ?5, ?6)
        WHERE (problem, station, aired, zone, has_clock) IS NOT (?2, ?3, ?4, ?5, ?6)";
    let (aired, zone, has_clock) = Aired::stored(details.aired.as_ref());
    connection
        .execute(upsert, (location_of(source), problem, &details.station, aired, zone, has_clock))
        .map(drop)
}

fn read(row: &rusqlite::Row) -> rusqlite::Result<Unheard> {
    let aired = match row.get("aired")? {
        Some(millis) => Aired::restore(millis, &row.get::<_, String>("zone")?, row.get("has_clock")?),
        None => None,
    };
    Ok(Unheard {
        source: source_at(row.get_ref("path")?.as_blob()?),
        problem: row.get("problem")?,
        details: Details { station: row.get("station")?, aired },
    })
}

pub(crate) fn forget(connection: &Connection, source: &Source) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM unheard WHERE path = ?", [location_of(source)]).map(drop)
}

impl Archive {
    /// Remembers that `source`, if it is a file, could not be heard, until it is or has gone.
    pub fn note_unheard(&self, source: &Source, problem: &str, details: &Details) -> Result<(), Error> {
        match source {
            Source::File(path) if path.is_file() => {
                self.write(|connection| Ok(note(connection, &Source::File(located(path)), problem, details)?))
            }
            _ => Ok(()),
        }
    }

    /// The files that could not be heard and are still there.
    pub(crate) fn unheard(&self) -> Result<Vec<Unheard>, Error> {
        let mut files: Vec<_> = self.read(|connection| {
            connection.prepare_cached("SELECT * FROM unheard")?.query_map([], read)?.collect()
        })?;
        files.retain(|file| file.source.is_regular_file());
        Ok(files)
    }
}
