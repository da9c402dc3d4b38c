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

/// After this many bad lines and no good one, the input is plainly something else.
const MOST_BAD_LINES: usize = 5;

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
    options.lead = arguments.lead.unwrap_or(options.lead);
    options.tail = arguments.tail.unwrap_or(options.tail);
    options.merge = arguments.merge.unwrap_or(options.merge);
    (options.kind, options.folder) = (arguments.kind, arguments.output.unwrap_or(options.folder));
    let text = read_text(&hits_path(arguments.hits)?)?;
    let (archive, mut session) = (arguments.recall.open(location)?.0, Session::new(&arguments.model));

    let (mut passages, mut bad_lines, mut outcome) = (Vec::new(), 0, Outcome::Done);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        match Passage::parse(line) {
            Ok(passage) => passages.push(passage),
            Err(error) => {
                (bad_lines, outcome) = (bad_lines + 1, Outcome::Failed);
                ensure!(bad_lines < MOST_BAD_LINES || !passages.is_empty(), "line {number}: {error}");
                session.tell(format!("line {number}: {error}"));
            }
        }
    }
    if passages.is_empty() && bad_lines == 0 {
        session.tell("there are no hits to cut");
        return Ok(Outcome::NoHits);
    }
    session.print(format.header::<Clip>())?;
    for clip in session.engine.clone().clip(archive.as_ref(), passages, &options) {
        match clip {
            Ok(clip) => session.print(format.line(&clip).unwrap_or_else(|| {
                printable(format!("{}  {}  {}", clip.clip, clip.span, counted(clip.passages, "hit")))
            }))?,
            Err(error) => session.fail(error)?,
        }
    }
    Ok(session.end(outcome))
}
