//! Where audio comes from.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Error, ErrorKind};

/// Files in a folder with these endings are passed over. It lists what cannot be a recording, not
/// what can, so that an unfamiliar format is tried rather than silently left out. The last
/// few are those of an archive's own files.
const NOT_RECORDINGS: &str = "ass bmp csv ctm cue db doc docx gif heic htm html ini jpeg jpg json jsonl log \
    lrc m3u m3u8 md md5 nfo odt pdf pls png rtf rttm sha256 srt svg tif tiff toml tsv txt vtt webp xls xlsx \
    xml yaml yml earmark-partial lattice lock sound sqlite sqlite-journal vocabulary waveform words";

/// One recording to listen to.
#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    /// An audio or video file. A folder is expanded by [`Source::expand`].
    File(PathBuf),
    /// A file or stream on the network.
    Url(String),
    /// Standard input, in any format that can be read without seeking.
    Stdin,
}

impl Source {
    /// Reads a source as it is typed on a command line: `-`, a URL or a path.
    pub fn parse(text: impl AsRef<OsStr>) -> Self {
        let text = text.as_ref();
        let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.bytes().all(|b| b.is_ascii_alphabetic());
        match text.to_str().map(|text| (text, text.split_once("://"))) {
            Some(("-", _)) => Self::Stdin,
            Some((_, Some((scheme, rest)))) if is_scheme(scheme) => {
                Self::Url(format!("{}://{rest}", scheme.to_ascii_lowercase()))
            }
            _ => Self::File(text.into()),
        }
    }

    /// The recordings that this source stands for: itself or, for a folder, every file below it
    /// in name order, except hidden files, documents, pictures and playlists.
    pub fn expand(self) -> Vec<Result<Source, Error>> {
        let folder = match &self {
            Self::File(path) if path.is_dir() => path,
            _ => return vec![Ok(self)],
        };
        let found: Vec<_> = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            })
            .filter_map(|entry| match entry {
                Ok(entry) if entry.file_type().is_file() && may_be_recording(entry.path()) => {
                    Some(Ok(Self::File(entry.into_path())))
                }
                Ok(_) => None,
                Err(error) => Some(Err(Error::new(ErrorKind::Unreadable, folder.display(), error))),
            })
            .collect();
        if found.is_empty() {
            return vec![Err(Error::new(
                ErrorKind::NoAudio,
                self,
                "this folder holds no audio or video files",
            ))];
        }
        found
    }

    /// Whether the source is an ordinary file, which can be opened early and left waiting.
    pub fn is_regular_file(&self) -> bool {
        matches!(self, Self::File(path) if path.is_file())
    }

    /// The password in a URL of the form `scheme://user:password@host/`.
    pub(crate) fn password(&self) -> Option<&str> {
        let Self::Url(url) = self else { return None };
        let rest = url.split_once("://")?.1;
        let authority = rest.split(['/', '?', '#']).next()?;
        // A password that holds one of those marks cuts the authority short, leaving a false port.
        let after_colon = authority.rsplit_once(':')?.1;
        let is_whole = authority.contains(['@', ']']) || after_colon.parse::<u16>().is_ok();
        Some(if is_whole { authority } else { rest }.rsplit_once('@')?.0.split_once(':')?.1)
    }

    /// `text` with this source's password, if it has one, blanked out.
    pub(crate) fn redact(&self, text: &str) -> String {
        match self.password() {
            Some(password) => text.replace(&format!(":{password}@"), ":***@"),
            None => text.to_owned(),
        }
    }
}

fn may_be_recording(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    !NOT_RECORDINGS.split_whitespace().any(|other| ending.eq_ignore_ascii_case(other))
}

/// The path, the URL without its password, or `-`.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => f.write_str(&self.redact(url)),
            Self::Stdin => f.write_str("-"),
        }
    }
}

/// As [`fmt::Display`], so that no log gets the password either.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_told_apart() {
        assert_eq!(Source::parse("-"), Source::Stdin);
        assert_eq!(Source::parse("HTTP://a/B.mp3"), Source::Url("http://a/B.mp3".into()));
        for path in ["news 12:00.mp3", "-x.mp3", "concat:a|b", "c://news.mp3"] {
            assert_eq!(Source::parse(path), Source::File(path.into()));
        }
    }

    #[test]
    fn a_password_is_never_shown() {
        assert_eq!(format!("{:?}", Source::parse("http://me:pa#s/s@host/")), "\"http://me:***@host/\"");
        assert_eq!(Source::parse("http://me:p@ss@host:80/a@b").to_string(), "http://me:***@host:80/a@b");
        assert_eq!(Source::parse("http://host:80/a:b@c").to_string(), "http://host:80/a:b@c");
    }

    #[test]
    fn a_folder_yields_everything_that_may_be_a_recording() {
        let folder = tempfile::tempdir().unwrap();
        let expand = || Source::File(folder.path().into()).expand();
        assert_eq!(expand()[0].as_ref().unwrap_err().kind(), ErrorKind::NoAudio);

        std::fs::create_dir(folder.path().join("late")).unwrap();
        for name in ["b.MP3", "a.odd", "late/c", "notes.TXT", "cover.jpg", ".DS_Store"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let found: Vec<_> = expand().into_iter().map(Result::unwrap).collect();
        assert_eq!(found, ["a.odd", "b.MP3", "late/c"].map(|name| Source::File(folder.path().join(name))));
    }
}
