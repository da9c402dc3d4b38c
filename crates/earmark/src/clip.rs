//! `earmark clip`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use earmark_engine::eval::read_text;
use earmark_engine::{Clip, ClipOptions, Passage};

use crate::Outcome;
use crate::arguments::{self, Location};
use crate::output::{counted, printable};
use crate::session::Session;

/// The file of hits, or standard input unless nothing is piped to it.
pub fn hits_path(given: Option<PathBuf>) -> Result<PathBuf> {
    ensure!(
        given.is_some() || !std::io::stdin().is_terminal(),
        "name a file of hits, or pipe in those of `earmark search … --format jsonl`"
    );
    Ok(given.unwrap_or("-".into()))
}

pub fn run(arguments: arguments::Clip, location: &Location) -> Result<Outcome> {
    let (format, mut options) = (arguments.printing.format, ClipOptions::default());
    (options.lead, options.tail, options.merge) = (arguments.lead, arguments.tail, arguments.merge);
    (options.kind, options.folder) = (arguments.kind, arguments.output.unwrap_or(options.folder));
    let text = read_text(&hits_path(arguments.hits)?)?;
    let (archive, mut session) = (arguments.recall.open(location)?.0, Session::new(&arguments.model));

    let (mut passages, mut outcome) = (Vec::new(), Outcome::Done);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        match Passage::parse(line) {
            Ok(passage) => passages.push(passage),
            Err(error) => {
                // Where there is no JSON at all, once is enough.
                ensure!(text.contains('{'), "{error}");
                outcome = Outcome::Failed;
                session.tell(format!("line {number}: {error}"));
            }
        }
    }
    if passages.is_empty() && outcome == Outcome::Done {
        session.tell("there are no hits to cut");
        return Ok(Outcome::NoHits);
    }
    session.print(format.header::<Clip>())?;
    for clip in session.engine.clone().clip(archive.as_ref(), passages, &options) {
        match clip {
            Ok(clip) => session.print(format.line(&clip).unwrap_or_else(|| {
                printable(format!("{}  {}  {}", clip.clip, clip.span, counted(clip.passages, "passage")))
            }))?,
            Err(error) => session.fail(error)?,
        }
    }
    Ok(session.end(outcome))
}
