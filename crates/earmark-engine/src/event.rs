use std::sync::Arc;

use earmark_archive::{Archived, Media};
use earmark_audio::{MediaInfo, Source, Span, Time};
use earmark_lattice::{Block, Coverage};
use earmark_topics::Story;

use crate::fleet::Receipt;
use crate::stream::SharedSurvey;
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
    pub(crate) survey: SharedSurvey,
    /// Set when a worker heard it: any stories that it found.
    pub(crate) received: Option<Arc<(Option<Vec<Story>>, Receipt)>>,
}

impl Recording {
    /// How much of it comes before `time`, from 0 to 1; or 0, if its length is not known.
    pub(crate) fn share_before(&self, time: Time) -> f64 {
        self.info.length.map_or(0.0, |length| (time.seconds() / length.seconds()).min(1.0))
    }

    /// Whether what is said in `span`, which has been heard, has aired before: earlier in this recording, or
    /// if it is archived, in another.
    pub fn is_repeat(&self, span: Span) -> bool {
        match &self.archived {
            Some(archived) => archived.is_repeat(span),
            None => self.survey.lock().repeats.is_own_repeat(span),
        }
    }
}

/// One step of listening. Recordings come in the order given, and each one's events in time order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// A recording has been opened.
    Opened(Arc<Recording>),
    /// A result: a hit, a word, a story or a block, as the method says.
    Found(Arc<Recording>, T),
    /// The recording has words in this language, by this model. It comes once for each pair.
    Detected(Arc<Recording>, Language, String),
    /// A stretch of the recording has been dealt with. Results for its end may still follow.
    Covered(Arc<Recording>, Span, Coverage),
    /// The recording has no more results. If it was not wholly heard, an error came first.
    Closed(Arc<Recording>),
}

impl<T> Event<T> {
    /// What was found; or else the same event, for results of any other type.
    fn split<U>(self) -> Result<(Arc<Recording>, T), Event<U>> {
        Err(match self {
            Self::Found(recording, result) => return Ok((recording, result)),
            Self::Opened(recording) => Event::Opened(recording),
            Self::Detected(recording, language, model) => Event::Detected(recording, language, model),
            Self::Covered(recording, span, coverage) => Event::Covered(recording, span, coverage),
            Self::Closed(recording) => Event::Closed(recording),
        })
    }
}

impl<T> Event<Result<T, Error>> {
    pub(crate) fn transpose(self) -> Result<Event<T>, Error> {
        self.split().map_or_else(Ok, |(recording, result)| Ok(Event::Found(recording, result?)))
    }
}

/// Replaces each recording's blocks with what `read` makes of them. `read` is given a fresh
/// `reader` for each recording, and no block when the recording ends.
pub(crate) fn read_blocks<R, T>(
    events: impl Iterator<Item = Result<Event<Block>, Error>>,
    reader: impl Fn(&Recording) -> R,
    read: impl Fn(&mut R, Option<&Block>) -> Vec<T>,
) -> impl Iterator<Item = Result<Event<T>, Error>> {
    let mut current = None;
    events.flat_map(move |event| {
        let mut found = |recording: &Arc<Recording>, block| -> Vec<_> {
            let items = read(current.get_or_insert_with(|| reader(recording)), block);
            items.into_iter().map(|item| Ok(Event::Found(recording.clone(), item))).collect()
        };
        match event.map(Event::split) {
            Ok(Ok((recording, block))) => found(&recording, Some(&block)),
            Ok(Err(Event::Closed(recording))) => {
                let mut events = found(&recording, None);
                events.push(Ok(Event::Closed(recording)));
                current = None;
                events
            }
            Ok(Err(other)) => vec![Ok(other)],
            Err(error) => vec![Err(error)],
        }
    })
}
