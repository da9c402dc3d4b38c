use std::sync::Arc;

use earmark_archive::{Archived, Media};
use earmark_audio::{MediaInfo, Source, Span};
use earmark_lattice::{Block, Coverage};

use crate::{Error, Language};

/// A recording that is being heard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// Where it is. Displays as its path or URL.
    pub source: Source,
    /// Its audio tracks, the one in use, and its length.
    pub info: MediaInfo,
    /// Its place among all the recordings of this run, from 1.
    pub number: usize,
    /// How many recordings this run has.
    pub total: usize,
    /// What the archive has of it, if it is read from there and not heard again.
    pub archived: Option<Archived>,
    /// Set when it is being indexed.
    pub(crate) media: Option<Media>,
}

/// One step of listening. Recordings come in the order given, and each one's events in time order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// A recording has been opened.
    Opened(Arc<Recording>),
    /// A result: a hit, a word or a block, as the method says.
    Found(Arc<Recording>, T),
    /// The recording has words in this language, by this model. It comes once for each pair.
    Detected(Arc<Recording>, Language, String),
    /// A stretch of the recording has been dealt with. Results for its end may still follow.
    Covered(Arc<Recording>, Span, Coverage),
    /// The recording has no more results. If it was not wholly heard, an error came first.
    Closed(Arc<Recording>),
}

/// Replaces each recording's blocks with what `read` makes of them. `read` is given a fresh
/// `reader` for each recording, and no block when the recording ends.
pub(crate) fn read_blocks<R, T>(
    events: impl Iterator<Item = Result<Event<Block>, Error>>,
    reader: impl Fn() -> R,
    read: impl Fn(&mut R, Option<&Block>) -> Vec<T>,
) -> impl Iterator<Item = Result<Event<T>, Error>> {
    let mut current = None;
    events.flat_map(move |event| {
        let mut found = |recording: &Arc<Recording>, block| -> Vec<_> {
            let items = read(current.get_or_insert_with(&reader), block);
            items.into_iter().map(|item| Ok(Event::Found(recording.clone(), item))).collect()
        };
        match &event {
            Ok(Event::Found(recording, block)) => found(recording, Some(block)),
            Ok(Event::Closed(recording)) => {
                let mut events = found(recording, None);
                events.push(Ok(Event::Closed(recording.clone())));
                current = None;
                events
            }
            Ok(Event::Opened(recording)) => vec![Ok(Event::Opened(recording.clone()))],
            Ok(Event::Detected(recording, language, model)) => {
                vec![Ok(Event::Detected(recording.clone(), language.clone(), model.clone()))]
            }
            Ok(Event::Covered(recording, span, coverage)) => {
                vec![Ok(Event::Covered(recording.clone(), *span, *coverage))]
            }
            Err(error) => vec![Err(error.clone())],
        }
    })
}
