//! Files that were to be indexed and could not be heard at all. Searches must own up to them.

use earmark_audio::Source;
use rusqlite::Connection;

use crate::catalogue::{location_of, source_at};
use crate::media::located;
use crate::{Archive, Error};

pub(crate) fn note(connection: &Connection, source: &Source, problem: &str) -> rusqlite::Result<()> {
    let upsert =
        "INSERT INTO unheard VALUES (?1, ?2) ON CONFLICT DO UPDATE SET problem = ?2 WHERE problem != ?2";
    connection.execute(upsert, (location_of(source), problem)).map(drop)
}

pub(crate) fn forget(connection: &Connection, source: &Source) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM unheard WHERE path = ?", [location_of(source)]).map(drop)
}

impl Archive {
    /// Remembers that `source`, if it is a file, could not be heard, until it is or has gone.
    pub fn note_unheard(&self, source: &Source, problem: &str) -> Result<(), Error> {
        match source {
            Source::File(path) if path.is_file() => {
                self.write(|connection| Ok(note(connection, &Source::File(located(path)), problem)?))
            }
            _ => Ok(()),
        }
    }

    /// The files that could not be heard and are still there, each with the reason.
    pub fn unheard(&self) -> Result<Vec<(Source, String)>, Error> {
        let mut files: Vec<(Source, String)> = self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT path, problem FROM unheard")?;
            select.query_map([], |row| Ok((source_at(row.get_ref(0)?.as_blob()?), row.get(1)?)))?.collect()
        })?;
        files.retain(|(source, _)| source.is_regular_file());
        Ok(files)
    }
}
