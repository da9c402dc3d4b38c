//! One tape's way from sound to alerts, and into the archive.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use earmark_archive::{Archive, Cause};
use earmark_audio::{Length, Piece, Span, Time};
use earmark_lattice::{Block, Coverage};
use earmark_topics::{Classifier, SpeechReader, Story};
use tracing::warn;

use super::AlertKind;
use super::announcer::Announcer;
use super::desk::Desk;
use super::ear::Ear;
use super::keeper::Heard;
use super::sentry::{Sentry, Stories};
use super::station::Spool;
use crate::workers::Workers;

/// In seconds, the longest that audio waits for its window: for Parakeet and for Whisper, each with few
/// stations for a thread and with many. Longer windows take less work for each second.
const WAITS: [[u64; 2]; 2] = [[7, 12], [14, 24]];
const FEW_STATIONS: usize = 2;
const KEPT_EVERY: Duration = Duration::from_secs(20);
/// A story has ended once the next has lasted this long.
const STORY_SETTLES: Length = Length::from_millis(45_000);
/// A file decodes to nearly the length that was recorded.
const SLACK: Length = Length::from_millis(500);
/// The share of a tape that must have gone unheard.
const WORTH_RETRYING: f64 = 0.1;
/// In bytes. A file that is no larger was cut off before any audio.
const BARE_FILE: u64 = 8192;

pub(super) struct Follower<'a> {
    announcer: &'a mut Announcer,
    desk: Arc<Desk>,
    spool: &'a Spool,
    ear: Ear<'a>,
    /// By watchlist.
    sentries: HashMap<String, Sentry>,
    /// Where the blocks ended when they were last looked at, and when that was.
    seen: (Time, Instant),
    /// What finds stories, and how many blocks it has had.
    speech: (SpeechReader, usize),
    stories: Stories,
    kept_at: Instant,
    is_unkept: bool,
}

impl<'a> Follower<'a> {
    pub fn new(announcer: &'a mut Announcer, workers: &'a Workers, spool: &'a Spool) -> Self {
        let (desk, language) = (announcer.desk.clone(), announcer.station.plan().tuning.language.clone());
        let earlier =
            desk.archive.as_ref().and_then(|archive| heard_before(archive, spool)).unwrap_or_default();
        announcer.station.logbook().turn_page();
        Self {
            ear: Ear::new(workers, language.as_ref(), !desk.engine.hears_music(), earlier),
            announcer,
            desk,
            spool,
            sentries: HashMap::new(),
            seen: (Time::ZERO, Instant::now()),
            speech: (SpeechReader::new(&Classifier::default()), 0),
            stories: Stories::default(),
            kept_at: Instant::now(),
            is_unkept: false,
        }
    }

    /// Takes the next piece; or none, if none has come for a moment.
    pub fn take(&mut self, piece: Option<Piece>) {
        let (wait, is_idle) = (self.wait(), piece.is_none());
        piece.into_iter().for_each(|piece| self.ear.push(piece));
        self.spool.progress().taken = self.ear.position.since(Time::ZERO);
        self.ear.listen(wait, is_idle && Length::from(self.seen.1.elapsed()) >= wait);
        let is_new = self.ear.heard() > self.seen.0;
        let is_due = self.is_unkept && self.kept_at.elapsed() >= KEPT_EVERY;
        // An alert's clip can be cut as soon as it is read.
        let has_alerted = is_new && self.look();
        if is_due {
            self.divide();
            self.look();
        }
        if is_due || has_alerted {
            self.keep();
        }
    }

    /// With audio queuing up, a window takes in all that there is.
    fn wait(&self) -> Length {
        let is_crowded = self.desk.plan().stations.len() > FEW_STATIONS * self.desk.engine.threads();
        let usual =
            Length::from_millis(1000 * WAITS[usize::from(self.ear.is_whispered())][usize::from(is_crowded)]);
        let unheard = (Time::ZERO + self.spool.progress().recorded).since(self.ear.heard());
        self.announcer.station.plan().window.unwrap_or(usual.max(unheard - SLACK))
    }

    /// Raises the alerts that are due, and says whether there were any.
    fn look(&mut self) -> bool {
        let Self { announcer, spool, ear, stories, .. } = self;
        let (plan, mut has_alerted) = (self.desk.plan(), false);
        for watchlist in plan.watchlists.iter().filter(|it| it.covers(&spool.tape.station)) {
            let sentry = self.sentries.entry(watchlist.name.clone()).or_default();
            for (query, hit) in sentry.look(watchlist, &ear.blocks, self.seen.0, stories) {
                let is_repeat = ear.survey.repeats.is_own_repeat(hit.span);
                let id = announcer.hit(spool, watchlist, query, &hit, is_repeat);
                has_alerted |= id.is_some();
                sentry.alerted.extend(id.filter(|_| watchlist.sends_stories).map(|id| (id, hit)));
            }
            for (place, story) in stories.all[..stories.ended].iter().enumerate() {
                let its: Vec<_> = sentry
                    .alerted
                    .extract_if(.., |(_, hit)| stories.ended_around(hit) == Some(place))
                    .collect();
                if !its.is_empty() {
                    announcer.story(spool, watchlist, story, &its, &ear.blocks);
                }
            }
        }
        let heard = ear.heard();
        announcer.end_cool_downs(spool.tape.clock_at(heard).timestamp());
        if heard > self.seen.0 {
            self.log_unheard();
            self.spool.progress().heard = heard.since(Time::ZERO);
            (self.seen, self.is_unkept) = ((heard, Instant::now()), true);
        }
        has_alerted
    }

    fn log_unheard(&mut self) {
        let (station, tape) = (&self.announcer.station, &self.spool.tape);
        let new = self.ear.blocks.iter().rev().take_while(|block| block.span.end > self.seen.0);
        let lost: Vec<_> =
            new.filter(|block| block.coverage == Coverage::NotListened).map(|block| block.span).collect();
        for (span, reason) in lost.into_iter().rev().zip(self.ear.fault.iter().cycle()) {
            station.tally().lost += span.length();
            let times = [span.start, span.end].map(|time| tape.clock_at(time).timestamp());
            let is_new = station.logbook().note(Cause::Overload, times, reason);
            if is_new {
                self.desk.notify(
                    AlertKind::Overload,
                    Some(&station.name),
                    format!("some audio was not heard: {reason}"),
                );
            }
        }
    }

    /// Finds the stories so far. Without the encoder, a tape is one story.
    fn divide(&mut self) {
        let Some(encoder) = self.desk.encoder() else { return };
        let (reader, count) = &mut self.speech;
        self.ear.settled()[*count..].iter().for_each(|block| reader.push(block));
        *count = self.ear.settled().len();
        let all = self.desk.engine.encoder.run(|| Ok(reader.stories_so_far(encoder))).unwrap_or_default();
        let settled = self.ear.heard() - STORY_SETTLES;
        self.stories =
            Stories { ended: all.partition_point(|story| story.span.end <= settled), all, is_final: false };
    }

    /// Makes what has been heard searchable.
    pub fn keep(&mut self) {
        (self.kept_at, self.is_unkept) = (Instant::now(), self.ear.settled().len() < self.ear.blocks.len());
        let Some(archive) = self.desk.archive.as_ref().filter(|_| !self.ear.settled().is_empty()) else {
            return;
        };
        let kept = archive.keep_heard(&self.spool.tape, self.ear.settled(), &self.ear.survey.waveform);
        if let Err(error) = kept.and_then(|recording| archive.keep_stories(&recording, &self.stories.all)) {
            self.desk.complain(error);
        }
    }

    /// Ends the tape. `unreadable` is why its file could not be read, if it had to be and could not.
    pub fn finish(mut self, unreadable: Option<String>) {
        let file = self.desk.folder.join(&self.spool.tape.location);
        let mut may_pass = self.ear.fault.is_some();
        let recorded = self.spool.progress().recorded;
        let missing =
            Some((Time::ZERO + recorded).since(self.ear.position)).filter(|&missing| missing > SLACK);
        if missing.is_some() {
            let unreadable = unreadable.filter(|_| file.metadata().is_ok_and(|file| file.len() > BARE_FILE));
            may_pass |= unreadable.is_some();
            self.ear.fault =
                unreadable.or(Some("it could not be heard as it came, and was not kept".to_owned()));
        }
        self.ear.pass_over(missing.unwrap_or_default(), Coverage::NotListened);
        let (mut reader, count) =
            std::mem::replace(&mut self.speech, (SpeechReader::new(&Classifier::default()), 0));
        let stories = self.desk.encoder().map(|encoder| {
            self.ear.blocks[count..].iter().for_each(|block| reader.push(block));
            self.desk.engine.encoder.run(|| Ok(reader.finish(Some(encoder)).stories())).unwrap_or_default()
        });
        let whole = vec![Story::over(Span::new(Time::ZERO, self.ear.heard()))];
        let all = stories.clone().filter(|stories| !stories.is_empty()).unwrap_or(whole);
        self.stories = Stories { ended: all.len(), all, is_final: true };
        self.look();

        let (mut tape, source) = (self.spool.tape.clone(), &self.announcer.station.plan().source);
        tape.length = self.ear.heard().since(Time::ZERO);
        let problem = std::mem::take(&mut self.ear.shortfall)
            .into_error(source, None)
            .map(|it| it.without_name(source));
        if let Some(reason) = &problem {
            warn!(station = tape.station, reason, "not all was made out");
        }
        if self.desk.archive.is_none() {
            let _ = std::fs::remove_file(file);
            return;
        }
        self.stories.all = stories.clone().unwrap_or_default();
        self.keep();
        // It stays among the unheard tapes, which the next start takes up. A stray sentence in a
        // language that has no model is not worth keeping it from the index and from retention.
        let unheard = self.ear.blocks.iter().filter(|block| block.coverage == Coverage::NotListened);
        let share =
            unheard.map(|block| block.span.length()).sum::<Length>().seconds() / tape.length.seconds();
        if may_pass && share > WORTH_RETRYING && file.exists() {
            return;
        }
        let (blocks, survey) = (self.ear.blocks, self.ear.survey);
        let _ = self.desk.heard.send(Heard { tape, blocks, survey, stories, problem });
    }
}

/// What an earlier watch heard of `spool`, up to anything that it could not. If that cannot be read, it is heard again.
fn heard_before(archive: &Archive, spool: &Spool) -> Option<Vec<Block>> {
    let recording = spool.is_left_over.then(|| archive.recording(&spool.tape.id))?.ok()??;
    let blocks = archive.blocks(&recording, Span::ALL).ok()?.map_while(Result::ok);
    Some(blocks.take_while(|block| block.coverage != Coverage::NotListened).collect())
}
