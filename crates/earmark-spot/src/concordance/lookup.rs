//! From a keyword to its places.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::columns::{Columns, Found};
use super::runs::{Run, Walker};
use super::{Concordance, Damaged, Place, Probe, Store};
use crate::gate::{Inside, KeyKind, Role};
use crate::spoken::Spoken;

impl<S: Store> Concordance<S> {
    /// Every place where `probe` may hit, in no order. Some are never hits, and some come twice.
    pub fn places(&self, probe: &Probe) -> Result<Vec<Place>, Damaged> {
        let compare = |kind: KeyKind| Ok(probe.patterns[kind as usize].compare(&self.columns(kind)?, true));
        let (by_spelling, by_sound) = rayon::join(|| compare(KeyKind::Spelling), || compare(KeyKind::Sound));
        let found = [by_spelling?, by_sound?];
        let (of_words, of_runs) = rayon::join(
            || gather(near(&found), |&word| self.places_of_word(probe, word)),
            || self.places_of_runs(probe, &found),
        );
        let mut places = of_words?;
        places.extend(of_runs?);
        Ok(places)
    }

    fn places_of_word(&self, probe: &Probe, word: u32) -> Result<Vec<Place>, Damaged> {
        let row = self.row(word)?;
        let mut ceilings = probe.ceilings(&[&Spoken::new(row.text, row.is_spelt_out)]);
        let mut places = Vec::new();
        if !ceilings.is_empty() {
            for posting in self.postings(word)? {
                if let Some(ceiling) = ceilings.at(&[posting], !posting.is_on(0)) {
                    places.push(self.place(posting.number(), 1, ceiling)?);
                }
            }
        }
        Ok(places)
    }

    fn places_of_runs(&self, probe: &Probe, found: &[Found; 2]) -> Result<Vec<Place>, Damaged> {
        let (mut roles, mut anchors) = (vec![Role::Stranger; self.word_count()], Vec::new());
        for (kind, found) in KeyKind::BOTH.into_iter().zip(found) {
            for &(word, is_exact) in &found.pieces {
                let inside = Inside { nearly: true, exactly: is_exact && kind == KeyKind::Spelling };
                let (known, role) = (roles[word as usize], probe.role(&self.row(word)?, inside));
                roles[word as usize] = known.max(role);
                anchors.extend(Some(word).filter(|_| known < Role::Anchor && role >= Role::Anchor));
            }
        }
        let walker = Walker { concordance: self, roles: &roles, longest_spelling: probe.longest_spelling() };
        let mut runs = gather(anchors, |&word| walker.runs_around(word))?;

        fn words(run: &Run) -> impl Iterator<Item = u32> {
            run.entries.iter().map(|entry| entry.number())
        }
        runs.par_sort_unstable_by(|a, b| words(a).cmp(words(b)));
        let alike: Vec<&[Run]> = runs.chunk_by(|a, b| words(a).eq(words(b))).collect();
        let compare = |kind: KeyKind| {
            let (mut symbols, mut ends) = (Vec::new(), vec![0]);
            for runs in &alike {
                for word in words(&runs[0]) {
                    symbols.extend_from_slice(self.row(word)?.keys[kind as usize]);
                }
                ends.push(symbols.len());
            }
            let keys: Vec<_> = ends.windows(2).map(|ends| &symbols[ends[0]..ends[1]]).collect();
            Ok(probe.patterns[kind as usize].compare(&Columns::of(&keys), false))
        };
        let (by_spelling, by_sound) = rayon::join(|| compare(KeyKind::Spelling), || compare(KeyKind::Sound));
        gather(near(&[by_spelling?, by_sound?]), |&id| self.places_of_run(probe, alike[id as usize]))
    }

    /// `runs` all have the same words.
    fn places_of_run(&self, probe: &Probe, runs: &[Run]) -> Result<Vec<Place>, Damaged> {
        let spoken = |word| self.row(word).map(|row| Spoken::remembered(row.text, row.is_spelt_out));
        let words: Vec<_> =
            runs[0].entries.iter().map(|entry| spoken(entry.number())).collect::<Result<_, _>>()?;
        let mut ceilings = probe.ceilings(&words.iter().map(|word| &**word).collect::<SmallVec<[_; 8]>>());
        let place = |run: &Run| {
            Some(self.place(run.position, words.len(), ceilings.at(&run.entries, run.is_off_best)?))
        };
        runs.iter().filter_map(place).collect()
    }
}

/// The ids that are near by either key.
fn near([by_spelling, by_sound]: &[Found; 2]) -> Vec<u32> {
    let mut ids = [&by_spelling.near[..], &by_sound.near].concat();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// All that `find` finds for each of `items`, on all threads.
fn gather<T: Send>(
    items: Vec<u32>,
    find: impl Fn(&u32) -> Result<Vec<T>, Damaged> + Sync + Send,
) -> Result<Vec<T>, Damaged> {
    let found: Vec<Vec<T>> = items.par_iter().with_min_len(8).map(find).collect::<Result<_, _>>()?;
    Ok(found.into_iter().flatten().collect())
}
