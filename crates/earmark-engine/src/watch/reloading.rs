//! Reads a plan again when its files change.

use std::time::SystemTime;

use earmark_archive::Archive;
use earmark_spot::Aliases;

use super::plan::{Origin, Plan};
use crate::Error;

type Stamps = Vec<Option<(SystemTime, u64)>>;

pub(super) struct Reloader {
    origin: Origin,
    /// Of the files as they were last read, and as they were last seen.
    read: Stamps,
    seen: Stamps,
}

fn stamps(origin: &Origin) -> Stamps {
    origin
        .files
        .iter()
        .map(|path| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len()))))
        .collect()
}

impl Reloader {
    pub fn new(origin: Origin) -> Self {
        Self { read: stamps(&origin), seen: stamps(&origin), origin }
    }

    /// The new plan, once the files have changed and then stayed the same for a look: an editor may save in steps.
    pub fn look(&mut self, archive: Option<&Archive>) -> Option<Result<Plan, Error>> {
        let now = stamps(&self.origin);
        if std::mem::replace(&mut self.seen, now.clone()) != now || now == self.read {
            return None;
        }
        let aliases = archive.map_or(Ok(Aliases::default()), Archive::aliases);
        let (files, plan) =
            (self.origin.files.clone(), aliases.map_err(Error::from).and_then(|it| self.origin.read(&it)));
        // An edit that was made meanwhile must still look new.
        self.read = stamps(&self.origin);
        for (file, stamp) in self.origin.files.iter().zip(&mut self.read) {
            *stamp = files.iter().position(|known| known == file).map_or(*stamp, |place| now[place]);
        }
        Some(plan)
    }
}
