//! Takes one station's tapes in order, and feeds each to a follower: from memory, and then from its file.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};

use crossbeam_channel::RecvTimeoutError;
use earmark_audio::{Decoder, Length, Source, Time};
use jiff::Timestamp;

use super::TICK;
use super::announcer::Announcer;
use super::desk::Desk;
use super::follower::Follower;
use super::station::{Spool, Station};

/// Runs until the station has nothing more, or the watch cannot wait.
pub(super) fn listen(desk: &Arc<Desk>, station: &Arc<Station>, recorder: &JoinHandle<()>) {
    let mut announcer = Announcer::new(desk.clone(), station.clone());
    let is_relieved = || desk.is_overdue() || station.is_relieved.load(SeqCst);
    while !is_relieved() {
        // A recorder that is connecting may take a while to notice a stop, and has nothing to add.
        let is_unwanted = desk.is_stopping() || station.is_dropped();
        let has_all = recorder.is_finished() || (is_unwanted && !station.is_receiving.load(SeqCst));
        let next = station.tally().spools.front().cloned();
        match (next, desk.readiness.get(), desk.engine.workers()) {
            (None, ..) if has_all => break,
            (_, Some(Err(_)), _) => break,
            (Some(spool), Some(_), Ok(workers)) => {
                let mut follower = Follower::new(&mut announcer, workers, &spool);
                if let Some(read) = feed(desk, &spool, &mut follower, &is_relieved) {
                    follower.finish(read.err());
                    station.tally().spools.pop_front();
                } else {
                    follower.keep();
                }
            }
            (None, ..) => {
                announcer.end_cool_downs(Timestamp::now());
                thread::sleep(TICK / 4);
            }
            _ => thread::sleep(TICK / 4),
        }
    }
    announcer.end_cool_downs(Timestamp::MAX);
}

/// Nothing, if it was relieved first; or else why the tape's file could not be opened, if it could not.
fn feed(
    desk: &Desk,
    spool: &Spool,
    follower: &mut Follower,
    is_relieved: &dyn Fn() -> bool,
) -> Option<Result<(), String>> {
    let go_on = || (!is_relieved()).then_some(());
    loop {
        go_on()?;
        match spool.live.recv_timeout(TICK) {
            Ok(piece) => follower.take(Some(piece)),
            Err(RecvTimeoutError::Timeout) => follower.take(None),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    spool.progress().is_wanted = true;
    while !spool.progress().has_ended {
        go_on()?;
        thread::sleep(TICK / 4);
    }
    // After a crash, a file may be longer than the catalogue knows.
    let progress = *spool.progress();
    if spool.is_left_over || progress.taken < progress.recorded {
        let (file, mut position) = (Source::File(desk.folder.join(&spool.tape.location)), Time::ZERO);
        let decoder = match Decoder::open(&file, NonZeroUsize::MIN) {
            Ok(decoder) => decoder,
            Err(error) => return Some(Err(error.to_string())),
        };
        // Whatever it lacks is logged as lost.
        for piece in decoder {
            go_on()?;
            let known = (Time::ZERO + progress.taken).since(position);
            position += piece.length();
            if let Some(piece) = Some(piece.after(known)).filter(|piece| piece.length() > Length::ZERO) {
                follower.take(Some(piece));
            }
        }
    }
    Some(Ok(()))
}
