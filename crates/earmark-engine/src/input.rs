use std::ffi::OsStr;
use std::num::NonZeroUsize;

use earmark_archive::Archive;
use earmark_audio::{Source, Span};

use crate::Error;

/// What to listen to.
#[derive(Clone)]
pub struct Input {
    pub(crate) sources: Vec<Source>,
    pub(crate) track: Option<NonZeroUsize>,
    pub(crate) archive: Option<Archive>,
    /// If set, only the windows that overlap these are recognised. They are the windows of a whole run.
    pub(crate) only: Option<Vec<Span>>,
}

impl Input {
    /// Files, folders, URLs, or `-` for standard input.
    pub fn new(sources: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self::from_sources(sources.into_iter().map(Source::parse))
    }

    /// Sources whose kind is already known, so that no path can be taken for a URL.
    pub fn from_sources(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { sources: sources.into_iter().collect(), track: None, archive: None, only: None }
    }

    /// Hears this audio track of each source, counted from 1, instead of the first.
    pub fn track(self, track: NonZeroUsize) -> Self {
        Self { track: Some(track), ..self }
    }

    /// Reads a file that `archive` has from there, instead of hearing it again. A source may then
    /// also be a recording's id, or the path of media that has gone.
    pub fn archive(self, archive: &Archive) -> Self {
        Self { archive: Some(archive.clone()), ..self }
    }

    /// The recordings, with folders expanded.
    pub(crate) fn expanded(&self) -> Vec<Result<Source, Error>> {
        self.sources.iter().cloned().flat_map(Source::expand).map(|source| Ok(source?)).collect()
    }
}
