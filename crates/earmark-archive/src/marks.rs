//! What users have said of hits. A mark names a term and a time, so it outlasts hearing the recording again.

use earmark_audio::Span;
use earmark_spot::{Hit, is_same_mention, is_same_term};
use serde::{Deserialize, Serialize};

use crate::{Archive, Archived, Error, catalogue};

const MOST_MARKS: usize = 10_000;
/// In characters.
const LONGEST_TERM: usize = 200;

/// What a user said of a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// The term is spoken there.
    Right,
    /// It is not. Searches leave the hit out, and operators do not see it.
    Wrong,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Marked {
    term: String,
    span: Span,
    mark: Mark,
}

impl Marked {
    fn concerns(&self, term: &str, span: Span) -> bool {
        is_same_mention(self.span, span) && is_same_term(&self.term, term)
    }
}

impl Archived {
    /// The mark on `hit`, if it has one.
    pub fn mark_on(&self, hit: &Hit) -> Option<Mark> {
        self.marks.iter().find(|marked| marked.concerns(&hit.query, hit.span)).map(|marked| marked.mark)
    }

    pub(crate) fn is_wrong(&self, hit: &Hit) -> bool {
        self.mark_on(hit) == Some(Mark::Wrong)
    }
}

impl Archive {
    /// Puts `mark` on the hit of `term` at `span` in the recording `id`, in place of any that it had.
    pub fn mark(&self, id: &str, term: &str, span: Span, mark: Option<Mark>) -> Result<(), Error> {
        let term = term.trim();
        if !(1..=LONGEST_TERM).contains(&term.chars().count()) {
            return Err(Error::usage(format!("a term has from 1 to {LONGEST_TERM} characters")));
        }
        self.write(|connection| {
            let recording = catalogue::by_id(connection, id)?.ok_or_else(|| Error::no_recording(id))?;
            recording.part(span)?;
            let mut marks = recording.marks;
            marks.retain(|marked| !marked.concerns(term, span));
            marks.extend(mark.map(|mark| Marked { term: term.to_owned(), span, mark }));
            if marks.len() > MOST_MARKS {
                return Err(Error::usage(format!("a recording has at most {MOST_MARKS} marks")).into());
            }
            let update = "UPDATE recordings SET marks = ? WHERE id = ?";
            Ok(connection.execute(update, (catalogue::to_json(&marks), id)).map(drop)?)
        })
    }
}
