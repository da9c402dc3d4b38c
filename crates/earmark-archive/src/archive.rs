//! An open archive: its catalogue, and what has been read from it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use earmark_lattice::Vocabulary;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rusqlite::{Connection, TransactionBehavior};

use crate::catalogue::{self, IfAbsent};
use crate::disk::{self, Lock, Shelf};
use crate::error::Fault;
use crate::index::Index;
use crate::search::Memory;
use crate::{Archived, Error, ErrorKind, Selection};

/// An id may be cut to this many digits.
const SHORTEST_ID: u8 = 6;
const KEPT_HASHES: usize = 1024;

/// A folder of recordings that have been heard. Keep one open: clones share it, any number of
/// threads and processes may use it at once, and it sees their changes.
#[derive(Clone)]
pub struct Archive(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    root: PathBuf,
    catalogue: Mutex<Catalogue>,
    pub vocabularies: Mutex<HashMap<u64, Arc<Vocabulary>>>,
    pub index: Mutex<Option<Arc<Index>>>,
    /// The SHA-256 of files that were lately examined, by location and stamp.
    pub hashes: Cache<(Vec<u8>, String), String>,
    pub memory: OnceLock<Memory>,
}

struct Catalogue {
    connection: Connection,
    /// Every recording, and the counts of changes by others and by us when they were read.
    listing: Option<((i64, u64), Listing)>,
}

/// Every recording at one moment, in the order in which they were added.
pub(crate) type Listing = Arc<[Arc<Archived>]>;

impl Archive {
    /// `EARMARK_ARCHIVE` if that is set, or else `earmark` in the platform's data folder.
    pub fn default_path() -> Result<PathBuf, Error> {
        let chosen = std::env::var_os("EARMARK_ARCHIVE").filter(|path| !path.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(dirs::data_local_dir()?.join("earmark"))).ok_or_else(|| {
            Error::new(ErrorKind::Missing, "this user has no data folder; name one with --archive")
        })
    }

    /// Opens the archive in the folder `path`. Reading it changes nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::connect(path.as_ref(), IfAbsent::Fail)
    }

    /// Opens the archive in the folder `path`, and makes an empty one if there is none.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::connect(path.as_ref(), IfAbsent::Create)
    }

    pub(crate) fn connect(path: &Path, if_absent: IfAbsent) -> Result<Self, Error> {
        let open = || -> Result<_, Fault> {
            let root = std::path::absolute(path)?;
            if if_absent != IfAbsent::Fail {
                fs::create_dir_all(&root)?;
            }
            let connection = catalogue::connect(&root, if_absent)?;
            if if_absent != IfAbsent::Fail {
                Lock::ALL.into_iter().try_for_each(|lock| lock.open(&root).map(drop))?;
            }
            let catalogue = Mutex::new(Catalogue { connection, listing: None });
            Ok(Self(Arc::new(Shared {
                root,
                catalogue,
                vocabularies: Mutex::default(),
                index: Mutex::default(),
                hashes: Cache::new(KEPT_HASHES),
                memory: OnceLock::new(),
            })))
        };
        open().map_err(|fault| fault.at(path))
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        &self.0.root
    }

    /// The recordings that `selection` chooses, earliest first. Those with no date come last, in
    /// the order in which they were added.
    pub fn recordings(&self, selection: &Selection) -> Result<Vec<Arc<Archived>>, Error> {
        let mut chosen: Vec<_> = self
            .listing()?
            .iter()
            .filter(|recording| selection.span_of(recording).is_some())
            .cloned()
            .collect();
        chosen.sort_by_key(|recording| recording.aired.as_ref().map_or(i64::MAX, |aired| aired.millis()));
        Ok(chosen)
    }

    /// The recording whose id is `id`.
    pub fn recording(&self, id: &str) -> Result<Option<Archived>, Error> {
        self.read(|connection| catalogue::by_id(connection, id))
    }

    /// Runs `work` on the recording whose id is `id`. Its files stay meanwhile, though it be removed or heard again.
    pub fn with_recording<T, E: From<Error>>(
        &self,
        id: &str,
        work: impl FnOnce(&Archived) -> Result<T, E>,
    ) -> Result<T, E> {
        let _reading = Lock::Reading.share(self.path());
        work(&self.recording(id)?.ok_or_else(|| Error::no_recording(id))?)
    }

    /// The recording whose id is `text`, or starts with it.
    pub(crate) fn with_id(&self, text: &str) -> Result<Option<Archived>, Error> {
        let (start, condition) = (text.to_lowercase(), "id >= ?1 AND id < ?1 || '~' AND length(?1) >= ?2");
        let mut found =
            self.read(|connection| catalogue::select(connection, condition, (&start, SHORTEST_ID)))?;
        if found.len() > 1 && found.iter().all(|recording| recording.id != start) {
            let ids: Vec<_> = found.iter().map(|recording| &*recording.id).collect();
            return Err(Error::usage(format!(
                "{text} begins several ids; give one in full: {}",
                ids.join(", ")
            )));
        }
        found.sort_by_key(|recording| recording.id.len());
        Ok(found.into_iter().next())
    }

    pub(crate) fn listing(&self) -> Result<Listing, Error> {
        self.worded(|| {
            let Catalogue { connection, listing } = &mut *self.0.catalogue.lock();
            let changes = (
                connection.pragma_query_value(None, "data_version", |row| row.get(0))?,
                connection.total_changes(),
            );
            if let Some((_, listing)) = listing.as_ref().filter(|(known, _)| *known == changes) {
                return Ok(listing.clone());
            }
            let all = catalogue::select(connection, "TRUE", [])?.into_iter().map(Arc::new).collect();
            Ok(listing.insert((changes, all)).1.clone())
        })
    }

    /// Runs `work`, and names this archive in any error.
    pub(crate) fn worded<T>(&self, work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Error> {
        work().map_err(|fault| fault.at(self.path()))
    }

    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Error> {
        self.worded(|| Ok(query(&self.0.catalogue.lock().connection)?))
    }

    /// Makes all of `change` or none of it. Other writers wait meanwhile.
    pub(crate) fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T, Error> {
        self.worded(|| {
            let connection = &mut self.0.catalogue.lock().connection;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }

    /// Deletes the files that nothing needs, unless another process may still be using them.
    pub fn sweep(&self) -> Result<(), Error> {
        self.worded(|| Ok(disk::sweep_partials(self.path())?))?;
        self.write(|connection| {
            let trash = catalogue::lattices_in(connection, "trash")?;
            if let Some(_alone) = Lock::Reading.try_hold(self.path()).filter(|_| !trash.is_empty()) {
                let files = trash
                    .into_iter()
                    .flat_map(|name| Shelf::OF_A_LATTICE.map(|it| it.path(self.path(), name)));
                files.into_iter().try_for_each(|file| disk::delete(&file))?;
                connection.execute("DELETE FROM trash", [])?;
            }
            Ok(())
        })
    }
}
