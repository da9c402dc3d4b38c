//! One upload's folder. Until its media has been indexed it also holds a note, which its owner keeps locked.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use earmark_archive::{Archive, Labels, parse_zone, zone_name};
use earmark_audio::Source;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::cutter::draft_in;
use crate::{Error, ErrorKind};

const NOTE: &str = ".waiting.json";
/// In bytes. File systems take 255.
const LONGEST_NAME: usize = 240;

#[derive(Serialize, Deserialize)]
struct Note {
    name: String,
    station: Option<String>,
    /// With its zone.
    time: Option<(String, String)>,
}

/// If it is dropped before it has its media, its folder goes.
pub(super) struct Parcel {
    folder: PathBuf,
    note: Note,
    lock: File,
}

pub(super) fn unwritable(error: io::Error) -> Error {
    let fix = "check the permissions of the archive's folder, and that its disk has space";
    Error::new(ErrorKind::Archive, format!("cannot keep the upload: {error}; {fix}"))
}

/// `name` as a plain, visible file's, which keeps its ending.
fn file_name(name: &str) -> Result<String, Error> {
    let name = name.trim();
    if name.is_empty() || name.contains(['/', '\\']) {
        return Err(Error::usage("give the file's name, such as news.mp3, with no folder"));
    }
    let mut name = name.replace(|c: char| c.is_control() || (cfg!(windows) && ":*?\"<>|".contains(c)), "_");
    if name.len() > LONGEST_NAME {
        let [head, tail] = [LONGEST_NAME - 20, name.len() - 12].map(|at| name.floor_char_boundary(at));
        name.replace_range(head..tail, "…");
    }
    Ok(if name.starts_with('.') { format!("_{name}") } else { name })
}

impl Parcel {
    pub fn new(archive: &Archive, name: &str, labels: &Labels) -> Result<Self, Error> {
        // "Yesterday" is fixed now, since it may be heard on another day.
        let (details, _) = labels.details(&Source::Stdin, None);
        let time = details.aired.map(|aired| {
            let layout = if aired.has_clock { "%Y-%m-%d %H:%M:%S%:z" } else { "%Y-%m-%d" };
            (aired.start.strftime(layout).to_string(), zone_name(&aired.start))
        });
        let note = Note { name: file_name(name)?, station: details.station, time };
        let make = || {
            fs::create_dir_all(archive.uploads_folder())?;
            let stamp = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f");
            let folder =
                archive.uploads_folder().canonicalize()?.join(format!("{stamp}-{:08x}", fastrand::u32(..)));
            fs::create_dir(&folder)?;
            let lock = File::create_new(folder.join(NOTE))?;
            let mut parcel = Self { folder, note, lock };
            parcel.lock.lock()?;
            parcel.lock.write_all(&serde_json::to_vec(&parcel.note)?)?;
            parcel.lock.sync_all().map(|()| parcel)
        };
        make().map_err(unwritable)
    }

    /// Those that nobody owns any more, oldest first. Any that had not wholly arrived are deleted.
    pub fn left_over(archive: &Archive) -> Vec<Self> {
        let claim = |folder: PathBuf| {
            let lock = File::open(folder.join(NOTE)).ok().filter(|lock| lock.try_lock().is_ok())?;
            let note = serde_json::from_reader(io::BufReader::new(&lock)).ok()?;
            Some(Self { folder, note, lock }).filter(|parcel| parcel.media().exists())
        };
        let entries =
            archive.uploads_folder().canonicalize().and_then(fs::read_dir).into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
        folders.sort();
        folders.into_iter().filter_map(claim).collect()
    }

    pub fn name(&self) -> &str {
        &self.note.name
    }

    fn media(&self) -> PathBuf {
        self.folder.join(self.name())
    }

    pub fn source(&self) -> Source {
        Source::File(self.media())
    }

    pub fn labels(&self) -> Result<Labels, Error> {
        let mut labels = Labels::default();
        labels.station = self.note.station.clone();
        if let Some((time, zone)) = &self.note.time {
            (labels.time, labels.timezone) = (Some(time.parse()?), Some(parse_zone(zone)?));
        }
        Ok(labels)
    }

    /// A file for the media to arrive in. ffmpeg goes by endings too, so it has the media's.
    pub fn draft(&self) -> Result<NamedTempFile, Error> {
        let ending =
            Path::new(self.name()).extension().map_or(String::new(), |it| format!(".{}", it.display()));
        draft_in(&self.folder, &ending).map_err(unwritable)
    }

    pub fn fill(&mut self, draft: NamedTempFile) -> Result<(), Error> {
        draft
            .as_file()
            .sync_all()
            .and_then(|()| Ok(draft.persist(self.media())?))
            .map(drop)
            .map_err(unwritable)
    }

    /// Keeps the media for good. If the note cannot go, the next start finds that the media is known.
    pub fn settle(self) {
        let _ = fs::remove_file(self.folder.join(NOTE));
    }

    pub fn discard(self) {
        let _ = fs::remove_file(self.media());
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        if self.media().try_exists().is_ok_and(|exists| !exists) {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path() {
        for name in ["", " ", "../a.mp3", "/etc/a", "a\\b.mp3"] {
            assert!(file_name(name).is_err(), "{name}");
        }
        for (name, kept) in
            [("..", "_.."), (NOTE, "_.waiting.json"), ("뉴스\n9.ts", "뉴스_9.ts"), ("-i", "-i")]
        {
            assert_eq!(file_name(name).unwrap(), kept);
        }
        let long = file_name(&format!("{}.mp3", "報".repeat(200))).unwrap();
        assert!(long.len() <= LONGEST_NAME && long.ends_with("報.mp3"), "{long}");
    }
}
