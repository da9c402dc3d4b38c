//! Files from the Hugging Face hub, which is asked only for what its cache lacks.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFError};
use sha2::{Digest, Sha256};

use super::{LoadEvent, LoadObserver};
use crate::{Error, ErrorKind};

pub(super) struct HubModel {
    client: HFClientSync,
    folder: PathBuf,
    owner: String,
    name: String,
    observer: LoadObserver,
}

impl HubModel {
    pub fn new(id: &str, observer: LoadObserver) -> Result<Self, Error> {
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let unavailable = |message| Error::new(ErrorKind::Unavailable, message);
        let (owner, name) = (id.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name)))
            .ok_or_else(|| {
                unavailable(format!("the model {id:?} is neither a folder nor a hub name like owner/name"))
            })?;
        let no_client =
            |error| unavailable(format!("cannot set up the model hub's client: {}", causes(&error)));
        let client = hf_hub::HFClient::new().map_err(no_client)?;
        let folder = client.cache_dir().join(format!("models--{owner}--{name}"));
        let client = HFClientSync::from_inner(client).map_err(no_client)?;
        Ok(Self { client, folder, owner: owner.to_owned(), name: name.to_owned(), observer })
    }

    /// Where the hub's cache keeps this model.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `flag` is the one that would name a folder in its place.
    pub fn file(&self, file: &str, flag: &str) -> Result<PathBuf, Error> {
        let repository = self.client.model(&self.owner, &self.name);
        let request = || repository.download_file().filename(file);
        if let Ok(path) = request().local_files_only(true).send() {
            return Ok(path);
        }
        let fail = |cause: &str, fix: &str| {
            let message = format!("cannot download {file} of {}/{} ({cause}); {fix}", self.owner, self.name);
            Error::new(ErrorKind::Unavailable, message)
        };
        let by_hand = format!("or copy the model's files to a folder and pass it with {flag}");
        if std::env::var("HF_HUB_OFFLINE")
            .is_ok_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
        {
            return Err(fail("HF_HUB_OFFLINE is set", &format!("unset it for one run, {by_hand}")));
        }
        request().progress(Reporter(self.observer.clone())).send().map_err(|error| {
            let fix = match error {
                HFError::RepoNotFound { .. }
                | HFError::EntryNotFound { .. }
                | HFError::AuthRequired { .. }
                | HFError::Forbidden { .. } => {
                    "check the model's name, and set HF_TOKEN if it is private".to_owned()
                }
                HFError::Io(_) => {
                    format!("make room in {}, or set HF_HOME to another folder", self.folder.display())
                }
                _ => format!("check the connection and run again, {by_hand}"),
            };
            fail(&causes(&error), &fix)
        })
    }
}

/// The error, and the deepest of its causes, which is the one that a user can act on.
fn causes(error: &HFError) -> String {
    match std::iter::successors(std::error::Error::source(error), |cause| cause.source()).last() {
        Some(root) => format!("{error}: {root}"),
        None => error.to_string(),
    }
}

struct Reporter(LoadObserver);

impl ProgressHandler for Reporter {
    fn on_progress(&self, event: &ProgressEvent) {
        let (done, total) = match event {
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => (*bytes_completed, *total_bytes),
            ProgressEvent::Download(DownloadEvent::Progress { files }) if !files.is_empty() => {
                (files[0].bytes_completed, files[0].total_bytes)
            }
            _ => return,
        };
        (self.0)(LoadEvent::Downloading { done, total });
    }
}

/// The hub's cache names a large file by its SHA-256. Checks it, where `path` leads to such a name.
pub(super) fn verify(path: &Path) -> Result<(), String> {
    let blob = path.canonicalize().map_err(|error| error.to_string())?;
    let expected = blob.file_name().unwrap_or_default().to_string_lossy();
    if expected.len() != 64 || !expected.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(());
    }
    let digest = || -> std::io::Result<String> {
        let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(&blob)?), Sha256::new());
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hasher.update(bytes);
            let count = bytes.len();
            reader.consume(count);
        }
        Ok(hex(&hasher.finalize()))
    };
    let matches = digest().map_err(|error| error.to_string())? == expected;
    if matches { Ok(()) } else { Err("its checksum is wrong".to_owned()) }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
