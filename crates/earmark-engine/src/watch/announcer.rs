//! Words one station's hits and stories as alerts.

use std::sync::Arc;

use earmark_archive::AlertEntry;
use earmark_audio::{Length, Source, Span};
use earmark_lattice::{Block, Word};
use earmark_spot::{Hit, Transcriber};
use earmark_topics::Story;
use jiff::Timestamp;
use serde_json::json;

use super::alert::Draft;
use super::cooling::Cooling;
use super::desk::Desk;
use super::plan::Watchlist;
use super::station::{Spool, Station};
use super::{AlertKind, LiveHit};
use crate::cautions::{counted, roughly};
use crate::records::Whence;
use crate::{HitRecord, StoryRecord};

/// Characters before a hit that tell it from another mention.
const TELLING: usize = 12;

pub(super) struct Announcer {
    pub desk: Arc<Desk>,
    pub station: Arc<Station>,
    cooling: Cooling,
}

impl Announcer {
    pub fn new(desk: Arc<Desk>, station: Arc<Station>) -> Self {
        Self { desk, station, cooling: Cooling::default() }
    }

    /// What lines call the audio of `spool`, and the track there.
    fn origin(&self, spool: &Spool) -> (Source, usize) {
        let plan = self.station.plan();
        match self.desk.archive {
            Some(_) => (Source::File(self.desk.folder.join(&spool.tape.location)), 1),
            None => (plan.source.clone(), plan.tuning.track.get()),
        }
    }

    fn draft<'a>(
        &self,
        kind: AlertKind,
        spool: &'a Spool,
        span: Span,
        subject: String,
        news: String,
    ) -> (Draft<'a>, Whence) {
        let (tape, clock) = (&spool.tape, spool.tape.clock_at(span.start));
        let (id, during) = (
            self.desk.archive.as_ref().map(|_| &*tape.id),
            [clock.timestamp(), tape.clock_at(span.end).timestamp()],
        );
        let entry = AlertEntry {
            subject,
            station: Some(&tape.station),
            tape: id,
            during,
            words: String::new(),
            may_repeat: spool.offset == Length::ZERO,
        };
        let whence = Whence::live(id, &tape.station, &clock);
        (Draft { kind, entry, clock, news, fields: Vec::new(), hit: None }, whence)
    }

    /// Returns its alert's id, unless it was held back.
    pub fn hit(
        &mut self,
        spool: &Spool,
        watchlist: &Watchlist,
        query: Arc<str>,
        hit: &Hit,
        is_repeat: bool,
    ) -> Option<String> {
        let time = spool.tape.clock_at(hit.span.start).timestamp();
        self.station.tally().hits += 1;
        self.end_cool_downs(time);
        self.cooling.admits(&watchlist.name, &hit.query, time, watchlist.cool_down).then_some(())?;

        let subject = json!([watchlist.name, query, hit.query]).to_string();
        let news = format!("{} ({}, {:.2}) in \"{}\"", hit.query, watchlist.name, hit.score, hit.context());
        let ((mut draft, whence), (source, track)) =
            (self.draft(AlertKind::Hit, spool, hit.span, subject, news), self.origin(spool));
        draft.entry.words = hit.before.chars().rev().take(TELLING).collect();
        let mut hit = hit.clone();
        if self.desk.archive.is_none() {
            hit.span = Span::new(hit.span.start + spool.offset, hit.span.end + spool.offset);
        }
        let record = HitRecord::live(&query, &source, track, &hit, is_repeat, whence);
        let title = self.station.tally().title_at(time);
        draft.fields = vec![json!({"watchlist": watchlist.name}), json!(record), json!({"title": title})];
        draft.hit = Some(LiveHit { query, source, hit, record });
        Some(self.desk.raise(draft, &watchlist.recipients))
    }

    /// `alerted` are the story's hits, with the ids of their alerts.
    pub fn story(
        &self,
        spool: &Spool,
        watchlist: &Watchlist,
        story: &Story,
        alerted: &[(String, Hit)],
        blocks: &[Block],
    ) {
        let (ids, mut terms): (Vec<_>, Vec<_>) = alerted.iter().map(|(id, hit)| (id, &*hit.query)).unzip();
        terms.sort_unstable();
        terms.dedup();
        let length = roughly(story.span.length().into());
        let topic = story.topic.as_ref().map_or(String::new(), |topic| format!(" ({topic})"));
        let news = format!("the whole story that has {}: {length}{topic}", terms.join(", "));
        // A story is a duplicate only if it has the same first hit, since its bounds may move.
        let (mut draft, whence) = self.draft(
            AlertKind::Story,
            spool,
            story.span,
            json!([watchlist.name, ids[0]]).to_string(),
            news,
        );
        let (source, track) = self.origin(spool);
        let more = json!({"terms": terms, "alerts": ids, "transcript": transcript(blocks, story.span)});
        draft.fields = vec![
            json!({"watchlist": watchlist.name}),
            json!(StoryRecord::with(&source, track, story, whence)),
            more,
        ];
        self.desk.raise(draft, &watchlist.recipients);
    }

    /// Tells of the cool-downs that are over by `time`, and held hits back.
    pub fn end_cool_downs(&mut self, time: Timestamp) {
        for (name, term, began, count) in self.cooling.expire(time) {
            let (plan, station) = (self.desk.plan(), self.station.plan());
            let news =
                format!("{} of {term} held back by the cool-down of {name}", counted(count, "more mention"));
            let mut draft =
                Draft::notice(AlertKind::HeldBack, Some(&station.name), &station.tuning.zone, news);
            (draft.entry.subject, draft.entry.during) = (json!([name, term]).to_string(), [began; 2]);
            draft.fields = vec![json!({"watchlist": name, "term": term, "held_back": count})];
            self.desk.raise(
                draft,
                plan.watchlists.iter().find(|it| it.name == name).map_or(&[], |it| &it.recipients),
            );
        }
    }
}

fn transcript(blocks: &[Block], span: Span) -> String {
    let mut transcriber = Transcriber::default();
    let within = blocks.iter().filter(|block| block.span.overlaps(span)).map(Some).chain([None]);
    let words: Vec<_> = within.flat_map(|block| transcriber.push(block)).collect();
    Word::join(words.iter().filter(|word| span.holds(word.span.middle())))
}
