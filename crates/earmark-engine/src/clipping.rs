//! Cuts passages out as audio or video, each with a small file that says what it is.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use earmark_archive::{Archive, Archived, Media};
use earmark_audio::{ClipType, Decoder, Length, MediaInfo, Source, Span, Time};
use earmark_lattice::{Word, WordReader};
use serde::Serialize;
use serde_json::Value;

use crate::listening::Listening;
use crate::passage::Origin;
use crate::reading::Job;
use crate::records::Whence;
use crate::{Engine, Error, ErrorKind, Event, Input, Passage};

/// Heard beyond each end of a clip, so that a word on the edge is whole.
const MARGIN: Length = Length::from_millis(3000);
/// Bytes of a recording's name that a clip's name keeps.
const LONGEST_STEM: usize = 120;

/// How to cut. Start from [`Default`] and set the fields that matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipOptions {
    /// Kept before each passage. An edge that falls in a word moves out to take all of it.
    pub lead: Length,
    /// Kept after it, likewise.
    pub tail: Length,
    /// Clips that are at most this far apart become one.
    pub merge: Length,
    /// By default MP4 where there is a picture, and otherwise MP3.
    pub kind: Option<ClipType>,
    /// Where the clips go. It is made if need be, and nothing in it is overwritten.
    pub folder: PathBuf,
}

impl Default for ClipOptions {
    fn default() -> Self {
        let [lead, tail, merge] = [5000, 5000, 2000].map(Length::from_millis);
        Self { lead, tail, merge, kind: None, folder: "clips".into() }
    }
}

/// A clip that was cut. It serialises as `earmark clip` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Clip {
    /// Its path.
    pub clip: String,
    /// The path of the file beside it.
    pub notes: String,
    /// The path or URL that it was cut from.
    pub recording: String,
    /// Where it lies in that.
    #[serde(flatten)]
    pub span: Span,
    /// How many passages it holds.
    pub passages: usize,
    #[serde(flatten)]
    whence: Whence,
}

/// The file beside a clip.
#[derive(Serialize)]
struct Notes<'a> {
    recording: String,
    sha256: Option<&'a str>,
    track: usize,
    #[serde(flatten)]
    span: Span,
    #[serde(flatten)]
    whence: &'a Whence,
    transcript: String,
    transcript_note: String,
    hits: Vec<&'a Value>,
}

/// One recording, ready to be cut.
struct Cutter {
    source: Source,
    info: MediaInfo,
    archived: Option<Archived>,
    sha256: Option<String>,
    /// Those near its passages.
    words: Vec<Word>,
    model: String,
    /// Where its audio ends, or some time after its last passage.
    end: Time,
}

impl Engine {
    /// Cuts `passages` as it is read, recording by recording. Transcripts come from `archive`; the
    /// model is loaded only for a recording that is not there. An `Err` item stops nothing else.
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
                Span::new(passage.span.start - options.lead, passage.span.end + options.tail)
            };
            let mut clips: Vec<(Span, Vec<Passage>)> = Vec::new();
            for passage in passages {
                match clips.last_mut().filter(|(last, _)| padded(&passage).start <= last.end + options.merge)
                {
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
        let model = stored.as_ref().map_or(self.model(), |stored| &stored.model).to_owned();
        let choose = move |source: Source| {
            Ok(stored.clone().map_or(Job::Hear(source.clone(), None), |stored| Job::Replay(source, stored)))
        };
        let (mut reader, mut words, mut end) = (WordReader::default(), Vec::new(), Time::ZERO);
        for event in Listening::start(self, vec![Ok(source.clone())], &input, choose) {
            match event {
                Ok(Event::Found(_, block)) => {
                    words.extend(reader.push_block(&block));
                    end = block.span.end;
                }
                Err(error) if error.kind() != ErrorKind::PartlyHeard => return Err(error),
                _ => {}
            }
        }
        words.extend(reader.flush());
        Ok(Cutter { source, info, archived, sha256, words, model, end })
    }
}

impl Cutter {
    fn cut(&self, padded: Span, passages: &[Passage], options: &ClipOptions) -> Result<Clip, Error> {
        let refuse = |problem: String| Error::new(ErrorKind::NotCut, format!("{}: {problem}", self.source));
        if let Some(late) = passages.iter().find(|passage| passage.span.start >= self.end) {
            return Err(refuse(format!("{} is past the end of its audio, {}", late.span.start, self.end)));
        }
        let first = self.words.partition_point(|word| word.span.end <= padded.start);
        let words =
            &self.words[first..self.words.partition_point(|word| word.span.start < padded.end).max(first)];
        let whole_words = words.iter().fold(padded, |span, word| {
            Span::new(span.start.min(word.span.start), span.end.max(word.span.end))
        });
        let span = whole_words.within(Span::new(Time::ZERO, self.end));
        if span.length() == Length::ZERO {
            return Err(refuse(format!(
                "the clip at {} would be empty; give it a --lead or a --tail",
                span.start
            )));
        }
        let whence = Whence::new(self.archived.as_ref(), span.start, None);
        let notes = Notes {
            recording: self.source.to_string(),
            sha256: self.sha256.as_deref(),
            track: self.info.track,
            span,
            whence: &whence,
            transcript: words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "),
            transcript_note: format!(
                "Machine-made by {}, and not checked. Listen before you quote it.",
                self.model
            ),
            hits: passages.iter().map(|passage| &passage.line).collect(),
        };
        let notes = serde_json::to_string_pretty(&notes).expect("notes are plain data") + "\n";

        let kind = options.kind.unwrap_or(if self.info.has_video { ClipType::Mp4 } else { ClipType::Mp3 });
        let unwritable = |error: io::Error| {
            refuse(format!("cannot write a clip in {}: {error}", options.folder.display()))
        };
        fs::create_dir_all(&options.folder).map_err(unwritable)?;
        let [clip, beside] = self.paths(span, kind, &options.folder, &notes);
        if !clip.exists() {
            let (clip_draft, mut notes_draft) = (
                draft_in(&options.folder).map_err(unwritable)?,
                draft_in(&options.folder).map_err(unwritable)?,
            );
            earmark_audio::cut(&self.source, &self.info, span, kind, clip_draft.path())
                .map_err(|error| Error::new(ErrorKind::NotCut, error))?;
            notes_draft.write_all(notes.as_bytes()).map_err(unwritable)?;
            notes_draft
                .persist(&beside)
                .and_then(|_| clip_draft.persist_noclobber(&clip))
                .map_err(|error| unwritable(error.error))?;
        }
        let [clip, notes] = [clip, beside].map(|path| path.display().to_string());
        Ok(Clip { clip, notes, recording: self.source.to_string(), span, passages: passages.len(), whence })
    }

    /// For the clip and its notes: the first names that are free, or that this same clip has.
    fn paths(&self, span: Span, kind: ClipType, folder: &Path, notes: &str) -> [PathBuf; 2] {
        let name = self.source.to_string();
        let stem = earmark_eval::nist_name(
            name.split('?').next().filter(|_| !self.source.is_regular_file()).unwrap_or(&name),
        );
        let stem = stem.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_");
        let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_start_matches(['-', '.']);
        let clock = span.start.clock('.').replace(':', "-");
        let paths = |attempt: usize| {
            let suffix = if attempt == 1 { String::new() } else { format!("_{attempt}") };
            let clip = format!("{stem}_{}{suffix}.{}", &clock[..clock.len() - 4], kind.ending());
            [folder.join(&clip), folder.join(clip + ".json")]
        };
        let is_usable = |[clip, beside]: &[PathBuf; 2]| {
            (!clip.exists() && !beside.exists())
                || fs::read(beside).is_ok_and(|known| known == notes.as_bytes())
        };
        (1..).map(paths).find(is_usable).expect("some name is free")
    }
}

fn draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))
}
