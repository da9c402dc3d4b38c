//! Gathers passages into clips, and finds the media and the words for them.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use earmark_archive::{Archive, Media};
use earmark_audio::{ClipType, Decoder, Length, Source, Span, Time};
use earmark_lattice::Word;
use earmark_spot::Transcriber;

use crate::cutter::Cutter;
use crate::listening::Listening;
use crate::passage::Origin;
use crate::reading::Job;
use crate::{Clip, Engine, Error, ErrorKind, Event, Input, Passage};

/// Heard beyond each end of a clip, so that a word on the edge is whole.
const MARGIN: Length = Length::from_millis(3000);
const PADDING: Length = Length::from_millis(5000);
const MERGE: Length = Length::from_millis(2000);

/// How to cut. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipOptions {
    /// Kept before each passage: by default 5 s before a hit, and nothing before a story. An edge
    /// that falls in a word moves out to take all of it.
    pub lead: Option<Length>,
    /// Kept after it, likewise.
    pub tail: Option<Length>,
    /// Clips that are at most this far apart become one: by default 2 s, and stories never do.
    pub merge: Option<Length>,
    /// By default MP4 where there is a picture, and otherwise MP3.
    pub kind: Option<ClipType>,
    /// Where the clips go. It is made if need be, and nothing in it is overwritten.
    pub folder: PathBuf,
}

impl Default for ClipOptions {
    fn default() -> Self {
        Self { lead: None, tail: None, merge: None, kind: None, folder: "clips".into() }
    }
}

impl Engine {
    /// Cuts `passages` as it is read, recording by recording. Transcripts come from `archive`; the
    /// model is loaded only for a URL, or a recording that is not there. An `Err` item stops nothing else.
    pub fn clip(
        &self,
        archive: Option<&Archive>,
        passages: impl IntoIterator<Item = Passage>,
        options: &ClipOptions,
    ) -> impl Iterator<Item = Result<Clip, Error>> {
        let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<Passage>>::new());
        for passage in passages {
            let place = *places.entry(passage.origin.clone()).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(passage);
        }
        groups.into_iter().flat_map(move |mut passages| -> Box<dyn Iterator<Item = _>> {
            passages.sort_by_key(|passage| (passage.span.start, passage.span.end));
            let padded = |passage: &Passage| {
                let usual = if passage.is_story { Length::ZERO } else { PADDING };
                Span::new(
                    passage.span.start - options.lead.unwrap_or(usual),
                    passage.span.end + options.tail.unwrap_or(usual),
                )
            };
            let joins = |passage: &Passage, (last, held): &(Span, Vec<Passage>)| match options.merge {
                None if passage.is_story || held[0].is_story => passage.span == held[0].span,
                merge => padded(passage).start <= last.end + merge.unwrap_or(MERGE),
            };
            let mut clips: Vec<(Span, Vec<Passage>)> = Vec::new();
            for passage in passages {
                match clips.last_mut().filter(|last| joins(&passage, last)) {
                    Some((last, held)) => {
                        last.end = last.end.max(padded(&passage).end);
                        held.push(passage);
                    }
                    None => clips.push((padded(&passage), vec![passage])),
                }
            }
            let spans = clips.iter().map(|(span, _)| span.widened(MARGIN)).collect();
            match self.cutter(archive, &clips[0].1[0].origin, spans) {
                Ok(cutter) => {
                    Box::new(clips.into_iter().map(move |(span, held)| cutter.cut(span, &held, options)))
                }
                Err(error) => Box::new([Err(error)].into_iter()),
            }
        })
    }

    fn cutter(&self, archive: Option<&Archive>, origin: &Origin, spans: Vec<Span>) -> Result<Cutter, Error> {
        let (named, track) = (Source::parse(&origin.recording), origin.track.map(NonZeroUsize::get));
        let refuse = |problem: String| Error::new(ErrorKind::NotCut, format!("{named}: {problem}"));
        let archived = match (archive, &origin.recording_id) {
            (Some(archive), Some(id)) => archive.recording(id)?,
            (Some(archive), None) => archive.recall(&named, track)?,
            (None, _) => None,
        };
        let (source, sha256) = match archive.zip(archived.as_ref()) {
            Some((archive, archived)) if origin.recording_id.is_some() || !named.is_regular_file() => {
                (archive.media(archived)?, archived.sha256.clone())
            }
            _ if named == Source::Stdin => {
                return Err(refuse("what came through a pipe was not kept; spot a file".to_owned()));
            }
            _ => {
                let media =
                    archive.map_or_else(|| Media::examine(&named), |archive| archive.examine(&named))?;
                if origin.recording_id.is_some() && origin.recording_id != media.id(track.unwrap_or(1)) {
                    return Err(refuse(
                        "the file has changed since these hits were found; search it again".to_owned(),
                    ));
                }
                (named.clone(), media.sha256().map(str::to_owned))
            }
        };
        let track = archived
            .as_ref()
            .map_or(track, |archived| Some(archived.track))
            .and_then(NonZeroUsize::new)
            .unwrap_or(NonZeroUsize::MIN);
        let info = Decoder::open(&source, track)?.info().clone();

        let input =
            Input { sources: Vec::new(), track: Some(track), archive: archive.cloned(), only: Some(spans) };
        let stored =
            archived.clone().filter(|archived| archive.is_some_and(|archive| archive.is_complete(archived)));
        let is_stored_url = stored.is_some() && matches!(source, Source::Url(_));
        let job =
            stored.map_or(Job::Hear(source.clone(), None), |stored| Job::Replay(source.clone(), stored));
        let (words, models, end) = self.words(job, &source, &input)?;
        // An address has no hash, so only listening can show that it holds what it did.
        if is_stored_url
            && !are_alike(&words, &self.words(Job::Hear(source.clone(), None), &source, &input)?.0)
        {
            return Err(refuse(
                "it no longer holds what was heard there, so these hits cannot be cut".to_owned(),
            ));
        }
        Ok(Cutter { source, info, archived, sha256, words, models, end })
    }

    /// The words of `source` in the spans that `input` wants, the models that wrote them, and where listening ended.
    fn words(
        &self,
        job: Job,
        source: &Source,
        input: &Input,
    ) -> Result<(Vec<Word>, BTreeSet<String>, Time), Error> {
        let mut models = BTreeSet::new();
        let (mut reader, mut words, mut end, mut job) =
            (Transcriber::default(), Vec::new(), Time::ZERO, Some(job));
        let choose = move |_| Ok(job.take().expect("there is one source"));
        for event in Listening::start(self, vec![Ok(source.clone())], input, choose) {
            match event {
                Ok(Event::Found(_, block)) => {
                    words.extend(reader.push(Some(&block)));
                    models.extend(block.slots.first().map(|_| block.vocabulary.model.clone()));
                    end = block.span.end;
                }
                Err(error) if error.kind() != ErrorKind::PartlyHeard => return Err(error),
                _ => {}
            }
        }
        words.extend(reader.push(None));
        Ok((words, models, end))
    }
}

/// Whether most of the words of `before` are in `now` too, at the same times.
fn are_alike(before: &[Word], now: &[Word]) -> bool {
    let is_there = |word: &&Word| {
        let later = now[now.partition_point(|other| other.span.end <= word.span.start)..].iter();
        later.take_while(|other| other.span.start < word.span.end).any(|other| other.text == word.text)
    };
    4 * before.iter().filter(is_there).count() >= 3 * before.len()
}
