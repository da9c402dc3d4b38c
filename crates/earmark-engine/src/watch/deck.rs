//! Puts a station's chunks on tapes, which change in a pause at the top of each hour; and notices dead air.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Sender, unbounded};
use earmark_archive::{Cause, Entry, Tape};
use earmark_audio::live::{Chunk, Reel};
use earmark_audio::{Length, Piece};
use jiff::Timestamp;
use tracing::warn;

use super::TICK;
use super::clock::Clock;
use super::desk::Desk;
use super::station::{Spool, Station};
use crate::cautions::roughly;

/// In seconds.
const HOUR: i64 = 3600;
/// No tape is made shorter than this by the hour, or by the hope of room on the disk.
const SHORTEST: Length = Length::from_millis(60_000);
/// A tape that is due to change waits this long for a long pause, and as long again for a short one.
const CHOOSY: Length = Length::from_millis(15_000);
/// A pause has less than this share of the recent power.
const PAUSE: f32 = 0.02;
const POWER_MEMORY: f32 = 0.9;
/// Dead air has less power than this: -55 dB of full scale.
const SILENT: f32 = 3e-6;
/// How much of a station's sound may wait in memory: 8 MB.
const MOST_IN_MEMORY: Length = Length::from_millis(120_000);

pub(super) struct Deck {
    desk: Arc<Desk>,
    station: Arc<Station>,
    open: Option<Open>,
    first_start: Option<Timestamp>,
    /// When the audio so far ends.
    pub end: Option<Timestamp>,
    silent_since: Option<Timestamp>,
    recent_power: f32,
    /// How many chunks in a row have been a pause.
    pause: usize,
}

struct Open {
    tape: Tape,
    spool: Arc<Spool>,
    live: Option<Sender<Piece>>,
    /// None while the disk has no room.
    reel: Option<Reel>,
    /// The length from which it should change.
    due: Length,
}

impl Deck {
    pub fn new(desk: Arc<Desk>, station: Arc<Station>) -> Self {
        let (open, first_start, end, silent_since, recent_power, pause) = Default::default();
        Self { desk, station, open, first_start, end, silent_since, recent_power, pause }
    }

    pub fn push(&mut self, chunk: Chunk, clock: &mut Clock) {
        let power = match &chunk.piece {
            Piece::Samples(samples) => {
                samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32
            }
            Piece::Gap(_) => 0.0,
        };
        self.recent_power = POWER_MEMORY * self.recent_power + (1.0 - POWER_MEMORY) * power;
        self.pause = if power <= SILENT.max(PAUSE * self.recent_power) { self.pause + 1 } else { 0 };
        if self.should_change() {
            self.close();
            clock.correct();
        }
        let times = [chunk.span.start, chunk.span.end].map(|position| clock.time_of(position));
        let mut open = self.open.take().unwrap_or_else(|| self.begin(&chunk, times[0]));
        let written = open.reel.as_mut().map(|reel| reel.push(&chunk)).transpose().unwrap_or_else(|error| {
            self.cannot_keep(&error);
            open.reel = None;
            None
        });
        let length = chunk.span.length();
        open.tape.length += length;
        self.log(&chunk.piece, power, times, &open.tape);
        let mut tally = self.station.tally();
        (tally.received, tally.is_ahead) = (tally.received + length, clock.is_ahead());
        tally.bytes += written.unwrap_or(0) as u64;
        drop(tally);
        self.hand_over(&mut open, chunk.piece, clock.is_ahead());
        (self.open, self.end) = (Some(open), Some(times[1]));
    }

    fn cannot_keep(&self, error: &std::io::Error) {
        self.desk.complain(format!("cannot keep the audio of {}: {error}", self.station.name));
    }

    fn hand_over(&self, open: &mut Open, piece: Piece, can_wait: bool) {
        let is_full = || self.station.tally().sum(|it| it.sent - it.taken) > MOST_IN_MEMORY;
        while can_wait && is_full() && !self.desk.is_stopping() {
            std::thread::sleep(TICK / 20);
        }
        open.live.take_if(|_| is_full());
        let mut progress = open.spool.progress();
        progress.recorded = open.tape.length;
        if open.live.as_ref().is_some_and(|live| live.send(piece).is_ok()) {
            progress.sent = open.tape.length;
        }
    }

    fn log(&mut self, piece: &Piece, power: f32, [start, end]: [Timestamp; 2], tape: &Tape) {
        let limit = self.station.plan().dead_air;
        let mut logbook = self.station.logbook();
        (logbook.tape, logbook.until) = (Some(tape.clone()), Some(end));
        if let Piece::Gap(_) = piece {
            let reason =
                format!("its timestamps jumped by {}", roughly(end.duration_since(start).unsigned_abs()));
            logbook.note(Cause::MissingAudio, [start, end], &reason);
            drop(logbook);
            warn!(station = self.station.name, reason, "missing audio");
            if self.station.plan().tuning.address.is_finite() {
                self.station.tally().fault = Some(format!("some of its audio is missing: {reason}"));
            }
            return;
        }
        logbook.resume(start, power > SILENT);
        self.silent_since = (power <= SILENT).then(|| self.silent_since.unwrap_or(start));
        if let Some(since) =
            self.silent_since.filter(|&since| end.duration_since(since).unsigned_abs() >= limit)
        {
            logbook.begin(
                Cause::DeadAir,
                since,
                &format!("connected, but silent for over {}", roughly(limit)),
            );
        }
    }

    fn should_change(&mut self) -> bool {
        let Some(Open { tape, spool, reel, due, .. }) = &mut self.open else { return false };
        // A tape is kept whole or not at all, and only a finished one can be heard from its file.
        let has_room = self.desk.disk.lock().has_room;
        let is_wrongly_kept =
            if has_room { reel.is_none() && tape.length >= SHORTEST } else { reel.is_some() };
        if is_wrongly_kept || spool.progress().is_wanted {
            *due = tape.length.min(*due);
        }
        let overdue = (tape.length - *due).samples() / CHOOSY.samples();
        tape.length >= *due && self.pause as u64 + overdue >= 2
    }

    fn begin(&mut self, chunk: &Chunk, time: Timestamp) -> Open {
        let start = time.to_zoned_datetime(self.station.plan().tuning.zone.clone());
        let into_hour = (time.as_second() + i64::from(start.offset().seconds())).rem_euclid(HOUR);
        let [to_hour, hour] =
            [HOUR - into_hour, HOUR].map(|seconds| Length::from_millis(1000 * seconds.cast_unsigned()));
        let (tape, station) = (Tape::new(&self.station.name, start, chunk.has_video()), &self.station);
        let has_room = self.desk.disk.lock().has_room;
        let reel = has_room.then(|| Reel::create(&self.desk.folder.join(&tape.location), chunk)).transpose();
        let reel = reel.unwrap_or_else(|error| {
            self.cannot_keep(&error);
            None
        });
        let offset = Duration::try_from(time.duration_since(*self.first_start.get_or_insert(time)))
            .unwrap_or_default()
            .into();
        let (live, receiver) = unbounded();
        let spool = Arc::new(Spool::new(tape.clone(), offset, receiver));
        station.logbook().write(Entry::Tape(tape.clone()));
        station.tally().spools.push_back(spool.clone());
        Open {
            tape,
            spool,
            live: Some(live),
            reel,
            due: if to_hour < SHORTEST { to_hour + hour } else { to_hour },
        }
    }

    /// Ends the tape in hand, if there is one.
    fn close(&mut self) {
        let Some(Open { tape, spool, reel, .. }) = self.open.take() else { return };
        if let Some(Err(error)) = reel.map(Reel::finish) {
            self.cannot_keep(&error);
        }
        let mut logbook = self.station.logbook();
        logbook.tape = None;
        logbook.write(Entry::Tape(tape));
        spool.progress().has_ended = true;
    }

    /// Ends it because its run has ended.
    pub fn eject(&mut self) {
        self.close();
        self.silent_since = None;
    }
}

impl Drop for Deck {
    fn drop(&mut self) {
        self.close();
    }
}
