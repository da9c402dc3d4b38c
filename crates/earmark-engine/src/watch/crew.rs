//! The two threads of one station, and the alerts about its health.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use earmark_audio::Length;
use jiff::Timestamp;

use super::desk::Desk;
use super::logbook::Logbook;
use super::plan::StationPlan;
use super::recorder::Recorder;
use super::station::{Spool, Station};
use super::{AlertKind, listener};
use crate::Error;
use crate::cautions::roughly;

/// A station is behind with more than the first of these unheard, until it has less than the second.
const BEHIND: (Length, Length) = (Length::from_millis(90_000), Length::from_millis(30_000));

pub(super) struct Crew {
    pub station: Arc<Station>,
    pub listener: JoinHandle<()>,
    is_behind: bool,
}

impl Crew {
    pub fn start(desk: &Arc<Desk>, plan: &Arc<StationPlan>) -> Self {
        let earlier = desk
            .archive
            .as_ref()
            .map(|archive| Ok::<_, Error>((archive.watched()?, archive.unheard_tapes()?)));
        let (watched, tapes) =
            earlier.transpose().map_err(|error| desk.complain(error)).ok().flatten().unwrap_or_default();
        let last_watched =
            watched.iter().find(|it| it.station == plan.name && !it.is_retired).map(|it| &it.until);
        let station = Arc::new(Station::new(
            plan.clone(),
            Logbook::new(&plan.name, plan.tuning.zone.clone(), last_watched),
        ));
        let left_over = tapes.into_iter().filter(|tape| tape.station == plan.name);
        for tape in left_over {
            let recording = desk.archive.as_ref().and_then(|archive| archive.recording(&tape.id).ok()?);
            station
                .tally()
                .spools
                .push_back(Arc::new(Spool::left_over(tape, recording.map_or(Length::ZERO, |it| it.length))));
        }
        let recorder = Recorder::new(desk.clone(), station.clone());
        let (recorder, desk, ours) = (thread::spawn(|| recorder.run()), desk.clone(), station.clone());
        let listener = thread::spawn(move || {
            // A station that died of a bug must not look like one that has nothing to say, so the watch ends.
            let _guard = StopOnPanic(&desk);
            listener::listen(&desk, &ours, &recorder);
            if recorder.is_finished() {
                recorder.join().unwrap_or_else(|bug| std::panic::resume_unwind(bug));
            }
        });
        Self { station, listener, is_behind: false }
    }

    /// Raises any alerts that are due about it.
    pub fn report(&mut self, desk: &Arc<Desk>) {
        let (station, delay) = (&self.station, self.station.status().delay);
        let down_after = station.plan().down_after;
        let mut notices = station.logbook().take_notices(Timestamp::now(), down_after);
        let is_behind = !station.tally().is_ahead && delay > if self.is_behind { BEHIND.1 } else { BEHIND.0 };
        match (std::mem::replace(&mut self.is_behind, is_behind), is_behind) {
            (false, true) => {
                let delay = roughly(delay.into());
                notices.push((
                    AlertKind::Overload,
                    format!("listening is {delay} behind; recording goes on, and alerts will come late"),
                ));
            }
            (true, false) => notices.push((AlertKind::CaughtUp, "listening has caught up".to_owned())),
            _ => {}
        }
        notices.into_iter().for_each(|(kind, news)| desk.notify(kind, Some(&station.name), news));
    }
}

struct StopOnPanic<'a>(&'a Desk);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.stop();
        }
    }
}
