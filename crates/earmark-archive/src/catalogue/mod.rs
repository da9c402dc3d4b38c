//! The catalogue's tables, and the connection to them.

mod recordings;

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::disk::Shelf;
use crate::error::Fault;
use crate::{Error, ErrorKind};
pub(crate) use recordings::*;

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
    CREATE TABLE unheard (
        path BLOB PRIMARY KEY,
        problem TEXT NOT NULL,
        station TEXT,                -- this and the rest are as in recordings
        aired INTEGER,
        zone TEXT,
        has_clock INTEGER NOT NULL
    ) STRICT, WITHOUT ROWID;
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
