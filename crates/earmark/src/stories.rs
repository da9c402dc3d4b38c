//! `earmark stories`, and the stories that a search prints.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, ensure};
use earmark_engine::archive::{StorySearch, TimeZone, has_topic};
use earmark_engine::topics::Story;
use earmark_engine::{Archived, Event, Source, StoryMentionsRecord, StoryRecord};

use crate::arguments::{Location, Stories};
use crate::output::{Format, counted, in_context, place, print, printable, sum_up, tell};
use crate::session::Session;
use crate::{Outcome, cautions};

/// That of the longest built-in topic.
const TOPIC_COLUMN: usize = 25;

fn describe(source: &Source, archived: Option<&Archived>, story: &Story, zone: Option<&TimeZone>) -> String {
    let topic = printable(story.topic.as_deref().unwrap_or("(no topic)"));
    let topic = console::pad_str(&topic, TOPIC_COLUMN, console::Alignment::Left, None);
    let (place, keywords) =
        (place(source, archived, story.span.start, zone), printable(story.keywords.join(", ")));
    format!("{place}  {}  {topic}  {keywords}", story.span).trim_end().to_owned()
}

/// Prints the stories that are wanted.
struct Printer<'a> {
    arguments: &'a Stories,
    /// The topics that are known to exist.
    topics: BTreeSet<String>,
    count: usize,
}

impl Printer<'_> {
    fn line(&mut self, story: &Story, record: StoryRecord, text: impl Fn() -> String) -> Option<String> {
        self.topics.extend(story.topic.clone());
        (has_topic(story, &self.arguments.topics.topics) && !self.is_done()).then(|| {
            self.count += 1;
            self.arguments.printing.format.line(&record).unwrap_or_else(text)
        })
    }

    fn is_done(&self) -> bool {
        self.arguments.limit.is_some_and(|limit| self.count >= limit.get())
    }
}

pub fn run(arguments: Stories, location: &Location) -> Result<Outcome> {
    let mut printer = Printer { arguments: &arguments, topics: BTreeSet::new(), count: 0 };
    let session = match arguments.sources.is_empty() || arguments.redo {
        true => of_archive(&arguments, location, &mut printer)?,
        false => of_sources(&arguments, location, &mut printer)?,
    };
    if !printer.is_done() {
        cautions::check_topics(&arguments.topics.topics, printer.topics)?;
    }
    Ok(session.end(if printer.count == 0 && !arguments.topics.topics.is_empty() {
        Outcome::NoHits
    } else {
        Outcome::Done
    }))
}

fn of_sources(arguments: &Stories, location: &Location, printer: &mut Printer) -> Result<Session> {
    let classifier = (!arguments.judging.is_default()).then(|| arguments.judging.classifier()).transpose()?;
    let archive = arguments.recall.open(location)?.0;
    let (mut session, input) = Session::start(&arguments.sources, &arguments.listening, archive.as_ref());
    printer.topics.extend(classifier.iter().flat_map(|classifier| classifier.model().topics()).cloned());
    session.classify_with(&classifier.clone().unwrap_or_default());
    session.print(arguments.printing.format.header::<StoryRecord>())?;
    for event in session.engine.stories(input, classifier.as_ref()) {
        if let Some(Event::Found(recording, story)) = session.follow(event)? {
            let text = || describe(&recording.source, recording.archived.as_ref(), &story, None);
            session.print(printer.line(&story, StoryRecord::new(&recording, &story), text))?;
        }
        if printer.is_done() {
            break;
        }
    }
    Ok(session)
}

fn of_archive(arguments: &Stories, location: &Location, printer: &mut Printer) -> Result<Session> {
    ensure!(!arguments.recall.no_archive, "with --no-archive, name a recording");
    ensure!(
        arguments.redo || arguments.judging.is_default(),
        "the archive's stories keep the topics that they were given; to give them others, add --redo, or to try a model, name a recording"
    );
    let (archive, selection) = (location.open()?, arguments.choosing.selection()?);
    printer.topics.extend(archive.story_scope(&Default::default())?.topics);
    let recordings: Vec<Arc<Archived>> = if arguments.sources.is_empty() {
        cautions::about_scope(&archive.scope(&selection)?).into_iter().for_each(tell);
        archive.recordings(&selection)?
    } else {
        arguments
            .sources
            .iter()
            .map(|name| archive.named(name, selection.superseded))
            .collect::<Result<Vec<_>, _>>()?
            .concat()
    };
    let classifier = arguments.redo.then(|| arguments.judging.classifier()).transpose()?;
    let (mut session, zone, mut undivided) =
        (Session::new(&arguments.listening.model), selection.timezone.as_ref(), 0);
    let progress = session.counter("recordings");
    // What is kept is what is wanted, so a reader that has had enough lines does not stop the work.
    let mut printed = session.print(arguments.printing.format.header::<StoryRecord>());
    for (done, recording) in recordings.iter().enumerate() {
        let stories = match &classifier {
            Some(classifier) => {
                progress(done, recordings.len());
                session.engine.divide(&archive, recording, classifier).map(Some)
            }
            None if printer.is_done() || printed.is_err() => break,
            None => archive.stories(recording).map_err(Into::into),
        };
        let stories = stories.or_else(|error| session.fail(error).map(|()| Some(Vec::new())))?;
        undivided += usize::from(stories.is_none());
        let chosen = selection.span_of(recording).unwrap_or_default();
        for story in stories.iter().flatten().filter(|story| story.span.overlaps(chosen)) {
            let text = || describe(&recording.source, Some(recording), story, zone);
            printed = printed.and(session.print(printer.line(
                story,
                StoryRecord::of_archived(recording, story, zone),
                text,
            )));
        }
    }
    cautions::about_undivided(undivided, "left out").iter().for_each(|caution| session.tell(caution));
    printed.map(|()| session)
}

pub fn print_found(search: StorySearch, zone: Option<&TimeZone>, format: Format) -> Result<Outcome> {
    let (mut count, mut has_failed) = (0, false);
    print(format.header::<StoryMentionsRecord>())?;
    for found in search {
        has_failed |= found.is_err();
        let Ok(found) = found.map_err(tell) else { continue };
        count += 1;
        print(format.line(&StoryMentionsRecord::new(&found, zone)).unwrap_or_else(|| {
            let (story, first) = (
                describe(&found.recording.source, Some(&found.recording), &found.story, zone),
                &found.mentions[0].hit,
            );
            format!(
                "{story}\n  {} from {}: {}",
                counted(found.moments(), "mention"),
                first.span.start,
                in_context(first)
            )
        }))?;
    }
    sum_up(counted(count, "story"));
    Ok(match count {
        _ if has_failed => Outcome::Failed,
        0 => Outcome::NoHits,
        _ => Outcome::Done,
    })
}
