//! A recording as a row of the catalogue.

use std::path::Path;

use bstr::{ByteSlice, ByteVec};
use earmark_audio::{Length, Source};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Params, named_params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Aired, Archived};

/// A source as the catalogue holds it. Paths need not be text.
pub(crate) fn location_of(source: &Source) -> Vec<u8> {
    match source {
        Source::File(path) => Vec::from_path_lossy(path).into_owned(),
        _ => source.to_string().into_bytes(),
    }
}

pub(crate) fn source_at(location: &[u8]) -> Source {
    Source::parse(location.to_os_str_lossy())
}

/// A new row of `recordings`. It is also in its lattice's label, from which it can be recovered.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    pub id: String,
    pub location: Vec<u8>,
    pub sha256: Option<String>,
    pub size: Option<i64>,
    pub track: u32,
    pub model: String,
    pub language: String,
    pub length: i64,
    pub gaps: Option<String>,
    pub problem: Option<String>,
    pub is_interrupted: bool,
    pub station: Option<String>,
    pub aired: Option<i64>,
    pub zone: Option<String>,
    pub has_clock: bool,
    pub repeats: Option<String>,
}

impl Row {
    /// Adds the row. If the recording is there already, only what was heard is replaced.
    pub fn save(&self, connection: &Connection, lattice: u64) -> rusqlite::Result<()> {
        trash_lattice_of(connection, &self.id)?;
        let mut insert = connection.prepare_cached(
            "INSERT INTO recordings (id, location, sha256, size, track, lattice, model, language, length, gaps,
                 problem, is_interrupted, station, aired, zone, has_clock, repeats)
             VALUES (:id, :location, :sha256, :size, :track, :lattice, :model, :language, :length, :gaps,
                 :problem, :is_interrupted, :station, :aired, :zone, :has_clock, :repeats)
             ON CONFLICT (id) DO UPDATE SET lattice = :lattice, model = :model, language = :language,
                 length = :length, gaps = :gaps, problem = :problem, is_interrupted = :is_interrupted,
                 repeats = :repeats",
        )?;
        insert.execute(named_params! {
            ":id": self.id, ":location": self.location, ":sha256": self.sha256, ":size": self.size,
            ":track": self.track, ":lattice": lattice.cast_signed(), ":model": self.model,
            ":language": self.language, ":length": self.length, ":gaps": self.gaps, ":problem": self.problem,
            ":is_interrupted": self.is_interrupted, ":station": self.station, ":aired": self.aired,
            ":zone": self.zone, ":has_clock": self.has_clock, ":repeats": self.repeats,
        })?;
        Ok(())
    }
}

const SELECT: &str =
    "SELECT number, id, location, sha256, track, lattice, model, language, length, gaps, problem,
    is_interrupted, station, aired, zone, has_clock, is_superseded, repeats, marks FROM recordings";

/// The recordings that meet `condition`, in the order in which they were added.
pub(crate) fn select(
    connection: &Connection,
    condition: &str,
    values: impl Params,
) -> rusqlite::Result<Vec<Archived>> {
    let root = root_of(connection);
    connection
        .prepare_cached(&format!("{SELECT} WHERE {condition} ORDER BY number"))?
        .query_map(values, |row| read(row, root))?
        .collect()
}

pub(crate) fn by_id(connection: &Connection, id: &str) -> rusqlite::Result<Option<Archived>> {
    connection
        .prepare_cached(&format!("{SELECT} WHERE id = ?"))?
        .query_row([id], |row| read(row, root_of(connection)))
        .optional()
}

fn root_of(connection: &Connection) -> &Path {
    connection.path().and_then(|file| Path::new(file).parent()).unwrap_or(Path::new(""))
}

fn read(row: &rusqlite::Row, root: &Path) -> rusqlite::Result<Archived> {
    let aired = row.get::<_, Option<i64>>(13)?.zip(row.get_ref(14)?.as_str_or_null()?);
    let has_clock = row.get(15)?;
    let (source, is_tape) = match source_at(row.get_ref(2)?.as_blob()?) {
        Source::File(path) if path.is_relative() => (Source::File(root.join(path)), true),
        other => (other, false),
    };
    Ok(Archived {
        number: row.get(0)?,
        id: row.get(1)?,
        source,
        is_tape,
        sha256: row.get(3)?,
        track: row.get::<_, u32>(4)? as usize,
        lattice: row.get::<_, i64>(5)?.cast_unsigned(),
        models: row.get(6)?,
        languages: row.get(7)?,
        length: Length::from_samples(row.get::<_, i64>(8)?.cast_unsigned()),
        gaps: from_json(row, 9)?,
        problem: row.get(10)?,
        is_interrupted: row.get(11)?,
        station: row.get(12)?,
        aired: aired.and_then(|(millis, zone)| Aired::restore(millis, zone, has_clock)),
        is_superseded: row.get(16)?,
        repeats: row.get(17)?,
        marks: from_json(row, 18)?,
    })
}

/// A list as a column holds it: null, if it is empty.
pub(crate) fn to_json(list: &[impl Serialize]) -> Option<String> {
    (!list.is_empty()).then(|| serde_json::to_string(list).expect("it is plain data"))
}

fn from_json<T: DeserializeOwned>(row: &rusqlite::Row, column: usize) -> rusqlite::Result<Vec<T>> {
    let list = row.get_ref(column)?.as_str_or_null()?.map_or(Ok(Vec::new()), serde_json::from_str);
    list.map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

/// Marks the lattice of the recording `id`, if there is one, for the next sweep, and forgets its stories.
pub(crate) fn trash_lattice_of(connection: &Connection, id: &str) -> rusqlite::Result<()> {
    connection.execute(
        "DELETE FROM stories WHERE lattice IN (SELECT lattice FROM recordings WHERE id = ?)",
        [id],
    )?;
    connection
        .execute("INSERT OR IGNORE INTO trash SELECT lattice FROM recordings WHERE id = ?", [id])
        .map(drop)
}

pub(crate) fn set_verified(connection: &Connection, id: &str, stamp: Option<&str>) -> rusqlite::Result<()> {
    connection.execute("UPDATE recordings SET verified = ? WHERE id = ?", (stamp, id)).map(drop)
}

pub(crate) fn set_station(connection: &Connection, id: &str, station: Option<&str>) -> rusqlite::Result<()> {
    connection.execute("UPDATE recordings SET station = ? WHERE id = ?", (station, id)).map(drop)
}

pub(crate) fn set_aired(connection: &Connection, id: &str, aired: Option<&Aired>) -> rusqlite::Result<()> {
    let (millis, zone, has_clock) = Aired::stored(aired);
    let update = "UPDATE recordings SET aired = ?, zone = ?, has_clock = ? WHERE id = ?";
    connection.execute(update, (millis, zone, has_clock, id)).map(drop)
}

/// The names in the `lattice` column of `table`.
pub(crate) fn lattices_in(connection: &Connection, table: &str) -> rusqlite::Result<Vec<u64>> {
    let mut select = connection.prepare_cached(&format!("SELECT lattice FROM {table}"))?;
    select.query_map([], |row| row.get(0).map(i64::cast_unsigned))?.collect()
}
