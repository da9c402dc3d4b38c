//! The slow work on the archive, which no station should wait for: finishing tapes, the index, and retention.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use earmark_archive::{Archive, Tape};
use earmark_lattice::Block;
use earmark_sound::Survey;
use earmark_topics::Story;
use jiff::Timestamp;
use tracing::info;

use super::TICK;
use super::desk::Desk;
use crate::Error;

const TIDIED_EVERY: Duration = Duration::from_secs(30);
const INDEXED_EVERY: Duration = Duration::from_secs(300);
/// Dropping expired words can rewrite the whole index.
const PURGED_EVERY: Duration = Duration::from_secs(24 * 3600);
/// Tapes that wait in memory for room on the disk. Older ones are heard again at the next start.
const MOST_WAITING: usize = 100;

/// A tape that has been heard to its end.
pub(super) struct Heard {
    pub tape: Tape,
    pub blocks: Vec<Block>,
    pub survey: Survey,
    pub stories: Option<Vec<Story>>,
    pub problem: Option<String>,
}

struct Keeper<'a> {
    desk: &'a Desk,
    archive: &'a Archive,
    waiting: VecDeque<Heard>,
    /// When the index first lacked a finished tape, and when it first held an expired one.
    unindexed: Option<Instant>,
    unpurged: Option<Instant>,
}

/// Runs until `is_last` and nothing is left, or the watch cannot wait.
pub(super) fn keep(desk: &Desk, archive: &Archive, heard: &Receiver<Heard>, is_last: impl Fn() -> bool) {
    let mut keeper =
        Keeper { desk, archive, waiting: VecDeque::new(), unindexed: Some(Instant::now()), unpurged: None };
    let mut tidied = None::<Instant>;
    while !(is_last() && heard.is_empty() || desk.is_overdue()) {
        let new = heard.recv_timeout(TICK).ok();
        let is_due = tidied.is_none_or(|at| at.elapsed() > TIDIED_EVERY);
        let has_work = is_due || new.is_some();
        keeper.waiting.drain(..keeper.waiting.len().saturating_sub(MOST_WAITING));
        keeper.waiting.extend(new);
        let finished = if has_work { keeper.finish_tapes() } else { Ok(()) };
        tidied = if is_due { Some(Instant::now()) } else { tidied };
        finished
            .and(if is_due { keeper.tidy() } else { Ok(()) })
            .unwrap_or_else(|error| desk.complain(error));
    }
    archive.sweep().unwrap_or_else(|error| desk.complain(error));
}

impl Keeper<'_> {
    fn finish_tapes(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for heard in std::mem::take(&mut self.waiting) {
            if let Err(error) = self.desk.engine.encoder.run(|| finish(self.archive, &heard)) {
                outcome = Err(error);
                self.waiting.push_back(heard);
            }
            self.unindexed.get_or_insert_with(Instant::now);
        }
        outcome
    }

    fn tidy(&mut self) -> Result<(), Error> {
        for station in self.desk.plan().stations.iter().filter(|it| it.retention != Default::default()) {
            let (mut audio, mut words) = (0, 0);
            while let batch @ ((1.., _) | (_, 1..)) =
                self.archive.expire(&station.name, station.retention, Timestamp::now())?
            {
                (audio, words) = (audio + batch.0, words + batch.1);
                if self.desk.is_overdue() {
                    break;
                }
                std::thread::sleep(TICK / 10);
            }
            if audio + words > 0 {
                info!(station = station.name, audio, words, "deleted what its retention no longer keeps");
            }
            self.unpurged = self.unpurged.or((words > 0).then(Instant::now));
        }
        self.archive.sweep()?;
        if self.unpurged.take_if(|since| since.elapsed() > PURGED_EVERY).is_some() {
            self.archive.finish_index()?;
        } else if self.unindexed.take_if(|since| since.elapsed() > INDEXED_EVERY).is_some() {
            self.archive.extend_index()?;
        }
        Ok(())
    }
}

fn finish(archive: &Archive, Heard { tape, blocks, survey, stories, problem }: &Heard) -> Result<(), Error> {
    let recording = archive.finish_tape(tape, blocks, Some(survey.clone()), problem.clone())?;
    Ok(recording
        .zip(stories.as_ref())
        .map_or(Ok(()), |(recording, stories)| archive.keep_stories(&recording, stories))?)
}
