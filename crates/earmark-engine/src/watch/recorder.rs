//! Keeps one station connected, and takes each run of it to the deck.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use earmark_archive::Cause;
use earmark_audio::live::{Break, Chunk, Intake, Relay, RelayOptions, Route};
use earmark_tuner::{Run, TitleObserver, Tuner};
use jiff::{SignedDuration, Timestamp};
use tracing::{info, warn};

use super::TICK;
use super::clock::{Clock, LONGEST_BURST};
use super::deck::Deck;
use super::desk::Desk;
use super::plan::Tuning;
use super::splicer::Splicer;
use super::station::Station;

/// The waits between connections double, from the first of these to the second.
const BACKOFF: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(10));
/// A connection that lasts this long starts them afresh.
const STEADY: Duration = Duration::from_secs(20);
/// A burst is over when audio has come no faster than it airs for this long.
const SETTLED: Duration = Duration::from_secs(1);
const JITTER: SignedDuration = SignedDuration::from_millis(300);

/// Why no more chunks came.
enum End {
    /// The watch is stopping, or the station has changed.
    Unwanted,
    Stalled,
    Broke(Break),
}

pub(super) struct Recorder {
    desk: Arc<Desk>,
    station: Arc<Station>,
    tuning: Tuning,
    tuner: Tuner,
    deck: Deck,
    splicer: Splicer,
    /// When the tape ends that an earlier watch has only just left.
    earlier_end: Option<Timestamp>,
}

fn tuner(station: &Arc<Station>, tuning: &Tuning) -> Tuner {
    let (station, language) = (station.clone(), tuning.language.as_ref().map(|it| it.code().to_owned()));
    let tell = Arc::new(move |title| station.tally().add_title(title));
    Tuner::new(tuning.address.clone(), tuning.keeps_video, TitleObserver { language, tell })
}

impl Recorder {
    pub fn new(desk: Arc<Desk>, station: Arc<Station>) -> Self {
        let (tuning, deck) = (station.plan().tuning.clone(), Deck::new(desk.clone(), station.clone()));
        let (splicer, earlier_end) = Default::default();
        Self { tuner: tuner(&station, &tuning), desk, station, tuning, deck, splicer, earlier_end }
    }

    fn is_over(&self) -> bool {
        self.desk.is_stopping() || self.station.is_dropped()
    }

    fn is_unwanted(&self) -> bool {
        self.is_over() || self.station.plan().tuning != self.tuning
    }

    /// After a quick restart, the server's burst repeats the end of the last tape.
    fn recall(&self) -> Option<(Splicer, Timestamp)> {
        let archive = self.desk.archive.as_ref().filter(|_| !self.tuning.address.is_finite())?;
        let tape = archive.latest_tape(&self.station.name, Timestamp::now() - LONGEST_BURST).ok()??;
        Splicer::after(&tape, &self.desk.folder)
    }

    pub fn run(mut self) {
        if let Some((splicer, end)) = self.recall() {
            (self.splicer, self.earlier_end) = (splicer, Some(end));
        }
        let (mut wait, mut last_fault) = (BACKOFF.0, None::<String>);
        while !self.is_over() {
            if self.station.plan().tuning != self.tuning {
                (self.tuning, wait) = (self.station.plan().tuning.clone(), BACKOFF.0);
                self.tuner = tuner(&self.station, &self.tuning);
                self.lose(Cause::Stopped, "its settings changed");
            }
            let (began, waited_from, goes_on) = (Instant::now(), Timestamp::now(), self.tuner.goes_on());
            self.station.tally().connections += u64::from(!goes_on);
            let fault = self.tuner.connect().and_then(|run| {
                // After a run that could not be read, nobody knows how much is missing.
                let follows = run.follows.filter(|_| last_fault.is_none() || !goes_on);
                if goes_on && follows != Some(Duration::ZERO) {
                    self.lose(
                        Cause::MissingAudio,
                        last_fault.as_deref().unwrap_or("a segment could not be fetched"),
                    );
                }
                self.take(&run, follows)
            });
            last_fault = fault.err();
            if self.is_unwanted() || self.tuner.goes_on() {
                continue;
            }
            if self.desk.plan().stations.iter().all(|it| it.tuning.address.is_finite()) {
                let fault = &mut self.station.tally().fault;
                *fault = last_fault.or(fault.take());
                return;
            }
            self.deck.end.get_or_insert(waited_from);
            self.lose(Cause::LostConnection, last_fault.as_deref().unwrap_or("the stream ended"));
            wait = if began.elapsed() > STEADY { BACKOFF.0 } else { wait };
            let resumes = Instant::now() + wait;
            while (Instant::now() < resumes || !self.tuning.address.may_return()) && !self.is_unwanted() {
                thread::sleep(TICK / 2);
            }
            wait = BACKOFF.1.min(2 * wait);
        }
    }

    fn lose(&self, cause: Cause, reason: &str) {
        let since = self.deck.end.unwrap_or(Timestamp::MAX).min(Timestamp::now());
        if self.station.logbook().begin(cause, since, reason) && cause != Cause::Stopped {
            warn!(station = self.station.name, reason, "{}", cause.words());
        }
    }

    /// Records `run` to its end, through any changes of format.
    fn take(&mut self, run: &Run, mut follows: Option<Duration>) -> Result<(), String> {
        let (mut kept, mut route) = (None, Route::default());
        loop {
            let options = RelayOptions {
                track: self.tuning.track,
                keeps_video: self.tuning.keeps_video,
                route,
                trusts_jumps: self.tuning.address.is_finite(),
            };
            let mut relay = kept
                .take()
                .map_or_else(|| Relay::start(&run.intake, options), Ok)
                .map_err(|it| it.to_string())?;
            self.station.is_receiving.store(true, SeqCst);
            let end = self.receive(&mut relay, run.patience, follows);
            follows.take_if(|_| !matches!(end, End::Broke(Break::UnfitCodec)));
            self.deck.eject();
            self.station.is_receiving.store(false, SeqCst);
            let stalled = format!("no audio came for {} s", run.patience.as_secs());
            match end {
                End::Unwanted => return Ok(()),
                // A pipe cannot be opened again, only waited for.
                End::Stalled if self.tuning.address.is_finite() => {
                    self.lose(Cause::LostConnection, &stalled);
                    kept = Some(relay);
                }
                End::Stalled => return Err(stalled),
                End::Broke(Break::Changed) if matches!(run.intake, Intake::Bytes(_)) => {
                    route = Route::default();
                    self.lose(Cause::MissingAudio, "its format changed");
                    // A file comes too fast for the clock to show what ffmpeg had in hand.
                    self.station.tally().fault = self
                        .tuning
                        .address
                        .is_finite()
                        .then(|| "its format changed, and some seconds there may be missing".to_owned());
                }
                End::Broke(Break::Changed) => return Err("its format changed".to_owned()),
                End::Broke(Break::UnfitCodec) => {
                    route = route.next().ok_or("its picture cannot be kept; set video = false")?;
                    if route == Route::Recoded && self.desk.archive.is_some() {
                        warn!(
                            station = self.station.name,
                            "its audio cannot be kept as it is sent, and is kept as FLAC"
                        );
                    }
                }
                End::Broke(Break::Ended(fault)) => return fault.map_or(Ok(()), Err),
            }
        }
    }

    /// The next chunk, if one comes soon. The run has stalled if it has none by `deadline`.
    fn next(&self, relay: &mut Relay, deadline: Instant) -> Result<Option<Chunk>, End> {
        match relay.next(TICK) {
            _ if self.is_unwanted() => Err(End::Unwanted),
            Ok(None) if Instant::now() > deadline => Err(End::Stalled),
            next => next.map_err(End::Broke),
        }
    }

    fn receive(&mut self, relay: &mut Relay, patience: Duration, follows: Option<Duration>) -> End {
        let (burst, edge, end) = self.burst(relay, patience);
        let Some(mut clock) = self.begin(burst, edge, follows) else { return end.unwrap_or(End::Stalled) };
        if let Some(end) = end {
            return end;
        }
        let mut deadline = Instant::now() + patience;
        loop {
            let chunk = match self.next(relay, deadline) {
                Ok(Some(chunk)) => chunk,
                Ok(None) => continue,
                Err(end) => return end,
            };
            clock.observe(chunk.span.end, Timestamp::now());
            if clock.has_slipped() {
                self.deck.eject();
                clock.correct();
                if self.deck.end.is_some_and(|end| end < clock.time_of(chunk.span.start)) {
                    self.lose(Cause::MissingAudio, "it sent less audio than time had passed");
                }
            }
            self.record(chunk, &mut clock);
            deadline = Instant::now() + patience;
        }
    }

    /// The audio with which a run begins, faster than it airs; the clock that this shows, if it is live; and why
    /// the run ended, if it has.
    fn burst(&self, relay: &mut Relay, patience: Duration) -> (Vec<Chunk>, Option<Clock>, Option<End>) {
        let (mut burst, mut best, mut deadline) =
            (Vec::<Chunk>::new(), None::<(Clock, Instant)>, Instant::now() + patience);
        while best.as_ref().is_none_or(|(_, since)| since.elapsed() < SETTLED) {
            match self.next(relay, deadline) {
                Ok(Some(chunk)) => {
                    let (now, end) = (Timestamp::now(), chunk.span.end);
                    if best.as_ref().is_none_or(|(clock, _)| clock.time_of(end).duration_since(now) > JITTER)
                    {
                        best = Some((Clock::new(end, now), Instant::now()));
                    }
                    burst.push(chunk);
                    deadline = Instant::now() + patience;
                    if end.since(burst[0].span.start) > LONGEST_BURST.into() {
                        return (burst, None, None);
                    }
                }
                Ok(None) => {}
                Err(end) => {
                    let is_live = self.tuner.goes_on() || !matches!(end, End::Broke(Break::Ended(None)));
                    return (burst, best.filter(|_| is_live).map(|(clock, _)| clock), Some(end));
                }
            }
        }
        (burst, best.map(|(clock, _)| clock), None)
    }

    /// Records what is new in `burst`, and returns the run's clock.
    fn begin(
        &mut self,
        mut burst: Vec<Chunk>,
        edge: Option<Clock>,
        follows: Option<Duration>,
    ) -> Option<Clock> {
        let (now, mut start) = (Timestamp::now(), burst.first()?.span.start);
        let repeated = self.splicer.repeated(&burst).filter(|_| follows.is_none());
        // A server that answers with the same short file each time is down, and must not fill the archive.
        if edge.is_none()
            && repeated.is_some_and(|count| count + 1 >= burst.len())
            && self.desk.archive.is_some()
        {
            return None;
        }
        let repeated = repeated.filter(|_| edge.is_some());
        start = burst.drain(..repeated.unwrap_or(0)).next_back().map_or(start, |last| last.span.end);
        let end = self.earlier_end.take().filter(|_| repeated.is_some()).or(self.deck.end);
        let mut clock = match (end, follows.or(repeated.map(|_| Duration::ZERO)), edge) {
            (Some(end), Some(lost), _) => Clock::new(start, end + lost),
            (_, _, Some(edge)) => edge,
            (end, ..) => Clock::new(start, end.unwrap_or(now).max(now)),
        };
        if follows.is_none() {
            info!(station = self.station.name, address = self.tuning.address.to_string(), "receiving");
        }
        burst.into_iter().for_each(|chunk| self.record(chunk, &mut clock));
        Some(clock)
    }

    fn record(&mut self, chunk: Chunk, clock: &mut Clock) {
        self.splicer.push(&chunk);
        self.deck.push(chunk, clock);
    }
}
