use std::ffi::OsStr;
use std::num::NonZeroUsize;

use earmark_audio::{Source, Span};

/// What to listen to.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) sources: Vec<Source>,
    pub(crate) track: NonZeroUsize,
    /// If set, only the windows that overlap this are recognised. They are the windows of a whole run.
    pub(crate) only: Option<Span>,
}

impl Input {
    /// Files, folders, URLs, or `-` for standard input.
    pub fn new(sources: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self::from_sources(sources.into_iter().map(Source::parse))
    }

    /// Sources whose kind is already known, so that no path can be taken for a URL.
    pub fn from_sources(sources: impl IntoIterator<Item = Source>) -> Self {
        Self { sources: sources.into_iter().collect(), track: NonZeroUsize::MIN, only: None }
    }

    /// Hears this audio track of each source, counted from 1, instead of the first.
    pub fn track(self, track: NonZeroUsize) -> Self {
        Self { track, ..self }
    }
}
