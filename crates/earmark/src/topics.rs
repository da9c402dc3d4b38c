//! `earmark topics show`.

use anyhow::{Result, ensure};
use earmark_engine::topics::{TopicWindow, Windowing, plot_topics};
use earmark_engine::{Event, Length, WindowRecord};

use crate::Outcome;
use crate::arguments::{Location, ShowTopics};
use crate::output::{printable, write_file};
use crate::session::Session;

const STEP: Length = Length::from_millis(10_000);
const TOPICS_SHOWN: usize = 3;

pub fn show(arguments: ShowTopics, location: &Location) -> Result<Outcome> {
    let windowing = Windowing::new(arguments.window, arguments.step.unwrap_or(STEP.min(arguments.window)))?;
    let (classifier, format, archive) =
        (arguments.judging.classifier()?, arguments.printing.format, arguments.recall.open(location)?.0);
    let ((mut session, input), mut windows) =
        (Session::start(&arguments.sources, &arguments.listening, archive.as_ref()), Vec::new());
    session.classify_with(&classifier);
    let mut printed = session.print(format.header::<WindowRecord>());
    for event in session.engine.topics(input, &classifier, windowing) {
        match (session.follow(event)?, &arguments.plot) {
            (Some(Event::Opened(recording)), plot) if recording.total > 1 => {
                ensure!(plot.is_none(), "a plot is of one recording; pass one file");
                let heading =
                    (format == Default::default()).then(|| format!("# {}", printable(&recording.source)));
                session.print(heading)?;
            }
            (Some(Event::Found(recording, window)), plot) => {
                let line =
                    format.line(&WindowRecord::new(&recording, &window)).unwrap_or_else(|| describe(&window));
                printed = printed.and(session.print(line));
                // A reader that has had enough lines does not stop the plot.
                match plot {
                    Some(_) => windows.push(window),
                    None if printed.is_err() => break,
                    None => {}
                }
            }
            (Some(Event::Closed(recording)), Some(path)) => {
                write_file(path, &plot_topics(&recording.source.to_string(), &windows))?
            }
            _ => {}
        }
    }
    printed.map(|()| session.end(Outcome::Done))
}

fn describe(TopicWindow { span, topics, .. }: &TopicWindow) -> String {
    let best: Vec<_> =
        topics.iter().take(TOPICS_SHOWN).map(|it| format!("{} {:.2}", it.topic, it.score)).collect();
    printable(format!("{span}  {}", if best.is_empty() { "(no topic)".to_owned() } else { best.join(", ") }))
}
