//! The side that hands tasks out.

use std::collections::HashSet;
use std::path::Path;

use futures_util::TryStreamExt;

use crate::connection::TASKS;
use crate::objects::{self, Objects};
use crate::{Error, Queue};

/// Some tasks for one kind of worker. A job of the same name takes up whatever this one leaves.
/// Names have only letters, digits and hyphens.
#[derive(Clone)]
pub struct Job {
    queue: Queue,
    name: String,
    /// Of its tasks' subjects.
    prefix: String,
}

impl Queue {
    /// The job called `name`, for workers of `kind`.
    pub fn job(&self, kind: &str, name: &str) -> Job {
        Job { queue: self.clone(), name: name.to_owned(), prefix: format!("{TASKS}.{kind}.{name}") }
    }
}

impl Job {
    /// Stores `content` for workers to [read](crate::Claim::shared), unless `name` is there.
    pub fn share(&self, name: &str, content: &[u8]) -> Result<(), Error> {
        self.queue.persist("store what workers share", async || {
            let (store, name) = (Objects::create(&self.queue, &self.name).await?, objects::shared(name));
            if store.has(&name).await? { Ok(()) } else { store.put(&name, content).await }
        })
    }

    /// Frees the room that broken uploads take on the server.
    pub fn sweep(&self) -> Result<(), Error> {
        self.queue.persist("delete broken uploads", async || {
            match Objects::open(&self.queue, &self.name).await? {
                Some(store) => store.sweep(&self.queue, &self.name).await,
                None => Ok(()),
            }
        })
    }

    /// Hands out `task`, with its `instructions` and the file `media`, unless it is out already or has its result.
    /// Returns whether it had to.
    pub fn submit(&self, task: &str, instructions: &[u8], media: &Path) -> Result<bool, Error> {
        let mut has_broken_off = false;
        let outcome = self.queue.persist("store a recording", async || {
            let (tasks, store) = (self.queue.tasks().await?, Objects::create(&self.queue, &self.name).await?);
            let subject = format!("{}.{task}", self.prefix);
            // In this order, since a worker stores the result before it lets the task go.
            let is_out = tasks.info_with_subjects(&subject).await?.try_next().await?.is_some();
            if is_out || store.has(&objects::result(task)).await? {
                return Ok(false);
            }
            if !store.has(&objects::media(task)).await? {
                let file = tokio::fs::File::open(media).await.map_err(Error::File)?;
                if std::mem::replace(&mut has_broken_off, true) {
                    store.sweep(&self.queue, &self.name).await?;
                }
                store.put(&objects::media(task), file).await?;
                has_broken_off = false;
            }
            self.queue.0.jetstream.publish(subject, instructions.to_vec().into()).await?.await?;
            Ok(true)
        });
        if has_broken_off {
            let _ = self.sweep();
        }
        outcome
    }

    /// The tasks that wait for a worker, or that one has in hand.
    pub fn outstanding(&self) -> Result<HashSet<String>, Error> {
        self.queue.persist("list its tasks", async || {
            let subjects = self.queue.tasks().await?.info_with_subjects(format!("{}.*", self.prefix)).await?;
            Ok(subjects
                .map_ok(|(subject, _)| subject[self.prefix.len() + 1..].to_owned())
                .try_collect()
                .await?)
        })
    }

    /// The result of `task`, if it has come. It stays until it is [forgotten](Self::forget).
    pub fn result(&self, task: &str) -> Result<Option<Vec<u8>>, Error> {
        self.queue.persist("give a result", async || match Objects::open(&self.queue, &self.name).await? {
            Some(store) => store.read(&objects::result(task)).await,
            None => Ok(None),
        })
    }

    /// Deletes the result of `task`.
    pub fn forget(&self, task: &str) -> Result<(), Error> {
        self.queue.persist("delete a result", async || match Objects::open(&self.queue, &self.name).await? {
            Some(store) => store.delete(&objects::result(task)).await,
            None => Ok(()),
        })
    }

    /// Closes the queue, and deletes all that the job has on the server, if that can be reached.
    pub fn end(&self) {
        self.queue.close();
        self.queue.try_once(async {
            self.queue.tasks().await?.purge().filter(format!("{}.*", self.prefix)).await?;
            Ok(self.queue.0.jetstream.delete_object_store(objects::bucket(&self.name)).await?)
        });
    }
}
