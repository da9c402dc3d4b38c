//! From a keyword to its places.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::columns::{Columns, Found};
use super::probe::{Ceilings, Sought};
use super::runs::{Run, Walker};
use super::{Concordance, Damaged, Place, Probe, Row, Store, voice_id};
use crate::gate::{KeyKind, Role};
use crate::paths::Voice;
use crate::{Calibration, Tongue};

/// Enough that their runs fill the lanes.
const ANCHORS_AT_ONCE: usize = 256;

/// A keyword in one tongue, and the calibration of each voice that a concordance has in that tongue.
struct Quarry<'a> {
    sought: &'a Sought,
    calibrations: Vec<(u32, Arc<Calibration>)>,
}

impl Quarry<'_> {
    /// Those of a run of `rows`; none if it reaches across a change of voice.
    fn ceilings(&self, rows: &[Row]) -> Result<Option<Ceilings<'_>>, Damaged> {
        let voice = self.calibrations.iter().find(|(voice, _)| rows.iter().all(|row| row.voice == *voice));
        let Some((_, calibration)) = voice else { return Ok(None) };
        let words: SmallVec<_, 8> =
            rows.iter().map(|row| row.spoken(self.sought.terms.tongue)).collect::<Result<_, _>>()?;
        Ok(Some(
            self.sought.ceilings(&words.iter().map(|word| &**word).collect::<SmallVec<_, 8>>(), calibration),
        ))
    }
}

impl<S: Store> Concordance<S> {
    /// Every place where `probe` may hit, in those `recordings` of [`Self::names`], in no order. Some
    /// are never hits, and some come twice.
    pub fn places(&self, probe: &Probe, recordings: Range<usize>) -> Result<Vec<Place>, Damaged> {
        let within = &(self.starts[recordings.start]..self.starts[recordings.end]);
        let mut places = Vec::new();
        for tongue in Tongue::ALL {
            let voices = self.voices.iter().filter(|voice| voice.tongue() == tongue);
            let calibration = |voice: &Voice| {
                (voice_id(voice), probe.terms.options().calibration(&voice.language, &voice.model))
            };
            let calibrations: Vec<_> = voices.map(calibration).collect();
            if !calibrations.is_empty() && !probe.in_tongue(tongue).terms.forms.is_empty() {
                places.extend(
                    self.places_in(&Quarry { sought: probe.in_tongue(tongue), calibrations }, within)?,
                );
            }
        }
        Ok(places)
    }

    fn places_in(&self, quarry: &Quarry, within: &Range<u32>) -> Result<Vec<Place>, Damaged> {
        let compare =
            |kind: KeyKind| Ok(quarry.sought.patterns[kind as usize].compare(&self.columns(kind)?, true));
        let (by_spelling, by_sound) = rayon::join(|| compare(KeyKind::Spelling), || compare(KeyKind::Sound));
        let found = [by_spelling?, by_sound?];
        let (of_words, of_runs) = rayon::join(
            || gather(&near(&found), |&word| self.places_of_word(quarry, word, within)),
            || self.places_of_runs(quarry, &found, within),
        );
        let mut places = of_words?;
        places.extend(of_runs?);
        Ok(places)
    }

    fn places_of_word(&self, quarry: &Quarry, word: u32, within: &Range<u32>) -> Result<Vec<Place>, Damaged> {
        let (row, postings) = (self.row(word)?, self.postings(word, within)?);
        if postings.len() == 0 {
            return Ok(Vec::new());
        }
        let Some(mut ceilings) = quarry.ceilings(&[row])? else { return Ok(Vec::new()) };
        let mut places = Vec::new();
        if !ceilings.is_empty() {
            for posting in postings {
                if let Some(ceiling) = ceilings.at(&[posting], !posting.is_on(0)) {
                    places.push(self.place(posting.number(), 1, ceiling)?);
                }
            }
        }
        Ok(places)
    }

    fn places_of_runs(
        &self,
        quarry: &Quarry,
        found: &[Found; 2],
        within: &Range<u32>,
    ) -> Result<Vec<Place>, Damaged> {
        let (mut roles, mut anchors) = (vec![0; self.word_count()], Vec::new());
        let pieces = || found.iter().flat_map(|found| &found.pieces);
        for (&(word, inside), row) in pieces().zip(self.rows(pieces().map(|piece| piece.0))?) {
            let (known, role) =
                (Role::from_bits_retain(roles[word as usize]), quarry.sought.role(&row, inside));
            roles[word as usize] = (known | role).bits();
            anchors.extend((role - known).contains(Role::ANCHOR).then_some(word));
        }
        let walker = Walker { concordance: self, roles: &roles, within };
        let chunks: Vec<_> = anchors.chunks(ANCHORS_AT_ONCE).collect();
        let mut runs =
            gather(&chunks, |anchors| walker.runs_around(anchors, |runs| self.near_runs(quarry, runs)))?;

        fn words(run: &Run) -> impl Iterator<Item = u32> {
            run.entries.iter().map(|entry| entry.number())
        }
        runs.sort_unstable_by(|a, b| words(a).cmp(words(b)));
        let alike: Vec<&[Run]> = runs.chunk_by(|a, b| words(a).eq(words(b))).collect();
        gather(&alike, |runs| self.places_of_run(quarry, runs))
    }

    /// Those of `runs` whose keys are near a form's.
    fn near_runs(&self, quarry: &Quarry, runs: &[Run]) -> Result<Vec<Run>, Damaged> {
        let rows = self.rows(runs.iter().flat_map(|run| &run.entries).map(|entry| entry.number()))?;
        let compare = |kind: KeyKind| {
            let (mut rows, mut symbols, mut ends) = (rows.iter(), Vec::new(), vec![0]);
            for run in runs {
                rows.by_ref()
                    .take(run.entries.len())
                    .for_each(|row| symbols.extend_from_slice(row.keys[kind as usize]));
                ends.push(symbols.len());
            }
            let keys: Vec<_> = ends
                .windows(2)
                .map(|ends| (quarry.sought.terms.tongue, &symbols[ends[0]..ends[1]]))
                .collect();
            quarry.sought.patterns[kind as usize].compare(&Columns::of(&keys), false)
        };
        Ok(near(&KeyKind::BOTH.map(compare)).into_iter().map(|id| runs[id as usize].clone()).collect())
    }

    /// `runs` all have the same words.
    fn places_of_run(&self, quarry: &Quarry, runs: &[Run]) -> Result<Vec<Place>, Damaged> {
        let rows: SmallVec<_, 8> =
            runs[0].entries.iter().map(|entry| self.row(entry.number())).collect::<Result<_, _>>()?;
        let Some(mut ceilings) = quarry.ceilings(&rows)? else { return Ok(Vec::new()) };
        let place = |run: &Run| {
            Some(self.place(run.position, rows.len(), ceilings.at(&run.entries, run.is_off_best)?))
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
fn gather<I: Sync, T: Send>(
    items: &[I],
    find: impl Fn(&I) -> Result<Vec<T>, Damaged> + Sync + Send,
) -> Result<Vec<T>, Damaged> {
    let found: Vec<Vec<T>> = items.par_iter().map(find).collect::<Result<_, _>>()?;
    Ok(found.into_iter().flatten().collect())
}
