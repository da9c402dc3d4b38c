//! Each recording's sound classes, fingerprint and waveform, in files beside its lattice; and what recordings share.

use earmark_audio::{Length, Span};
use earmark_sound::{Fingerprint, Repeats, Segment, SoundClass, Survey, Waveform, merged};
use rayon::prelude::*;
use rusqlite::Connection;
use serde::de::DeserializeOwned;

use crate::disk::{Shelf, seal, unseal};
use crate::{Aired, Archive, Archived, Error, catalogue};

const FORMAT: u8 = 1;
/// A recording is compared with those that were added last: so many, and so many hours.
const MOST_COMPARED: (u32, f64) = (5000, 1000.0);
/// The same audio this close in time is one broadcast that was recorded twice.
const SAME_AIRING: Length = Length::from_millis(10_000);

type Stored = (Vec<(Span, SoundClass)>, Fingerprint);

/// The files that go beside a lattice, from all of a `survey` or, while a tape grows, from its `waveform` alone.
pub(crate) fn files(
    survey: Option<&Survey>,
    waveform: Option<&Waveform>,
) -> impl Iterator<Item = (Shelf, Vec<u8>)> {
    let sound = survey.map(|it| (Shelf::SOUNDS, seal(FORMAT, &(&it.classes, it.repeats.fingerprint()))));
    let waveform = waveform.or(survey.map(|it| &it.waveform)).map(|it| (Shelf::WAVEFORMS, seal(FORMAT, it)));
    sound.into_iter().chain(waveform)
}

/// Where a recording's audio airs again.
#[derive(Default)]
pub(crate) struct Airings {
    /// In the recording itself.
    pub repeats: Vec<Span>,
    /// In those that were broadcast later, by their ids.
    later: Vec<(String, Span)>,
}

impl Airings {
    pub fn mark_later(&self, connection: &Connection) -> rusqlite::Result<()> {
        for (id, span) in &self.later {
            if let Some(recording) = catalogue::by_id(connection, id)? {
                let repeats = catalogue::to_json(&merged([recording.repeats(), vec![*span]].concat()));
                connection.execute("UPDATE recordings SET repeats = ? WHERE id = ?", (repeats, id))?;
            }
        }
        Ok(())
    }
}

impl Archive {
    fn beside<T: DeserializeOwned>(&self, recording: &Archived, shelf: Shelf) -> Option<T> {
        unseal(FORMAT, &std::fs::read(shelf.path(self.path(), recording.lattice)).ok()?).ok()
    }

    fn sound(&self, recording: &Archived) -> Option<Stored> {
        self.beside(recording, Shelf::SOUNDS)
    }

    /// The fingerprint of `recording`, unless that has been lost.
    pub fn fingerprint(&self, recording: &Archived) -> Option<Fingerprint> {
        Some(self.sound(recording)?.1)
    }

    /// The waveform of `recording`, unless that has been lost.
    pub fn waveform(&self, recording: &Archived) -> Option<Waveform> {
        self.beside(recording, Shelf::WAVEFORMS)
    }

    /// The segments of `recording`, unless its sound classes have been lost.
    pub fn segments(&self, recording: &Archived) -> Option<Vec<Segment>> {
        Some(Segment::all(&self.sound(recording)?.0, &recording.repeats()))
    }

    /// The stretches of a recording that repeat its own earlier ones, or any that the archive has.
    pub fn repeats_of(&self, repeats: &mut Repeats) -> Result<Vec<Span>, Error> {
        Ok(self.airings(repeats, None, |_| true)?.repeats)
    }

    /// Compares a recording with those that `are_others`. Unless both times are known, those came first.
    pub(crate) fn airings(
        &self,
        ours: &mut Repeats,
        aired: Option<&Aired>,
        are_others: impl Fn(&Archived) -> bool,
    ) -> Result<Airings, Error> {
        let mut airings = Airings { repeats: ours.own().to_vec(), later: Vec::new() };
        if !ours.may_repeat() {
            return Ok(airings);
        }
        let latest = "number > (SELECT max(number) FROM recordings) - ? AND NOT is_superseded";
        let (others, mut hours) =
            (self.read(|connection| catalogue::select(connection, latest, [MOST_COMPARED.0]))?, 0.0);
        let has_room = |other: &&Archived| {
            hours += other.length.hours();
            hours - other.length.hours() < MOST_COMPARED.1
        };
        let others: Vec<_> =
            others.iter().rev().filter(|other| are_others(other)).take_while(has_room).collect();
        let shared_with =
            |other: &&Archived| self.fingerprint(other).map_or(Vec::new(), |print| ours.shared_with(&print));
        for (other, shared) in others.iter().zip(others.par_iter().map(shared_with).collect::<Vec<_>>()) {
            for [here, there] in shared {
                let moment = |aired: &Aired, span: Span| {
                    aired.millis() + if aired.has_clock { span.start.millis() as i64 } else { 0 }
                };
                let both = aired
                    .zip(other.aired.as_ref())
                    .filter(|(a, b)| (a.has_clock && b.has_clock) || a.start.date() != b.start.date());
                match both.map(|(ours, theirs)| moment(ours, here) - moment(theirs, there)) {
                    Some(apart) if apart.unsigned_abs() < SAME_AIRING.millis() => {}
                    Some(..0) => airings.later.push((other.id.clone(), there)),
                    _ => airings.repeats.push(here),
                }
            }
        }
        Ok(Airings { repeats: merged(airings.repeats), ..airings })
    }
}
