//! The catalogue's tables, and a recording as a row of them.

use std::path::Path;
use std::time::Duration;

use bstr::{ByteSlice, ByteVec};
use earmark_audio::{Length, Source};
use rusqlite::types::Type;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, TransactionBehavior, named_params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::Shelf;
use crate::error::Fault;
use crate::{Aired, Archived, Error, ErrorKind};

pub(crate) const FILE: &str = "catalogue.sqlite";
pub(crate) const DRAFT: &str = "unfinished-catalogue.sqlite";
/// The version of the archive as a whole: the tables, the lattice files and the folder's layout.
const VERSION: i32 = 1;
/// Writers hold the catalogue for milliseconds, so a longer wait means that one is stuck.
const PATIENCE: Duration = Duration::from_secs(60);

const TABLES: &str = "
    CREATE TABLE recordings (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        location BLOB NOT NULL,      -- an absolute path, a tape's path within the archive, a URL or -
        sha256 TEXT,
        size INTEGER,                -- of the file, in bytes
        track INTEGER NOT NULL,
        lattice INTEGER NOT NULL,
        verified TEXT,               -- the lattice file's stamp when it was last known to be sound
        model TEXT NOT NULL,         -- a line for each pair of model and language, longest first
        language TEXT NOT NULL,      -- likewise
        length INTEGER NOT NULL,     -- in 16 kHz samples
        gaps TEXT,                   -- JSON spans, in seconds
        problem TEXT,
        is_interrupted INTEGER NOT NULL,
        station TEXT,
        aired INTEGER,               -- milliseconds since the Unix epoch
        zone TEXT,
        has_clock INTEGER NOT NULL,  -- 0 if only the date is known
        is_superseded INTEGER NOT NULL DEFAULT 0,
        repeats TEXT,                -- JSON spans that have aired before
        marks TEXT                   -- JSON: the hits that users marked right or wrong
    ) STRICT;
    CREATE INDEX recordings_by_location ON recordings (location);
    CREATE INDEX recordings_by_size ON recordings (size);
    -- What each file held when it was last read.
    CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, sha256 TEXT NOT NULL) STRICT, WITHOUT ROWID;
    CREATE INDEX files_by_content ON files (sha256);
    CREATE TABLE unheard (path BLOB PRIMARY KEY, problem TEXT NOT NULL) STRICT, WITHOUT ROWID;
    CREATE TABLE aliases (term TEXT NOT NULL, alias TEXT NOT NULL, UNIQUE (term, alias)) STRICT;
    -- Keywords that were taught by voice.
    CREATE TABLE voices (
        key TEXT PRIMARY KEY,        -- its name in lower case
        name TEXT NOT NULL,
        spellings TEXT NOT NULL,     -- a line each
        examples BLOB NOT NULL       -- sealed, with a format of its own
    ) STRICT;
    -- What was found in each lattice. It can be found again from that.
    CREATE TABLE stories (
        lattice INTEGER PRIMARY KEY,
        topics TEXT NOT NULL,        -- a line for each topic that its stories have
        stories TEXT NOT NULL        -- JSON
    ) STRICT;
    -- What `watch` has recorded. Each becomes the recording that has its id. Times are as `aired`.
    CREATE TABLE tapes (
        id TEXT PRIMARY KEY,
        location TEXT NOT NULL,      -- within the archive
        station TEXT NOT NULL,
        zone TEXT NOT NULL,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        is_heard INTEGER NOT NULL DEFAULT 0,
        has_audio INTEGER NOT NULL DEFAULT 1,
        is_held INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE INDEX unheard_tapes ON tapes (start) WHERE NOT is_heard;
    CREATE INDEX tapes_by_station ON tapes (station, has_audio, end);
    -- Each station that has been watched, and until when.
    CREATE TABLE stations (
        station TEXT PRIMARY KEY,
        zone TEXT NOT NULL,
        until INTEGER NOT NULL,
        state TEXT NOT NULL          -- running (or killed), stopped or retired
    ) STRICT;
    CREATE TABLE outages (
        station TEXT NOT NULL,
        start INTEGER NOT NULL,
        cause TEXT NOT NULL,
        end INTEGER NOT NULL,
        detail TEXT NOT NULL,
        PRIMARY KEY (station, start, cause)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE alerts (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        subject TEXT NOT NULL,       -- equal for alerts that could be duplicates
        station TEXT,
        tape TEXT,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        words TEXT NOT NULL,
        line TEXT NOT NULL           -- JSON, as it is sent
    ) STRICT;
    CREATE INDEX alerts_by_start ON alerts (start);
    CREATE INDEX alerts_by_tape ON alerts (tape);
    -- Those that have yet to reach a recipient.
    CREATE TABLE undelivered (alert TEXT, recipient TEXT, PRIMARY KEY (alert, recipient)) STRICT, WITHOUT ROWID;
    -- Lattices that are no longer wanted, but that a search may still be reading.
    CREATE TABLE trash (lattice INTEGER PRIMARY KEY) STRICT;
";

/// What to do where there is no catalogue.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfAbsent {
    Fail,
    /// Unless there are lattices, which show that one was lost.
    Create,
    /// Makes one under the name [`DRAFT`], whatever else is there.
    Draft,
}

/// The rollback journal is kept, not the write-ahead log: its readers write nothing, so they work
/// on a full or read-only disk.
pub(crate) fn connect(root: &Path, if_absent: IfAbsent) -> Result<Connection, Fault> {
    let absent = || -> Result<(), Fault> {
        if if_absent != IfAbsent::Draft && !Shelf::LATTICES.names(root)?.is_empty() {
            return Err(Error::damaged_catalogue(root, "it is missing or empty").into());
        }
        let missing = format!(
            "there is no archive at {}; make one with `earmark index`, or name another with --archive",
            root.display()
        );
        if if_absent == IfAbsent::Fail { Err(Error::new(ErrorKind::Missing, missing).into()) } else { Ok(()) }
    };
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let path = root.join(if if_absent == IfAbsent::Draft { DRAFT } else { FILE });
    if !path.try_exists()? {
        absent()?;
        flags |= OpenFlags::SQLITE_OPEN_CREATE;
    }
    let mut connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.pragma_update(None, "secure_delete", true)?;
    let version = |connection: &Connection| {
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))
    };
    if version(&connection)? == 0 {
        connection.pragma_update(None, "page_size", 1024)?;
        let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if version(&creation)? == 0 {
            absent()?;
            creation.execute_batch(TABLES)?;
            creation.pragma_update(None, "user_version", VERSION)?;
        }
        creation.commit()?;
    }
    match version(&connection)? {
        VERSION => Ok(connection),
        other => {
            let message = format!(
                "the archive at {} has format {other}, from a newer earmark, and this one reads format {VERSION}; \
                 upgrade earmark. The archive has not been changed",
                root.display()
            );
            Err(Error::new(ErrorKind::Newer, message).into())
        }
    }
}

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
