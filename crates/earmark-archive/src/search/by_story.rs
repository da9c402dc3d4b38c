//! A search's hits, gathered by the stories that they are in.

use std::collections::HashMap;
use std::sync::Arc;

use earmark_audio::{Span, Time};
use earmark_topics::Story;

use super::{Count, Grouping, Mention, Search};
use crate::{Archived, Error};

/// A story that has hits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoryMentions {
    /// Where it is.
    pub recording: Arc<Archived>,
    /// The story. A recording that has not been divided counts as one, with no topic.
    pub story: Story,
    /// Its hits, in time order. There is at least one.
    pub mentions: Vec<Mention>,
}

impl StoryMentions {
    /// How many mentions it has, where terms that hit the same words count once.
    pub fn moments(&self) -> usize {
        1 + self.mentions.windows(2).filter(|pair| pair[1].hit.span.middle() > pair[0].hit.span.end).count()
    }
}

/// Stories that have not been given out, by their recording's number and their start.
#[derive(Default)]
pub(super) struct Gathered(HashMap<(i64, Time), StoryMentions>);

impl Gathered {
    pub fn add(&mut self, mention: &Mention, story: Option<&Story>) {
        let story = story.cloned().unwrap_or_else(|| Story::over(mention.recording.span()));
        let key = (mention.recording.number, story.span.start);
        let start = || StoryMentions { recording: mention.recording.clone(), story, mentions: Vec::new() };
        self.0.entry(key).or_insert_with(start).mentions.push(mention.clone());
    }

    fn take(&mut self, recording: &Archived, story: Option<&Story>) -> Option<StoryMentions> {
        let mut found =
            self.0.remove(&(recording.number, story.map_or(Time::ZERO, |story| story.span.start)))?;
        found.mentions.sort_by_key(|mention| mention.hit.span.start);
        // A hit that only a rival path has may lie in a pause.
        let hold = |span: Span, it: &Mention| {
            Span::new(span.start.min(it.hit.span.start), span.end.max(it.hit.span.end))
        };
        found.story.span = found.mentions.iter().fold(found.story.span, hold);
        Some(found)
    }
}

/// The stories of a [`Search`] that have hits, each where its first would come in the order.
pub struct StorySearch {
    search: Search,
    /// How many more may be given.
    left: usize,
}

impl Search {
    /// Gives stories in place of hits, and a limit counts those. Call it before any hit is read.
    pub fn stories(mut self) -> StorySearch {
        self.gathered = Some(Gathered::default());
        StorySearch { left: self.options.limit.take().unwrap_or(usize::MAX), search: self }
    }
}

impl StorySearch {
    /// How long was listened to in each group, less the recordings that have proved unreadable. No mentions are counted.
    pub fn listening(&self, grouping: Grouping) -> Vec<Count> {
        self.search.blank_tally(grouping, vec!["".into()]).counts().collect()
    }
}

impl Iterator for StorySearch {
    type Item = Result<StoryMentions, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { search, left } = self;
        while *left > 0 {
            let (place, mention) = match search.next_in_listing()? {
                Ok(found) => found,
                Err(error) => return Some(Err(error)),
            };
            let story = search.plan.story_of(place, &mention.hit).ok().flatten();
            if let Some(found) = search.gathered.as_mut()?.take(&mention.recording, story) {
                *left -= 1;
                return Some(Ok(found));
            }
        }
        search.errors.pop_front().map(Err)
    }
}
