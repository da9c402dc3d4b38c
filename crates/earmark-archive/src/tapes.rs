//! What `watch` records. A tape is a media file within the archive, and becomes a recording as it is heard.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use earmark_audio::{Length, Source, Time};
use earmark_lattice::{Block, Coverage};
use earmark_sound::{Survey, Waveform};
use jiff::{Timestamp, ZonedDateTime};
use rusqlite::Connection;

use crate::disk::{self, Lock};
use crate::error::Fault;
use crate::media::located;
use crate::when::{stored_time, stored_zone};
use crate::{
    Aired, Archive, Archived, Cause, Details, Draft, Error, Heard, Media, catalogue, editing, zone_name,
};

const FOLDER: &str = "media";
/// Bytes of a station's name that a file's name keeps.
const LONGEST_STEM: usize = 80;

/// Up to about an hour of one station.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tape {
    /// That of its recording.
    pub id: String,
    /// Its station.
    pub station: String,
    /// When it starts.
    pub start: ZonedDateTime,
    /// How much has been recorded.
    pub length: Length,
    /// Its file, relative to the archive's folder.
    pub location: PathBuf,
}

/// How long a station's recordings are kept. With none, for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retention {
    /// Their media.
    pub audio: Option<Duration>,
    /// Everything else: what was heard, and the alerts that it raised.
    pub words: Option<Duration>,
}

impl Tape {
    /// An empty one. Its name has the offset from UTC, so the hour that summer time repeats has two names.
    pub fn new(station: &str, start: ZonedDateTime, has_video: bool) -> Self {
        let stem = station.replace(|c: char| !c.is_alphanumeric(), "_");
        let (stem, ending) =
            (&stem[..stem.floor_char_boundary(LONGEST_STEM)], if has_video { "mkv" } else { "mka" });
        let (day, time) = (start.date(), start.strftime("%Y%m%dT%H%M%S%.3f%z"));
        let location = PathBuf::from(format!("{FOLDER}/{stem}/{day}/{stem}_{time}.{ending}"));
        Self { id: id_of(&location), station: station.to_owned(), start, length: Length::ZERO, location }
    }

    /// The time of day at `time` in it.
    pub fn clock_at(&self, time: Time) -> ZonedDateTime {
        self.aired().clock_at(time, None).unwrap_or(self.start.clone())
    }

    /// When what has been recorded ends.
    pub fn end(&self) -> Timestamp {
        self.clock_at(Time::ZERO + self.length).timestamp()
    }

    fn aired(&self) -> Aired {
        Aired { start: self.start.clone(), has_clock: true }
    }

    fn commit(&self, mut draft: Draft, blocks: &[Block], heard: Heard) -> Result<Archived, Error> {
        blocks.iter().try_for_each(|block| draft.push(block))?;
        let details = Details { station: Some(self.station.clone()), aired: Some(self.aired()) };
        Ok(draft.commit(&media_at(&self.location), heard, &details)?.recording)
    }

    pub(crate) fn save(&self, connection: &Connection) -> rusqlite::Result<()> {
        let upsert =
            "INSERT INTO tapes (id, location, station, zone, start, end) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET end = max(end, ?6)";
        let (start, location) = (self.aired().millis(), self.location.to_string_lossy());
        let end = start + self.length.millis().cast_signed();
        connection
            .prepare_cached(upsert)?
            .execute((&self.id, location, &self.station, zone_name(&self.start), start, end))
            .map(drop)
    }
}

fn media_at(location: &Path) -> Media {
    Media { source: Source::File(location.to_owned()), content: None }
}

fn id_of(location: &Path) -> String {
    media_at(location).id(1).expect("a path has an id")
}

/// Drops the alerts of the tape `id`, if it is one. Its row stays for as long as its audio, which retention must find.
pub(crate) fn forget(connection: &Connection, id: &str) -> Result<(), Fault> {
    if connection.prepare_cached("SELECT * FROM tapes WHERE id = ? AND is_held")?.exists([id])? {
        return Err(Error::usage(format!("{id} is held; `earmark hold --release {id}` lets it go")).into());
    }
    connection
        .execute("DELETE FROM undelivered WHERE alert IN (SELECT id FROM alerts WHERE tape = ?)", [id])?;
    connection.execute("DELETE FROM alerts WHERE tape = ?", [id])?;
    Ok(connection.execute("DELETE FROM tapes WHERE id = ? AND NOT has_audio", [id]).map(drop)?)
}

impl Archive {
    /// The right to record here, which lasts until it is dropped. One process has it at a time.
    pub fn claim_for_watching(&self) -> Result<File, Error> {
        let file = self.worded(|| Ok(Lock::Watching.open(self.path())?))?;
        file.try_lock().map(|()| file).map_err(|_| {
            Error::usage(format!(
                "another earmark watch is recording into {}; add the station to its file, or name another --archive",
                self.path().display()
            ))
        })
    }

    /// `path` relative to the archive's folder, if it is among the tapes.
    pub(crate) fn within(&self, path: &Path) -> Option<PathBuf> {
        let path = located(path).strip_prefix(self.path().canonicalize().ok()?).ok()?.to_owned();
        path.starts_with(FOLDER).then_some(path)
    }

    /// The recording of the tape whose file is `source`.
    pub(crate) fn tape_at(&self, source: &Source) -> Option<Archived> {
        let Source::File(path) = source else { return None };
        path.extension().filter(|it| *it == "mka" || *it == "mkv")?;
        self.recording(&id_of(&self.within(path)?)).ok()?
    }

    /// The tapes that have not been heard to their ends, oldest first.
    pub fn unheard_tapes(&self) -> Result<Vec<Tape>, Error> {
        self.select_tapes("NOT is_heard", [])
    }

    /// How much of `tape` has been recorded and not yet heard.
    pub fn backlog(&self, tape: &Tape) -> Result<Length, Error> {
        Ok(tape.length - self.recording(&tape.id)?.map_or(Length::ZERO, |recording| recording.length))
    }

    /// The latest tape of `station` that has audio, if it ends after `since`.
    pub fn latest_tape(&self, station: &str, since: Timestamp) -> Result<Option<Tape>, Error> {
        Ok(self
            .select_tapes("station = ? AND has_audio = 1 AND end > ?", (station, since.as_millisecond()))?
            .pop())
    }

    fn select_tapes(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Tape>, Error> {
        self.read(|connection| {
            let query = format!(
                "SELECT id, location, station, zone, start, end FROM tapes WHERE {condition} ORDER BY start"
            );
            let tape = |row: &rusqlite::Row| {
                let (id, location, station, zone, start, end): (_, String, _, String, i64, i64) =
                    row.try_into()?;
                let length = Length::from_millis((end - start).cast_unsigned());
                let start = stored_time(start).to_zoned_datetime(stored_zone(&zone));
                Ok(Tape { id, station, start, length, location: location.into() })
            };
            connection.prepare_cached(&query)?.query_map(values, tape)?.collect()
        })
    }

    /// Makes `blocks` what has been heard of `tape` so far, which searches then find.
    pub fn keep_heard(&self, tape: &Tape, blocks: &[Block], waveform: &Waveform) -> Result<Archived, Error> {
        let mut draft = self.draft()?;
        draft.waveform = Some(waveform.clone());
        tape.commit(draft, blocks, Heard { track: 1, is_interrupted: true, ..Heard::default() })
    }

    /// Makes `blocks` all that was heard of `tape`, with the `problem` if not all was made out.
    pub fn finish_tape(
        &self,
        tape: &Tape,
        blocks: &[Block],
        survey: Option<Survey>,
        problem: Option<String>,
    ) -> Result<Option<Archived>, Error> {
        let heard = Heard { track: 1, problem, ..Heard::default() };
        let recording = match self.recording(&tape.id)?.filter(|known| !known.is_growing()) {
            None if !blocks.is_empty() => {
                let mut draft = self.draft()?;
                draft.survey = survey;
                Some(tape.commit(draft, blocks, heard)?)
            }
            finished => finished,
        };
        self.write(|connection| {
            tape.save(connection)?;
            if blocks.iter().all(|block| block.coverage != Coverage::NotListened) {
                let made_good =
                    "DELETE FROM outages WHERE station = ? AND cause = ? AND start >= ? AND start < ?";
                connection.execute(
                    made_good,
                    (
                        &tape.station,
                        Cause::Overload.name(),
                        tape.aired().millis(),
                        tape.end().as_millisecond(),
                    ),
                )?;
            }
            Ok(connection.execute("UPDATE tapes SET is_heard = 1 WHERE id = ?", [&tape.id])?)
        })?;
        Ok(recording)
    }

    /// Keeps `recordings` from being deleted, or with `is_held` false, ceases to. Only tapes ever are.
    pub fn hold(&self, recordings: &[Arc<Archived>], is_held: bool) -> Result<(), Error> {
        self.write(|connection| {
            for Archived { id, source, .. } in recordings.iter().map(Arc::as_ref) {
                if connection.execute("UPDATE tapes SET is_held = ? WHERE id = ?", (is_held, id))? == 0 {
                    let problem = "`earmark watch` did not record it, so no retention deletes it";
                    return Err(Error::usage(format!("{source}: {problem}")).into());
                }
            }
            Ok(())
        })
    }

    /// The recordings that are held.
    pub fn held(&self) -> Result<Vec<Archived>, Error> {
        self.read(|connection| {
            catalogue::select(connection, "id IN (SELECT id FROM tapes WHERE is_held)", [])
        })
    }

    /// Deletes what `retention` no longer keeps of `station` at the time `now`, unless it is held or
    /// has yet to be heard. It takes only a few at a time, since alerts wait for it.
    /// Returns how many recordings lost their audio, and how many went altogether.
    pub fn expire(
        &self,
        station: &str,
        retention: Retention,
        now: Timestamp,
    ) -> Result<(usize, usize), Error> {
        let [audio, words] = [retention.audio, retention.words].map(|age| {
            age.and_then(|age| now.checked_sub(age).ok()).map_or(i64::MIN, |it| it.as_millisecond())
        });
        self.write(|connection| {
            let old = |has_audio: bool, before: i64| -> rusqlite::Result<Vec<(String, String)>> {
                let query = "SELECT id, location FROM tapes
                    WHERE station = ? AND has_audio = ? AND end < ? AND is_heard AND NOT is_held LIMIT 20";
                connection
                    .prepare_cached(query)?
                    .query_map((station, has_audio, before), |row| row.try_into())?
                    .collect()
            };
            let silenced = old(true, audio.max(words))?;
            for (id, location) in &silenced {
                let path = self.path().join(location);
                disk::delete(&path)?;
                // Only an empty folder goes.
                let _ = path.parent().map(std::fs::remove_dir);
                connection.execute("UPDATE tapes SET has_audio = 0 WHERE id = ?", [id])?;
            }
            let gone = old(false, words)?;
            for (id, _) in &gone {
                editing::forget(connection, id)?;
            }
            Ok((silenced.len(), gone.len()))
        })
    }
}
