//! Indexing on many machines. Set [`IndexOptions::fleet`](crate::IndexOptions::fleet) on one, and run a [`Worker`] on each of the others.
//!
//! Results are taken in by the ordinary path and in the sources' order, so the archive is the one that a single machine would build.

mod dispatch;
mod hearing;
mod notices;
mod roll;
mod task;
mod worker;

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind};
pub(crate) use dispatch::{Dispatch, Receipt};
pub use earmark_queue::Address;
#[doc(hidden)]
pub use hearing::Hearing;
pub use roll::{FleetEvent, WorkerStatus};
pub use worker::Worker;

/// The workers at a queue.
#[derive(Clone)]
#[non_exhaustive]
pub struct Fleet {
    /// Where the queue is.
    pub address: Address,
    /// How many bytes of media may be on the server at once. A larger file is refused. By default, 20 GB.
    pub in_flight: u64,
    /// Told how the workers stand, on another thread.
    pub observer: Arc<dyn Fn(FleetEvent) + Send + Sync>,
}

impl Fleet {
    /// Those at `address`.
    pub fn new(address: Address) -> Self {
        Self { address, in_flight: 20_000_000_000, observer: Arc::new(drop) }
    }
}

impl From<earmark_queue::Error> for Error {
    fn from(error: earmark_queue::Error) -> Self {
        Self::new(ErrorKind::Setup, error)
    }
}

/// Stands for `content` in NATS, where few characters may be in a name.
fn name_for(content: impl AsRef<[u8]>) -> String {
    format!("{:016x}", u64::from_be_bytes(*Sha256::digest(content).first_chunk().expect("it has 32 bytes")))
}

fn machine_name() -> String {
    hostname::get().unwrap_or_default().to_string_lossy().into_owned()
}
