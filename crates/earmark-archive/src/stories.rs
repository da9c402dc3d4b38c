//! The stories of each recording. They belong to its lattice, so hearing it again does away with them.

use std::collections::BTreeSet;

use earmark_topics::{Story, is_among};
use rusqlite::OptionalExtension;
use rustc_hash::FxHashMap;

use crate::{Archive, Archived, Error, ErrorKind, Selection};

/// What a [`Selection`]'s stories cannot vouch for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StoryScope {
    /// How many of its recordings have not been divided into stories.
    pub undivided: usize,
    /// The topics that the stories of the others have.
    pub topics: BTreeSet<String>,
}

/// Whether `story` has one of the `topics` that a user typed. With none, any story will do.
pub fn has_topic(story: &Story, topics: &[String]) -> bool {
    topics.is_empty() || story.topic.as_ref().is_some_and(|its| is_among(topics, its))
}

impl Archive {
    /// The stories of `recording`, in order, if it has been divided into them.
    pub fn stories(&self, recording: &Archived) -> Result<Option<Vec<Story>>, Error> {
        let json: Option<String> = self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT stories FROM stories WHERE lattice = ?")?;
            select.query_row([recording.lattice.cast_signed()], |row| row.get(0)).optional()
        })?;
        json.map(|json| serde_json::from_str(&json)).transpose().map_err(|_| {
            let problem = "its stories are damaged; `earmark stories --redo` finds them again";
            Error::new(ErrorKind::Lattice, format!("{}: {problem}", recording.source))
        })
    }

    /// Keeps `stories` as those of `recording`, unless that has since been removed or heard again.
    pub fn keep_stories(&self, recording: &Archived, stories: &[Story]) -> Result<(), Error> {
        let topics: BTreeSet<_> = stories.iter().filter_map(|story| story.topic.as_deref()).collect();
        let (topics, json) = (
            Vec::from_iter(topics).join("\n"),
            serde_json::to_string(stories).expect("stories are plain data"),
        );
        let insert = "INSERT OR REPLACE INTO stories SELECT lattice, ?, ? FROM recordings WHERE id = ? AND lattice = ?";
        self.write(|connection| {
            Ok(connection
                .execute(insert, (topics, json, &recording.id, recording.lattice.cast_signed()))
                .map(drop)?)
        })
    }

    /// For each lattice that has stories, their topics, a line each.
    pub(crate) fn topics_by_lattice(&self) -> Result<FxHashMap<u64, String>, Error> {
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT lattice, topics FROM stories")?;
            select.query_map([], |row| Ok((row.get::<_, i64>(0)?.cast_unsigned(), row.get(1)?)))?.collect()
        })
    }

    /// What is known of the stories in `selection`. Tell users of it, or a filter may hide what it could not judge.
    pub fn story_scope(&self, selection: &Selection) -> Result<StoryScope, Error> {
        let (known, mut topics, mut undivided) = (self.topics_by_lattice()?, BTreeSet::new(), 0);
        for recording in self.listing()?.iter().filter(|recording| selection.span_of(recording).is_some()) {
            match known.get(&recording.lattice) {
                Some(lines) => topics.extend(lines.lines()),
                None => undivided += 1,
            }
        }
        Ok(StoryScope { undivided, topics: topics.into_iter().map(str::to_owned).collect() })
    }
}
