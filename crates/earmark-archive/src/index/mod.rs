//! The search index: a few concordances, each of some of the archive's lattices.
//!
//! Each lists the lattices that it covers, and the catalogue says nothing of it. So it can lag, be
//! lost or be damaged, and never mislead: a search reads whatever lattices it does not cover.

mod pages;
mod update;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use earmark_spot::Concordance;
use rustc_hash::FxHashMap;

use crate::archive::Listing;
use crate::disk::Shelf;
use crate::{Archive, Error};
use pages::Pages;

/// In words. An index of this size is about 230 MB.
const KEPT_MAPPED: usize = 16_000_000;

/// The index and the catalogue at one moment.
pub(crate) struct Index {
    pub listing: Listing,
    /// Largest first.
    pub segments: Vec<Segment>,
    /// The places in `listing` that no segment covers.
    pub uncovered: Vec<usize>,
    /// The names of all the files, including those that could not be opened.
    files: Vec<u64>,
}

pub(crate) struct Segment {
    pub name: u64,
    pub concordance: Arc<Concordance<Pages>>,
    /// For each of its recordings: the place in the listing, unless it has gone or a larger segment has it.
    pub recordings: Vec<Option<usize>>,
}

impl Index {
    /// Returns nothing if a file went while they were being opened.
    fn open(root: &Path, listing: Listing, files: Vec<u64>, earlier: Option<&Index>) -> Option<Self> {
        let mut opened = Vec::new();
        for &name in &files {
            let mut known = earlier.iter().flat_map(|index| &index.segments);
            if let Some(segment) = known.find(|segment| segment.name == name) {
                opened.push((name, segment.concordance.clone()));
                continue;
            }
            let path = Shelf::INDEX.path(root, name);
            match Pages::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return None,
                pages => opened.extend(
                    pages.ok().and_then(|pages| Concordance::open(pages).ok()).map(|it| (name, Arc::new(it))),
                ),
            }
        }
        opened.sort_by_key(|(_, concordance)| std::cmp::Reverse(concordance.size()));
        let mut unclaimed: FxHashMap<_, _> =
            listing.iter().map(|recording| recording.lattice).zip(0..).collect();
        let segment = |(name, concordance): (u64, Arc<Concordance<Pages>>)| {
            let recordings = concordance.names().iter().map(|lattice| unclaimed.remove(lattice)).collect();
            Segment { name, concordance, recordings }
        };
        let segments = opened.into_iter().map(segment).collect();
        let mut uncovered: Vec<_> = unclaimed.into_values().collect();
        uncovered.sort_unstable();
        Some(Self { listing, segments, uncovered, files })
    }

    /// Gives back the pages of a large index, so that a search's memory does not grow with the
    /// archive. They stay in the system's cache.
    pub fn release(&self) {
        if self.segments.iter().map(|segment| segment.concordance.size()).sum::<usize>() > KEPT_MAPPED {
            self.segments.iter().for_each(|segment| segment.concordance.store().release());
        }
    }
}

impl Archive {
    /// The index as it is now.
    pub(crate) fn index(&self) -> Result<Arc<Index>, Error> {
        let mut known = self.0.index.lock();
        loop {
            let (listing, files) = (self.listing()?, self.worded(|| Ok(Shelf::INDEX.names(self.path())?))?);
            if let Some(index) =
                known.as_ref().filter(|index| Arc::ptr_eq(&index.listing, &listing) && index.files == files)
            {
                return Ok(index.clone());
            }
            if let Some(index) = Index::open(self.path(), listing, files, known.as_deref()) {
                return Ok(known.insert(Arc::new(index)).clone());
            }
        }
    }
}
