//! Hands files to workers, and their results back, through NATS JetStream. It knows nothing of audio.
//!
//! | In NATS | Holds |
//! |---|---|
//! | The work queue `EARMARK` | A message for each task, at `earmark.tasks.KIND.JOB.TASK` |
//! | Its consumer `KIND` | What the workers of one kind share. No other kind is given those tasks |
//! | The object store `earmark-JOB` | `media/TASK` until it has been heard, `result/TASK` until it has been used, and `shared/NAME` |
//! | `earmark.notices.*` | What jobs and workers say of themselves. Nothing depends on its arriving |
//!
//! JetStream delivers, times out and redelivers. Every step here can be done twice, and blocks until it is done.

mod address;
mod claim;
mod connection;
mod error;
mod job;
mod objects;

pub use address::Address;
pub use claim::Claim;
pub use connection::Queue;
pub use error::Error;
pub use job::Job;
