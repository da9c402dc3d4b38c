//! What a worker is asked to do, and what it answers.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::Hearing;
use crate::{EngineOptions, Error, Language};

#[derive(Serialize, Deserialize)]
pub(super) struct Task {
    /// The file's name, to show. Only its ending is used in a path.
    pub file: String,
    pub track: NonZeroUsize,
    pub settings: Settings,
    /// The name under which its job shares a classifier, if stories are wanted.
    pub classifier: Option<String>,
}

/// Those of an engine's options that a job decides for its workers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    language: Option<String>,
    hears_music: bool,
    denoises: bool,
}

impl Settings {
    pub fn of(options: &EngineOptions) -> Self {
        let language = options.language.as_ref().map(|language| language.code().to_owned());
        Self { language, hears_music: options.hears_music, denoises: options.denoises }
    }

    pub fn applied_to(&self, options: &EngineOptions) -> EngineOptions {
        let language = self.language.as_deref().map(Language::from_code);
        EngineOptions { language, hears_music: self.hears_music, denoises: self.denoises, ..options.clone() }
    }
}

impl Task {
    /// What to call its media. ffmpeg goes by endings too.
    pub fn draft_name(&self) -> String {
        let is_plain =
            |ending: &&str| ending.len() <= 16 && ending.bytes().all(|byte| byte.is_ascii_alphanumeric());
        format!(
            "media.{}",
            self.file.rsplit_once('.').map(|(_, ending)| ending).filter(is_plain).unwrap_or_default()
        )
    }
}

/// Its errors do not name the file.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Heard(Box<Hearing>),
    Failed(Error),
    /// It may be a playlist, which a worker must not follow to its own files. It is tried where it lies.
    Declined,
}

impl Answer {
    pub fn fault(&self) -> Option<&Error> {
        match self {
            Self::Heard(hearing) => hearing.fault.as_ref(),
            Self::Failed(error) => Some(error),
            Self::Declined => None,
        }
    }
}
