//! `earmark spot`.

use anyhow::Result;
use earmark_engine::{Event, HitRecord, Keyword, Terms};

use crate::Outcome;
use crate::arguments::{Location, Spot};
use crate::hits::{HitPrinter, Shown};
use crate::session::Session;

pub fn run(arguments: Spot, location: &Location) -> Result<Outcome> {
    let (archive, aliases) = arguments.recall.open(location)?;
    let keywords = arguments.terms.read(&aliases)?;
    let terms = Terms::new(&keywords, arguments.matching.options()?)?;
    let labels: Vec<_> = keywords.iter().map(Keyword::label).collect();
    let mut printer = HitPrinter::new(&arguments.output, &arguments.terms, &labels, &keywords)?;

    let (mut session, input) = Session::start(&arguments.sources, &arguments.listening, archive.as_ref());
    session.seek(&terms);
    session.print(printer.header())?;
    for event in session.engine.spot(input, &terms) {
        let Some(Event::Found(recording, hit)) = session.follow(event)? else { continue };
        let (source, archived, record) =
            (&recording.source, recording.archived.as_ref(), HitRecord::new(&recording, &hit));
        session.print(printer.line(Shown {
            query: &hit.query,
            source,
            archived,
            zone: None,
            hit: &hit,
            record,
        })?)?;
        if arguments.output.limit.is_some_and(|limit| printer.count == limit.get()) {
            break;
        }
    }
    let (last, outcome) = printer.finish();
    session.print(last)?;
    Ok(session.end(outcome))
}
