//! Finds the runs of several words that the gate might admit, by walking out from their anchors.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Concordance, Damaged, Entry, Section, Store};
use crate::gate::{Role, can_be_looked_up};
use crate::keyword::MOST_WORDS;

const PLACES_AT_ONCE: usize = 256;
const RUNS_AT_ONCE: usize = 4096;

/// Words that follow each other on one path.
#[derive(Clone)]
pub(super) struct Run {
    /// Of the first, in the text.
    pub position: u32,
    pub entries: SmallVec<Entry, 4>,
    pub is_off_best: bool,
}

/// A word near an anchor.
#[derive(Clone, Copy)]
struct Neighbour {
    entry: Entry,
    position: usize,
    role: Role,
    /// Whether the paths differ anywhere from the anchor to here.
    differs: bool,
}

pub(super) struct Walker<'a, S> {
    pub concordance: &'a Concordance<S>,
    /// The bits of a [`Role`] for each word of the dictionary.
    pub roles: &'a [u8],
    /// The part of the text that is searched.
    pub within: &'a Range<u32>,
}

impl<S: Store> Walker<'_, S> {
    /// What `sift` keeps of the runs around the places of `anchors`. It is given a few thousand at a time.
    pub fn runs_around(
        &self,
        anchors: &[u32],
        sift: impl Fn(&[Run]) -> Result<Vec<Run>, Damaged>,
    ) -> Result<Vec<Run>, Damaged> {
        // Nearly all the time goes in waiting for memory. Short loops let the waits overlap.
        let postings: Vec<_> = anchors
            .iter()
            .map(|&word| self.concordance.postings(word, self.within))
            .collect::<Result<_, _>>()?;
        let (mut postings, mut runs, mut line) =
            (postings.into_iter().flatten().peekable(), Vec::new(), Vec::new());
        let mut kept = Vec::new();
        while postings.peek().is_some() {
            let positions: Vec<usize> =
                postings.by_ref().take(PLACES_AT_ONCE).map(|posting| posting.number() as usize).collect();
            let threes: Vec<&[u32]> = positions
                .iter()
                .map(|&at| self.concordance.part(Section::Text, at - 1..at + 2))
                .collect::<Result<_, _>>()?;
            let threes: Vec<[Entry; 3]> =
                threes.iter().map(|three| [0, 1, 2].map(|at| Entry(three[at]))).collect();
            for (&position, three) in
                positions.iter().zip(threes).filter(|(_, three)| self.may_be_in_run(three))
            {
                self.add_runs(three[1], position, &mut line, &mut runs)?;
            }
            if runs.len() >= RUNS_AT_ONCE || postings.peek().is_none() {
                kept.extend(sift(&runs)?);
                runs.clear();
            }
        }
        Ok(kept)
    }

    /// A quick test of the middle one of `three`, which most fail.
    fn may_be_in_run(&self, &[before, anchor, after]: &[Entry; 3]) -> bool {
        let may_be_piece =
            |entry: Entry| !(entry.is_on(0) && entry.is_on(1) && self.role(entry.number()).is_empty());
        let (role, [before, after]) = (self.role(anchor.number()), [before, after].map(may_be_piece));
        let [is_head, is_tail] = [Role::HEAD, Role::TAIL].map(|end| role.contains(end));
        let is_cue_at_end = role.contains(Role::CUE) && (is_head || is_tail);
        is_cue_at_end || (after && (before || is_head)) || (before && is_tail)
    }

    fn add_runs(
        &self,
        entry: Entry,
        position: usize,
        line: &mut Vec<Neighbour>,
        runs: &mut Vec<Run>,
    ) -> Result<(), Damaged> {
        let anchor = Neighbour { entry, position, role: self.role(entry.number()), differs: !entry.is_on(0) };
        // A cue at one end of a run allows a stranger towards the other.
        let strangers =
            [Role::TAIL, Role::HEAD].map(|end| usize::from(anchor.role.contains(end | Role::CUE)));
        for track in (0..2).filter(|&track| entry.is_on(track)) {
            line.clear();
            self.walk(anchor, track, -1, strangers[0], line)?;
            line.reverse();
            line.push(anchor);
            let middle = line.len() - 1;
            self.walk(anchor, track, 1, strangers[1], line)?;
            for (first, last) in (0..=middle)
                .flat_map(|first| (middle.max(first + 1)..line.len()).map(move |last| (first, last)))
            {
                let run = &line[first..=last];
                if (track == 0 || line[first].differs || line[last].differs)
                    && can_be_looked_up(run.iter().map(|word| word.role))
                {
                    let (position, entries) =
                        (run[0].position as u32, run.iter().map(|word| word.entry).collect());
                    runs.push(Run { position, entries, is_off_best: track == 1 });
                }
            }
        }
        Ok(())
    }

    fn role(&self, word: u32) -> Role {
        Role::from_bits_retain(self.roles[word as usize])
    }

    /// Appends the words of `track` from `anchor` in the direction of `step`, as far as a run can reach.
    fn walk(
        &self,
        anchor: Neighbour,
        track: usize,
        step: isize,
        mut strangers: usize,
        side: &mut Vec<Neighbour>,
    ) -> Result<(), Damaged> {
        let (mut next, mut room) = (anchor, MOST_WORDS - 1);
        while room > 0 {
            next.position = next.position.wrapping_add_signed(step);
            next.entry = self.concordance.entry(next.position)?;
            next.differs |= next.entry.is_on(0) != next.entry.is_on(1);
            if next.entry.is_on(track) {
                next.role = self.role(next.entry.number());
                let Some(left) = strangers.checked_sub(next.role.is_empty().into()) else { break };
                (strangers, room) = (left, room - 1);
                side.push(next);
            } else if !next.entry.is_word() {
                break;
            }
        }
        Ok(())
    }
}
