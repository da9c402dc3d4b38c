//! A place where a term may hit, and the excerpt that a spotter must read to tell.

use earmark_audio::{Length, Span, Time};
use earmark_lattice::Block;

use super::{CELL, Concordance, Damaged, Probe, Section, Store};
use crate::paths::CONTEXT_WORDS;
use crate::{Hit, Spotter};

/// The word that an excerpt begins in is garbled, and that can change the reading of the next.
const SETTLING_WORDS: usize = 2;
/// Words of the two paths are padded differently, so their starts can be this far out of order.
const DISORDER: Length = Length::from_millis(130);

/// A time as the text keeps it.
pub(super) fn tick(time: Time) -> u32 {
    (time.millis() / 10).min(u64::from(u32::MAX) - 1) as u32
}

fn time_of(tick: u32) -> Time {
    Time::from_millis(10 * u64::from(tick))
}

/// Where a run of words that may be a hit begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Its recording's place in [`Concordance::names`].
    pub recording: u32,
    /// No hit of these words can score more.
    pub ceiling: f32,
    /// Of its first word, in the text.
    position: u32,
    word_count: u32,
    /// Of its cell, and of the next.
    ticks: [u32; 2],
}

impl Place {
    /// When a hit here can start.
    pub fn starts(&self) -> Span {
        Span::new(time_of(self.ticks[0]), time_of(self.ticks[1]) + DISORDER)
    }

    /// Places of one concordance that have the same cell have the same hits.
    pub fn cell(&self) -> (u32, u32) {
        (self.position / CELL as u32, self.word_count)
    }
}

impl<S: Store> Concordance<S> {
    pub(super) fn place(&self, position: u32, word_count: usize, ceiling: f32) -> Result<Place, Damaged> {
        let recording = self.starts.partition_point(|&start| start <= position) as u32 - 1;
        let cell = position as usize / CELL;
        let ticks = self.part(Section::Times, cell..cell + 2)?.try_into().map_err(|_| Damaged)?;
        Ok(Place { recording, ceiling, position, word_count: word_count as u32, ticks })
    }

    fn tick_of(&self, cell: usize) -> Result<u32, Damaged> {
        Ok(self.part(Section::Times, cell..cell + 1)?[0])
    }

    /// The hits at `place`, as a spotter of the whole recording gives them. `read` gives the blocks
    /// of the recording that reach into a span, with only the slots that begin in it.
    pub fn hits_at<E: From<Damaged>>(
        &self,
        probe: &Probe,
        place: &Place,
        read: impl FnOnce(Span) -> Result<Vec<Block>, E>,
    ) -> Result<Vec<Hit>, E> {
        let (cell, word_count) = (place.position as usize / CELL, place.word_count as usize);
        // A hit can be displaced by an overlapping one, which can be displaced in its turn.
        let margin = CONTEXT_WORDS.max(2 * probe.most_words().max(word_count)) + SETTLING_WORDS;
        let position = place.position as usize;
        let run = (position..position + word_count).filter(|_| word_count > 1);
        let run: Vec<u32> = run.map(|at| Ok(self.entry(at)?.number())).collect::<Result<_, Damaged>>()?;
        let start = match self.skip_words(cell * CELL, -1, margin, &run)? {
            Some(first) => time_of(self.tick_of(first / CELL)?),
            None => Time::ZERO,
        };
        let end = match self.skip_words(cell * CELL + CELL - 1, 1, margin + word_count, &run)? {
            Some(last) => time_of(self.tick_of(last / CELL + 1)?),
            None => Span::ALL.end,
        };
        let mut hits = Spotter::spot_all(&probe.terms, &read(Span::new(start, end))?);
        let starts = place.starts().start..place.starts().end;
        hits.retain(|hit| starts.contains(&hit.span.start) && hit.word_count <= word_count);
        Ok(hits)
    }

    /// Where the text is `count` words of the best path from `position`, unless the recording ends
    /// first. Words of `run` do not count: which "ha ha" hit depends on where the laughter began.
    fn skip_words(
        &self,
        mut position: usize,
        step: isize,
        mut count: usize,
        run: &[u32],
    ) -> Result<Option<usize>, Damaged> {
        while count > 0 {
            position = position.wrapping_add_signed(step);
            let entry = self.entry(position)?;
            if !entry.is_word() {
                return Ok(None);
            }
            count -= usize::from(entry.is_on(0) && !run.contains(&entry.number()));
        }
        Ok(Some(position))
    }
}
