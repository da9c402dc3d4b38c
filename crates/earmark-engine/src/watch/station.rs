//! What one station's recorder and listener share.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossbeam_channel::Receiver;
use earmark_archive::Tape;
use earmark_audio::{Length, Piece};
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};

use super::StationStatus;
use super::logbook::Logbook;
use super::plan::StationPlan;

const MOST_TITLES: usize = 200;

pub(super) struct Station {
    pub name: String,
    pub plan: Mutex<Arc<StationPlan>>,
    pub logbook: Mutex<Logbook>,
    tally: Mutex<Tally>,
    /// Set when it leaves the plan. What it has recorded is still heard.
    pub is_dropped: AtomicBool,
    /// Set if it then comes back. A new crew takes over what is left.
    pub is_relieved: AtomicBool,
    /// Whether its recorder may have audio that its listener has not been told of.
    pub is_receiving: AtomicBool,
}

#[derive(Default)]
pub(super) struct Tally {
    /// The tapes that have not been heard to their ends, in order.
    pub spools: VecDeque<Arc<Spool>>,
    /// Each with when it was announced.
    titles: VecDeque<(Timestamp, String)>,
    /// Whether its audio comes faster than it could air, as a file's does.
    pub is_ahead: bool,
    pub received: Length,
    pub lost: Length,
    pub connections: u64,
    pub hits: u64,
    pub bytes: u64,
    /// What went wrong with a file or a pipe.
    pub fault: Option<String>,
}

/// A tape on its way from the recorder to the listener.
pub(super) struct Spool {
    /// As it was when it began.
    pub tape: Tape,
    /// From the start of the station's first tape to that of this one.
    pub offset: Length,
    /// Whether an earlier watch left it.
    pub is_left_over: bool,
    /// Its sound, until it ends or memory holds too much. The rest is then only in its file.
    pub live: Receiver<Piece>,
    progress: Mutex<Progress>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub recorded: Length,
    /// How much was put in memory, how much the listener has taken, and how much of that it has heard.
    pub sent: Length,
    pub taken: Length,
    pub heard: Length,
    /// Whether the listener is waiting for its file.
    pub is_wanted: bool,
    pub has_ended: bool,
}

impl Spool {
    pub fn new(tape: Tape, offset: Length, live: Receiver<Piece>) -> Self {
        Self { tape, offset, is_left_over: false, live, progress: Mutex::default() }
    }

    pub fn left_over(tape: Tape, heard: Length) -> Self {
        let progress =
            Mutex::new(Progress { recorded: tape.length, heard, has_ended: true, ..Progress::default() });
        Self {
            is_left_over: true,
            progress,
            ..Self::new(tape, Length::ZERO, crossbeam_channel::bounded(0).1)
        }
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock()
    }
}

impl Tally {
    pub fn sum(&self, part: impl Fn(Progress) -> Length) -> Length {
        self.spools.iter().map(|spool| part(*spool.progress())).sum()
    }

    pub fn add_title(&mut self, title: String) {
        if self.titles.back().is_none_or(|(_, last)| *last != title) {
            self.titles.drain(..self.titles.len().saturating_sub(MOST_TITLES));
            self.titles.push_back((Timestamp::now(), title));
        }
    }

    /// The title at `time`, or the first if that is before any.
    pub fn title_at(&self, time: Timestamp) -> Option<String> {
        let (_, title) = self.titles.iter().rfind(|(since, _)| *since <= time).or(self.titles.front())?;
        Some(title.clone()).filter(|title| !title.is_empty())
    }
}

impl Station {
    pub fn new(plan: Arc<StationPlan>, logbook: Logbook) -> Self {
        let (tally, is_dropped, is_relieved, is_receiving) = Default::default();
        let (name, plan, logbook) = (plan.name.clone(), Mutex::new(plan), Mutex::new(logbook));
        Self { name, plan, logbook, tally, is_dropped, is_relieved, is_receiving }
    }

    pub fn plan(&self) -> Arc<StationPlan> {
        self.plan.lock().clone()
    }

    pub fn logbook(&self) -> MutexGuard<'_, Logbook> {
        self.logbook.lock()
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock()
    }

    pub fn is_dropped(&self) -> bool {
        self.is_dropped.load(SeqCst)
    }

    pub fn status(&self) -> StationStatus {
        let state = self.logbook().state();
        let tally = self.tally();
        let Tally { received, lost, connections, hits, bytes, .. } = *tally;
        let (title, delay) = (tally.title_at(Timestamp::MAX), tally.sum(|it| it.recorded - it.heard));
        StationStatus {
            name: self.name.clone(),
            state,
            title,
            received,
            delay,
            lost,
            connections,
            hits,
            bytes,
        }
    }
}
