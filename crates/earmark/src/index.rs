//! `earmark index`.

use std::collections::BTreeMap;

use anyhow::Result;
use earmark_engine::archive::{self, Taken};
use earmark_engine::{Archive, Engine, Event, IndexOptions, Language, RecordingRecord, Source};

use crate::arguments::{Index, Location};
use crate::catalogue::cells;
use crate::output::{printable, sum_up};
use crate::session::Session;
use crate::{Outcome, use_threads};

pub fn run(arguments: Index, location: &Location) -> Result<Outcome> {
    use_threads(arguments.listening.model.threads)?;
    let (format, mut options) = (arguments.printing.format, IndexOptions::default());
    (options.labels, options.redo) = (arguments.labelling.labels(), arguments.redo);
    options.stories =
        (!arguments.no_stories).then(|| arguments.topics.classifier(Default::default())).transpose()?;
    let archive = Archive::create(location.path()?)?;
    let (mut session, input) = Session::start(&arguments.sources, &arguments.listening, None);
    options.stories.iter().for_each(|classifier| session.classify_with(classifier));
    options.fleet = arguments.dispatching.fleet();
    options.fleet.iter_mut().for_each(|fleet| session.show_fleet(fleet));
    let (mut indexing, mut counts) = (session.engine.index(&archive, input, &options)?, BTreeMap::new());
    // The archive is what is wanted, so a reader that has had enough lines does not stop the work.
    let mut printed = session.print(format.header::<RecordingRecord>());
    options.fleet.iter().for_each(|_| session.show_whole_run(indexing.progress()));
    while let Some(event) = indexing.next() {
        session.show_whole_run(indexing.progress());
        let Some(Event::Found(recording, taken)) = session.follow(event)? else { continue };
        *counts.entry(taken.outcome.name()).or_insert(0) += 1;
        printed = printed.and(
            session.print(
                format
                    .line(&RecordingRecord::of_taken(&taken))
                    .unwrap_or_else(|| describe(&recording.source, &taken)),
            ),
        );
        let is_relabelling = (arguments.topics.topic_model.is_some() || arguments.topics.method.is_some())
            && !taken.outcome.is_heard();
        let kept = is_relabelling.then(|| {
            "any stories that it had keep their topics; `earmark stories --redo` changes them".to_owned()
        });
        for note in notes(&taken, &session.engine).into_iter().chain(kept) {
            session.tell(format!("{}: {note}", recording.source));
        }
    }
    let outcome = session.end(Outcome::Done);
    let counts: Vec<_> = counts.iter().map(|(outcome, count)| format!("{count} {outcome}")).collect();
    if !counts.is_empty() {
        sum_up(format!("{}, in the archive at {}", counts.join(", "), archive.path().display()));
    }
    if outcome == Outcome::Failed { Ok(outcome) } else { printed.map(|()| outcome) }
}

fn describe(source: &Source, Taken { recording, outcome, .. }: &Taken) -> String {
    let [id, station, time, length, languages, ..] = &cells(recording, None)[..] else {
        unreachable!("a recording has seven cells")
    };
    let whence = match outcome {
        archive::Outcome::Moved(earlier) => format!("(from {earlier})"),
        archive::Outcome::Copied => format!("(of {})", recording.source),
        _ => String::new(),
    };
    let cells = [
        &format!("{:9}", outcome.name()),
        id,
        station,
        time,
        length,
        languages,
        &source.to_string(),
        &whence,
    ];
    printable(
        cells.map(String::as_str).into_iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("  "),
    )
}

/// What the user may have expected to happen, and did not.
fn notes(
    Taken { recording, outcome, superseded, has_other_details, .. }: &Taken,
    engine: &Engine,
) -> Vec<String> {
    let was_skipped = !outcome.is_heard();
    let mut notes: Vec<_> = superseded
        .iter()
        .map(|old| {
            format!(
                "the file has changed; what it held is kept as {}, and is searched only with --superseded",
                old.id
            )
        })
        .collect();
    if recording.aired.is_none() && superseded.iter().any(|old| old.aired.is_some()) {
        notes.push("it has not taken over the old broadcast time; `earmark edit` gives one".to_owned());
    }
    if was_skipped && !engine.would_hear_as(recording) {
        let languages: Vec<_> =
            recording.languages().map(|code| Language::from_code(code).to_string()).collect();
        let (languages, models) =
            (languages.join(" and "), recording.models().collect::<Vec<_>>().join(" and "));
        notes.push(format!("it was heard as {languages}, by {models}; pass --redo to listen again"));
    }
    if was_skipped && engine.treats_audio() {
        notes.push("it was heard before; --hear-music and --denoise need --redo".to_owned());
    }
    if was_skipped && matches!(recording.source, Source::Url(_)) {
        notes.push(
            "this address was heard before; if it now holds something else, save that as a file and index it"
                .to_owned(),
        );
    }
    if *has_other_details {
        notes.push("it keeps the station and time that it had; `earmark edit` changes them".to_owned());
    }
    notes
}
