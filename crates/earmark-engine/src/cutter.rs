//! Writes one clip, and the small file that says what it is.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use earmark_archive::Archived;
use earmark_audio::{ClipType, Length, MediaInfo, Source, Span, Time};
use earmark_lattice::Word;
use serde::Serialize;
use serde_json::Value;

use crate::records::Whence;
use crate::{ClipOptions, Error, ErrorKind, Passage};

/// Bytes of a recording's name that a clip's name keeps.
const LONGEST_STEM: usize = 120;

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
pub(crate) struct Cutter {
    pub source: Source,
    pub info: MediaInfo,
    pub archived: Option<Archived>,
    pub sha256: Option<String>,
    /// Those near its passages.
    pub words: Vec<Word>,
    pub models: BTreeSet<String>,
    /// Where its audio ends, or some time after its last passage.
    pub end: Time,
}

impl Cutter {
    pub fn cut(&self, padded: Span, passages: &[Passage], options: &ClipOptions) -> Result<Clip, Error> {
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
            transcript: Word::join(words),
            transcript_note: format!(
                "Machine-made by {}, and not checked. Listen before you quote it.",
                Vec::from_iter(self.models.iter().cloned()).join(" and ")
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
                draft_in(&options.folder, "").map_err(unwritable)?,
                draft_in(&options.folder, "").map_err(unwritable)?,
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

/// A hidden file with the usual permissions, whose name has `ending`.
pub(crate) fn draft_in(folder: &Path, ending: &str) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().suffix(ending).make_in(folder, |path| fs::File::create_new(path))
}
