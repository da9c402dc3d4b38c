//! What jobs and workers say of themselves. It is JSON that every release reads, so that each can tell why another is refused.

use earmark_models::{Parakeet, Whisper};
use serde::{Deserialize, Serialize};

use super::name_for;
use crate::EngineOptions;

pub(super) const JOBS: &str = "jobs";
pub(super) const WORKERS: &str = "workers";
/// What is heard may change with any release. The number is for changes to tasks and results between releases.
const EDITION: &str = concat!("earmark ", env!("CARGO_PKG_VERSION"), ", queue format 1");

/// What a worker must have in common with a job. It is all of a job's notice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    edition: String,
    /// In the order in which they are asked whether they know a language.
    models: Vec<String>,
    detector: String,
}

impl Profile {
    pub fn of(options: &EngineOptions) -> Self {
        let mut models = options.models.clone();
        let defaults = [Parakeet::DEFAULT, Whisper::DEFAULT].map(str::to_owned);
        models.extend(defaults.into_iter().filter(|name| !options.models.contains(name)));
        let detector = options.detector.as_deref().unwrap_or(Whisper::DETECTOR).to_owned();
        Self { edition: EDITION.to_owned(), models, detector }
    }

    /// Tasks go only to workers that have the same.
    pub fn kind(&self) -> String {
        name_for(to_json(self))
    }

    /// Why this worker cannot do `job`, if it cannot.
    pub fn unfitness(&self, job: &Self) -> Option<String> {
        let [ours, theirs] =
            [self, job].map(|it| [it.edition.clone(), it.models.join(" and "), it.detector.clone()]);
        let fixes = [
            "install the same release on both",
            "give both the same --model",
            "give both the same --detector",
        ];
        let at = (0..fixes.len()).find(|&at| ours[at] != theirs[at])?;
        Some(format!("the worker has {}, and the job needs {}; {}", ours[at], theirs[at], fixes[at]))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WorkerNotice {
    pub name: String,
    pub profile: Profile,
    /// The job of the task in hand, and the name of its file.
    #[serde(default)]
    pub in_hand: Option<(String, String)>,
    /// How much of that has been heard, from 0 to 1.
    #[serde(default)]
    pub share: f64,
    /// Seconds of audio that it has heard, and seconds that it has spent on them.
    #[serde(default)]
    pub effort: [f64; 2],
    /// Why it cannot work just now.
    #[serde(default)]
    pub fault: Option<String>,
}

pub(super) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("it is plain data")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_are_of_one_kind_only_if_they_would_hear_alike() {
        let with = |model: &str| {
            Profile::of(&EngineOptions { models: vec![model.into()], ..EngineOptions::default() })
        };
        let job = Profile::of(&EngineOptions::default());
        let cases = [
            (with(Parakeet::DEFAULT), None),
            (with(Whisper::DEFAULT), Some("--model")),
            (Profile { detector: "other".into(), ..job.clone() }, Some("--detector")),
            (Profile { edition: "earmark 9.0.0, queue format 7".into(), ..job.clone() }, Some("release")),
        ];
        for (worker, fix) in cases {
            let unfitness = worker.unfitness(&job);
            assert_eq!(worker.kind() == job.kind(), fix.is_none(), "{worker:?}");
            assert!(
                unfitness.is_some() == fix.is_some()
                    && unfitness.zip(fix).is_none_or(|(told, fix)| told.contains(fix))
            );
        }
    }
}
