//! Brings the index up to date. Segments are merged so that each is several times the next in
//! size: few are searched, and a word is rewritten only a few times in its life.

use std::path::Path;

use earmark_audio::Span;
use earmark_spot::{ConcordanceBuilder, Outline, Outliner};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::pages::PageWriter;
use super::{Index, Segment};
use crate::disk::{self, Lock, Partial, Shelf, fresh_name};
use crate::{Archive, Archived, Error};

/// Sizes are in words. Building a segment this large, of about 1,200 hours, takes up to 500 MB.
const LARGEST: usize = 12_000_000;
/// A segment is merged into the new one unless it is this many times larger…
const GROWTH: usize = 4;
/// …and larger than this, which takes a few hundredths of a second to rewrite.
const SMALLEST: usize = 200_000;
const WORDS_A_SECOND: f64 = 2.5;
/// Audio that is outlined at once, in seconds.
const BATCH: f64 = 20.0 * 3600.0;

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// Adds what is missing.
    Add,
    /// Also drops the words of recordings that have gone.
    Purge,
    /// Trusts nothing that is there.
    Rebuild,
}

impl Archive {
    /// Adds to the index the recordings that it lacks. Searches are right without this, but slower.
    pub fn extend_index(&self) -> Result<(), Error> {
        self.update_index(Depth::Add)
    }

    /// As [`Archive::extend_index`], and also drops what it holds of lattices that have gone.
    pub fn finish_index(&self) -> Result<(), Error> {
        self.update_index(Depth::Purge)
    }

    pub(crate) fn rebuild_index(&self) -> Result<(), Error> {
        self.update_index(Depth::Rebuild)
    }

    fn update_index(&self, depth: Depth) -> Result<(), Error> {
        let root = self.path();
        let _locks = self.worded(|| Ok((Lock::Indexing.hold(root)?, Lock::Reading.share(root)?)))?;
        let index = self.index()?;
        let (kept, merged) = if depth == Depth::Rebuild { Default::default() } else { choose(&index, depth) };
        let mut covered: FxHashSet<usize> =
            kept.iter().flat_map(|segment| segment.recordings.iter().flatten()).copied().collect();
        self.worded(|| {
            let mut builder = ConcordanceBuilder::default();
            for segment in merged {
                write_if_full(root, &mut builder, segment.concordance.size())?;
                let mut places = segment.recordings.iter();
                if builder
                    .add_from(&segment.concordance, |_| places.next().is_some_and(Option::is_some))
                    .is_ok()
                {
                    covered.extend(segment.recordings.iter().flatten());
                }
            }
            let mut missing = (0..)
                .zip(index.listing.iter())
                .filter(|(place, it)| !covered.contains(place) && !it.is_growing())
                .peekable();
            while missing.peek().is_some() {
                let mut seconds = 0.0;
                let batch = std::iter::from_fn(|| {
                    let (_, recording) = missing.next_if(|_| seconds < BATCH)?;
                    seconds += recording.length.seconds();
                    Some(recording)
                });
                // One that cannot be read is left out, so that every search tries it and says so.
                let outline = |recording: &Archived| Some((recording.lattice, self.outline(recording).ok()?));
                let outlines: Vec<_> =
                    batch.collect::<Vec<_>>().par_iter().filter_map(|recording| outline(recording)).collect();
                for (name, outline) in outlines {
                    write_if_full(root, &mut builder, 0)?;
                    builder.add(name, &outline);
                }
            }
            write_if_full(root, &mut builder, usize::MAX)?;
            let is_kept = |name: &&u64| kept.iter().any(|segment| segment.name == **name);
            index
                .files
                .iter()
                .filter(|name| !is_kept(name))
                .try_for_each(|&name| disk::delete(&Shelf::INDEX.path(root, name)))?;
            Ok(())
        })
    }

    fn outline(&self, recording: &Archived) -> Result<Outline, Error> {
        let mut outliner = Outliner::default();
        self.blocks(recording, Span::ALL)?.try_for_each(|block| block.map(|block| outliner.push(&block)))?;
        Ok(outliner.finish())
    }
}

/// The segments to keep, and those to write again.
fn choose(index: &Index, depth: Depth) -> (Vec<&Segment>, Vec<&Segment>) {
    let missing = index.uncovered.iter().map(|&place| &index.listing[place]);
    let seconds: f64 = missing.filter(|it| !it.is_growing()).map(|it| it.length.seconds()).sum();
    let mut size = (seconds * WORDS_A_SECOND).ceil() as usize;
    let (mut kept, mut merged) = (Vec::new(), Vec::new());
    for segment in index.segments.iter().rev() {
        let own = segment.concordance.size();
        let is_small = size > 0 && own <= SMALLEST.max(GROWTH * size) && own + size <= LARGEST;
        if is_small || (depth == Depth::Purge && segment.recordings.contains(&None)) {
            size += own;
            merged.push(segment);
        } else {
            kept.push(segment);
        }
    }
    merged.reverse();
    (kept, merged)
}

/// Writes the segment and starts another, unless it has room for `more` words.
fn write_if_full(root: &Path, builder: &mut ConcordanceBuilder, more: usize) -> std::io::Result<()> {
    if builder.is_empty() || builder.size().saturating_add(more) <= LARGEST {
        return Ok(());
    }
    let mut file = PageWriter::new(Partial::new(root)?);
    std::mem::take(builder).write(&mut file)?;
    file.finish()?.keep(&Shelf::INDEX.path(root, fresh_name()))
}
