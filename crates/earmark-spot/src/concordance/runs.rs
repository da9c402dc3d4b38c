//! Finds the runs of several words that the gate might admit, by walking out from their anchors.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Concordance, Damaged, Entry, Store};
use crate::gate::{KeyKind, MOST_STRANGERS, Role};
use crate::keyword::MOST_WORDS;

/// Words that follow each other on one path.
pub(super) struct Run {
    /// Of the first, in the text.
    pub position: u32,
    pub entries: SmallVec<[Entry; 4]>,
    pub is_off_best: bool,
}

/// A word beside an anchor, with totals from the anchor out to it.
#[derive(Clone, Copy, Default)]
struct Neighbour {
    entry: Entry,
    position: usize,
    strangers: usize,
    spelling: usize,
    /// Whether the paths differ anywhere on the way.
    differs: bool,
}

type Side = SmallVec<[Neighbour; 8]>;

pub(super) struct Walker<'a, S> {
    pub concordance: &'a Concordance<S>,
    /// For each word of the dictionary.
    pub roles: &'a [Role],
    pub longest_spelling: usize,
}

impl<S: Store> Walker<'_, S> {
    /// Every run around the places of `word`, which is an anchor or a cue.
    pub fn runs_around(&self, word: u32) -> Result<Vec<Run>, Damaged> {
        let most_strangers = if self.roles[word as usize] == Role::Cue { MOST_STRANGERS } else { 0 };
        let room = self.longest_spelling.saturating_sub(self.spelling_length(word)?);
        let mut runs = Vec::new();
        for posting in self.concordance.postings(word)? {
            let anchor = Neighbour {
                entry: posting.with_number(word),
                position: posting.number() as usize,
                differs: !posting.is_on(0),
                ..Neighbour::default()
            };
            for track in (0..2).filter(|&track| posting.is_on(track)) {
                let left = self.walk(anchor, track, -1, most_strangers, room)?;
                let right = self.walk(anchor, track, 1, most_strangers, room)?;
                for (before, first) in left.iter().enumerate() {
                    for (after, last) in right.iter().enumerate().skip(usize::from(before == 0)) {
                        let is_off_best = track == 1;
                        if first.strangers + last.strangers <= most_strangers
                            && first.spelling + last.spelling <= room
                            && (!is_off_best || first.differs || last.differs)
                        {
                            let side = |side: &Side, range: Range<usize>| -> SmallVec<[Entry; 4]> {
                                side[range].iter().map(|word| word.entry).collect()
                            };
                            let mut entries = side(&left, 0..before + 1);
                            entries.reverse();
                            entries.extend(side(&right, 1..after + 1));
                            runs.push(Run { position: first.position as u32, entries, is_off_best });
                        }
                    }
                }
            }
        }
        Ok(runs)
    }

    /// `anchor`, and the words of `track` from there in the direction of `step`, as far as a run can reach.
    fn walk(
        &self,
        anchor: Neighbour,
        track: usize,
        step: isize,
        most_strangers: usize,
        room: usize,
    ) -> Result<Side, Damaged> {
        let (mut side, mut next) = (Side::from_slice(&[anchor]), anchor);
        while side.len() < MOST_WORDS {
            next.position = next.position.wrapping_add_signed(step);
            next.entry = self.concordance.entry(next.position)?;
            next.differs |= next.entry.is_on(0) != next.entry.is_on(1);
            if !next.entry.is_word() {
                break;
            }
            if next.entry.is_on(track) {
                next.strangers += usize::from(self.roles[next.entry.number() as usize] == Role::Stranger);
                if next.strangers > most_strangers {
                    break;
                }
                next.spelling += self.spelling_length(next.entry.number())?;
                if next.spelling > room {
                    break;
                }
                side.push(next);
            }
        }
        Ok(side)
    }

    fn spelling_length(&self, word: u32) -> Result<usize, Damaged> {
        Ok(self.concordance.row(word)?.keys[KeyKind::Spelling as usize].len())
    }
}
