//! The side that does tasks.

use std::path::Path;
use std::time::Duration;

use async_nats::jetstream::consumer::pull;
use async_nats::jetstream::{AckKind, Message};
use futures_util::TryStreamExt;
use tokio::task::JoinHandle;

use crate::connection::{BEAT, TASKS};
use crate::objects::{self, Objects};
use crate::{Error, Queue};

/// JetStream gives a task to another worker after this long with no word from the one that has it.
const ACK_WAIT: Duration = Duration::from_secs(20);
const PULL_WAIT: Duration = Duration::from_secs(2);

/// A task in hand. If it is dropped before it is [finished](Claim::finish), it goes back to the queue.
pub struct Claim {
    queue: Queue,
    message: Message,
    job: String,
    task: String,
    beating: JoinHandle<()>,
    is_finished: bool,
}

impl Queue {
    /// The next task for workers of `kind`, if one comes within two seconds.
    pub fn claim(&self, kind: &str) -> Result<Option<Claim>, Error> {
        let config = pull::Config {
            durable_name: Some(kind.to_owned()),
            filter_subject: format!("{TASKS}.{kind}.*.*"),
            ack_wait: ACK_WAIT,
            max_ack_pending: -1,
            ..Default::default()
        };
        let message = self.persist("give a task", async || {
            let consumer = self.tasks().await?.get_or_create_consumer(kind, config.clone()).await?;
            consumer.batch().max_messages(1).expires(PULL_WAIT).messages().await?.try_next().await
        })?;
        Ok(message.map(|message| {
            let mut names = message.subject.rsplit('.').map(str::to_owned);
            let [task, job] = [(); 2].map(|()| names.next().unwrap_or_default());
            let held = message.clone();
            let beating = self.0.runtime.spawn(async move {
                loop {
                    tokio::time::sleep(2 * BEAT).await;
                    let _ = held.ack_with(AckKind::Progress).await;
                }
            });
            Claim { queue: self.clone(), message, job, task, beating, is_finished: false }
        }))
    }
}

impl Claim {
    /// The name of its job.
    pub fn job(&self) -> &str {
        &self.job
    }

    /// What was [submitted](crate::Job::submit) with it.
    pub fn instructions(&self) -> &[u8] {
        &self.message.payload
    }

    /// How many times it has been given to a worker, counting this one.
    pub fn tries(&self) -> i64 {
        self.message.info().map_or(1, |info| info.delivered)
    }

    /// Whether it still needs doing. It does not if it has its result, or its job has ended.
    pub fn is_wanted(&self) -> Result<bool, Error> {
        let is_wanted = self.in_store("find a task's media", async |store| {
            Ok(!store.has(&objects::result(&self.task)).await?
                && store.has(&objects::media(&self.task)).await?)
        });
        Ok(is_wanted? == Some(true))
    }

    /// Writes its media to `path`. Returns whether that was still there.
    pub fn fetch(&self, path: &Path) -> Result<bool, Error> {
        let is_there = self.in_store("give a recording", async |store| {
            store
                .copy(&objects::media(&self.task), tokio::fs::File::create(path).await.map_err(Error::File)?)
                .await
        });
        Ok(is_there? == Some(true))
    }

    /// What its job [shared](crate::Job::share) as `name`.
    pub fn shared(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(self
            .in_store("give what workers share", async |store| store.read(&objects::shared(name)).await)?
            .flatten())
    }

    /// Stores any `result`, deletes the media, and takes the task off the queue.
    pub fn finish(mut self, result: Option<&[u8]>) -> Result<(), Error> {
        self.in_store("store a result", async |store| {
            // If the media has gone, another worker was first.
            if let Some(result) = result
                && store.has(&objects::media(&self.task)).await?
            {
                store.put(&objects::result(&self.task), result).await?;
            }
            store.delete(&objects::media(&self.task)).await
        })?;
        // If this is lost, the task comes again, and is not wanted.
        self.queue.try_once(self.message.double_ack());
        self.is_finished = true;
        Ok(())
    }

    /// Nothing, if the job has ended.
    fn in_store<T>(
        &self,
        purpose: &str,
        step: impl AsyncFn(Objects) -> Result<T, async_nats::Error>,
    ) -> Result<Option<T>, Error> {
        self.queue.persist(purpose, async || match Objects::open(&self.queue, &self.job).await? {
            Some(store) => step(store).await.map(Some),
            None => Ok(None),
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.beating.abort();
        if !self.is_finished {
            self.queue.try_once(async {
                self.message.ack_with(AckKind::Nak(None)).await?;
                Ok(self.queue.0.client.flush().await?)
            });
        }
    }
}
