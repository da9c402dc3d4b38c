//! A place where a term may hit, and the excerpt that a spotter must read to tell.

use std::ops::Range;

use earmark_audio::{Length, Span, Time};
use earmark_lattice::Block;

use super::{CELL, Concordance, Damaged, Probe, Section, Store, voice_id};
use crate::paths::CONTEXT_WORDS;
use crate::pronounced::Marks;
use crate::{Hit, Spotter};

/// The unit of the text's times.
pub(super) const TICK: Length = Length::from_millis(10);
/// A score depends on the words beside a run, and how one is read on the word before it.
const SCORING_WORDS: usize = 2;
/// Most places with a lower ceiling than this are not hits.
const LIKELY: f32 = 0.96;

pub(super) fn tick(time: Time) -> u32 {
    (time.samples() / TICK.samples()).min(u32::MAX.into()) as u32
}

/// A run of words that may be a hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Its recording's place in [`Concordance::names`].
    pub recording: u32,
    /// No hit of these words can score more.
    pub ceiling: f32,
    /// Of its first word, in the text.
    position: u32,
    word_count: u32,
    tick: u32,
}

fn time_of(tick: u32) -> Time {
    Time::from_samples(u64::from(tick) * TICK.samples())
}

impl Place {
    /// When a hit here starts.
    pub fn starts(&self) -> Span {
        Span::new(time_of(self.tick), time_of(self.tick) + TICK)
    }

    /// Places of one concordance have the same hit if this is the same.
    pub fn identity(&self) -> (u32, u32) {
        (self.position, self.word_count)
    }
}

impl<S: Store> Concordance<S> {
    pub(super) fn place(&self, position: u32, word_count: usize, ceiling: f32) -> Result<Place, Damaged> {
        let recording = self.starts.partition_point(|&start| start <= position) as u32 - 1;
        Ok(Place {
            recording,
            ceiling,
            position,
            word_count: word_count as u32,
            tick: self.tick_at(position as usize)?,
        })
    }

    fn tick_at(&self, position: usize) -> Result<u32, Damaged> {
        let base: u32 = self.part(Section::CellTimes, position / CELL..position / CELL + 1)?[0];
        let offset: u16 = self.part(Section::Times, position..position + 1)?[0];
        Ok(base.saturating_add(offset.into()))
    }

    /// The hit at `place`, if a spotter of the whole recording gives one. `read` gives the blocks of
    /// the recording that reach into a span, with only the slots that begin in it.
    pub fn hit_at<E: From<Damaged>>(
        &self,
        probe: &Probe,
        place: &Place,
        read: impl Fn(Span) -> Result<Vec<Block>, E>,
    ) -> Result<Option<Hit>, E> {
        let voice = self.row(self.entry(place.position as usize)?.number())?.voice;
        let sought =
            probe.in_tongue(self.voices.iter().find(|it| voice_id(it) == voice).ok_or(Damaged)?.tongue());
        // Whether a number is part of a longer one depends on more words than its score does.
        if place.ceiling < LIKELY
            && !sought.has_number()
            && !Spotter::may_hit(&probe.terms, &read(self.excerpt(place, SCORING_WORDS)?)?)
        {
            return Ok(None);
        }
        // A hit can be displaced by an overlapping one, which can be displaced in its turn.
        let margin = 1 + CONTEXT_WORDS.max(2 * sought.most_words().max(place.word_count as usize));
        let (hits, starts) =
            (Spotter::spot_all(&probe.terms, &read(self.excerpt(place, margin)?)?), place.starts());
        let is_here = |hit: &Hit| (starts.start..starts.end).contains(&hit.span.start);
        Ok(hits.into_iter().find(|hit| is_here(hit) && hit.word_count == place.word_count as usize))
    }

    /// The run at `place`, and `margin` words of the best path on each side. The run's own words do
    /// not count, since which "ha ha" is a hit depends on where the laughter began. It holds whole
    /// phrases, since a part of one may be divided differently.
    fn excerpt(&self, place: &Place, margin: usize) -> Result<Span, Damaged> {
        let (position, word_count) = (place.position as usize, place.word_count as usize);
        let [first, end] = [0, 1].map(|next| self.starts[place.recording as usize + next] as usize);
        let own: Range<usize> = position..position + if word_count > 1 { word_count } else { 0 };
        let own: Vec<u32> = own.map(|at| Ok(self.entry(at)?.number())).collect::<Result<_, _>>()?;
        let time_after = |mut count: usize, positions: &mut dyn Iterator<Item = usize>| {
            for position in positions {
                let entry = self.entry(position)?;
                count = count.saturating_sub(usize::from(entry.is_on(0) && !own.contains(&entry.number())));
                if count == 0 && entry.is_on(0) && self.row(entry.number())?.marks & Marks::INSIDE.bits() == 0
                {
                    return Ok(Some(time_of(self.tick_at(position)?)));
                }
            }
            Ok(None)
        };
        let start = time_after(margin, &mut (first..position).rev())?.unwrap_or(Time::ZERO);
        Ok(Span::new(
            start,
            time_after(word_count + margin, &mut (position + 1..end))?.unwrap_or(Span::ALL.end),
        ))
    }
}
