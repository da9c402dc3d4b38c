//! Each feature, as each interface offers it.

use std::num::NonZeroUsize;

use anyhow::Result;
use earmark_engine::archive::Grouping;
use earmark_engine::topics::{Classifier, Windowing};
use earmark_engine::{
    Aliases, Archive, ClipOptions, Focus, IndexOptions, Input, Order, Passage, Player, Query, Report,
    SearchOptions, Selection, Sound, Span, denoise,
};

use super::Trial;
use Subject::{Archive as Many, Recording as One};

#[derive(PartialEq)]
pub(super) enum Subject {
    /// One recording, which the archive has.
    Recording,
    /// Many hours.
    Archive,
}

/// In a command or a path, AUDIO, TERM and ID stand for the trial's, and FRESH for a new path.
pub(super) struct Feature {
    pub name: &'static str,
    pub subject: Subject,
    pub command: Option<&'static str>,
    pub library: fn(&Trial) -> Result<()>,
    pub http: Option<&'static str>,
}

const fn feature(
    name: &'static str,
    subject: Subject,
    [command, http]: [&'static str; 2],
    library: fn(&Trial) -> Result<()>,
) -> Feature {
    const fn given(text: &str) -> Option<&str> {
        if text.is_empty() { None } else { Some(text) }
    }
    Feature { name, subject, command: given(command), library, http: given(http) }
}

fn drain<T, E: Into<anyhow::Error>>(mut items: impl Iterator<Item = Result<T, E>>) -> Result<()> {
    items.try_for_each(|item| item.map(drop).map_err(Into::into))
}

fn query(trial: &Trial, template: &str) -> Result<Vec<Query>> {
    Ok(vec![Query::parse(&trial.filled(template), &Aliases::default())?])
}

fn first_page(trial: &Trial, template: &str) -> Result<()> {
    let mut options = SearchOptions::default();
    (options.order, options.limit) = (Order::Newest, Some(25));
    drain(trial.archive.search(query(trial, template)?, &options)?)
}

pub(super) const FEATURES: [Feature; 18] = [
    feature("Spot", One, ["spot AUDIO -k TERM --no-archive", ""], |it| {
        drain(it.engine.spot(Input::new([&it.audio]), &it.terms()?))
    }),
    feature("Index", One, ["index AUDIO --archive FRESH", "uploads?name=a.mp3"], |it| {
        drain(it.engine.index(
            &Archive::create(it.fresh())?,
            Input::new([&it.audio]),
            &IndexOptions::default(),
        )?)
    }),
    feature("Spot, once indexed", One, ["spot AUDIO -k TERM", "search?q=TERM&limit=1000"], |it| {
        drain(it.engine.spot(it.input(), &it.terms()?))
    }),
    feature("Transcript", One, ["transcript AUDIO", "recordings/ID/transcript"], |it| {
        drain(it.engine.transcribe(it.input()))
    }),
    feature("Explain", One, ["explain TERM AUDIO", ""], |it| {
        drain(it.engine.explain(it.input(), &it.terms()?, Focus::NearestMisses(5)))
    }),
    feature("Stories", One, ["stories AUDIO", "recordings/ID"], |it| {
        drain(it.engine.stories(it.input(), None))
    }),
    feature("Topics", One, ["topics show AUDIO", "recordings/ID/topics"], |it| {
        drain(it.engine.topics(it.input(), &Classifier::default(), Windowing::default()))
    }),
    feature("Segment", One, ["segment AUDIO --no-archive", ""], |it| {
        drain(it.engine.segments(Input::new([&it.audio])))
    }),
    feature("Denoise", One, ["denoise AUDIO FRESH.wav", ""], |it| {
        Ok(denoise(&it.recording.source, NonZeroUsize::MIN, &it.fresh().with_extension("wav"), false)?)
    }),
    feature("Clip all of it", One, ["", "recordings/ID/clip"], |it| {
        let mut options = ClipOptions::default();
        options.folder = it.fresh();
        drain(it.engine.clip(
            Some(&it.archive),
            [Passage::of_span(&it.recording, it.recording.span())],
            &options,
        ))
    }),
    feature("Play all of it", One, ["", "recordings/ID/audio"], |it| {
        let (player, sound, mut done) = (Player::new(&it.archive), Sound::new(&it.recording, Span::ALL)?, 0);
        while done < sound.size() {
            done += player.read(&sound, done..sound.size())?.len() as u64;
        }
        Ok(())
    }),
    feature("Search, 25 hits", Many, ["search TERM --order newest --limit 25", "search?q=TERM"], |it| {
        first_page(it, "TERM")
    }),
    feature(
        "Search with NEAR",
        Many,
        ["search TERM NEAR/30s people --order newest --limit 25", "search?q=TERM NEAR/30s people"],
        |it| first_page(it, "TERM NEAR/30s people"),
    ),
    feature("Count", Many, ["search TERM --count-by day", "trends?q=TERM&by=day"], |it| {
        drain(
            it.archive
                .search(query(it, "TERM")?, &SearchOptions::default())?
                .tally(Grouping::Day)
                .1
                .into_iter()
                .map(Err::<(), _>),
        )
    }),
    feature("Report", Many, ["report TERM", ""], |it| {
        Ok(Report::new(&it.archive, query(it, "TERM")?, &SearchOptions::default())
            .map(|report| drop(report.to_html()))?)
    }),
    feature("List", Many, ["list", "recordings?limit=1000"], |it| {
        Ok(it.archive.recordings(&Selection::default()).map(drop)?)
    }),
    feature("Check", Many, ["check", ""], |it| Ok(Archive::check(it.archive.path()).map(drop)?)),
    feature("Back up", Many, ["backup FRESH", ""], |it| Ok(it.archive.backup(it.fresh()).map(drop)?)),
];
