//! What earlier searches worked out. It is all about files that never change, so it is never out of date.

use std::ops::Range;
use std::sync::Arc;

use earmark_spot::{Damaged, Hit, Keyword, Place, SpotOptions};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::Archive;

/// In bytes.
const ROOM_FOR_PLACES: u64 = 128 << 20;
/// Each takes up to about 500 bytes.
const MOST_VERDICTS: usize = 250_000;

/// A term with all that bears on its hits, and the name of a segment of the index.
type Subject = (Arc<str>, u64);

/// Of a place.
type Identity = (u32, u32);

pub(crate) struct Memory {
    /// For a range of the segment's recordings.
    places: Cache<(Subject, Range<usize>), Arc<[Place]>, BySize>,
    verdicts: Cache<(Subject, Identity), Option<Box<Hit>>>,
}

#[derive(Clone)]
struct BySize;

impl<K> Weighter<K, Arc<[Place]>> for BySize {
    fn weight(&self, _: &K, places: &Arc<[Place]>) -> u64 {
        (256 + size_of_val(&**places)) as u64
    }
}

impl Archive {
    /// From now on, searches remember where terms may be and what was found there, in up to 250 MB. A term
    /// that is sought again, with any filter, order or page, is then several times quicker. Hits are the same.
    pub fn remember_searches(&self) {
        self.0.memory.get_or_init(|| Memory {
            places: Cache::with_weighter(100, ROOM_FOR_PLACES, BySize),
            verdicts: Cache::new(MOST_VERDICTS),
        });
    }
}

/// One term's way into the memory, if there is one.
pub(super) struct Recall(Option<(Archive, Arc<str>)>);

impl Recall {
    pub fn new(archive: &Archive, keyword: &Keyword, options: &SpotOptions) -> Self {
        let is_kept = archive.0.memory.get().is_some() && options.calibrations.is_empty();
        Self(is_kept.then(|| {
            (archive.clone(), format!("{:?}", (keyword.label(), keyword.aliases(), options)).into())
        }))
    }

    fn of(&self, segment: u64) -> Option<(&Memory, Subject)> {
        let (archive, term) = self.0.as_ref()?;
        Some((archive.0.memory.get()?, (term.clone(), segment)))
    }

    /// What `find` gives, or gave before, for those `recordings` of `segment`.
    pub fn places(
        &self,
        segment: u64,
        recordings: Range<usize>,
        find: impl FnOnce(Range<usize>) -> Result<Vec<Place>, Damaged>,
    ) -> Result<Arc<[Place]>, Damaged> {
        let Some((memory, subject)) = self.of(segment) else { return Ok(find(recordings)?.into()) };
        let key = (subject, recordings.clone());
        // Not `get_or_insert_with`: a thread that waits in `find` may take up a task that asks for the same.
        memory.places.get(&key).map(Ok).unwrap_or_else(|| {
            find(recordings)
                .map(Arc::from)
                .inspect(|places: &Arc<[_]>| memory.places.insert(key, places.clone()))
        })
    }

    /// What `read` gives, or gave before, for `place` in `segment`.
    pub fn hit<E>(
        &self,
        segment: u64,
        place: &Place,
        read: impl FnOnce() -> Result<Option<Hit>, E>,
    ) -> Result<Option<Hit>, E> {
        let Some((memory, subject)) = self.of(segment) else { return read() };
        let verdict =
            memory.verdicts.get_or_insert_with(&(subject, place.identity()), || Ok(read()?.map(Box::new)));
        Ok(verdict?.map(|hit| *hit))
    }
}
