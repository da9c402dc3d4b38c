//! One job's object store. An object that was deleted, or whose store was, is simply not there.

use std::collections::HashMap;
use std::error::Error as _;
use std::time::Duration;

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::context::{GetStreamError, GetStreamErrorKind};
use async_nats::jetstream::object_store::{
    Config, GetErrorKind, InfoErrorKind, ObjectMetadata, ObjectStore, PutErrorKind,
};
use futures_util::TryStreamExt;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use crate::connection::{BEAT, KEPT};
use crate::error::Cause;
use crate::{Error, Queue};

/// In bytes. Each waits for the server's answer, so they are large; by default it takes up to 1 MiB.
const CHUNK: usize = 512 << 10;
/// Nothing more comes of an object that is replaced while it is read.
const SILENCE: Duration = Duration::from_secs(30);

pub(crate) fn media(task: &str) -> String {
    format!("media/{task}")
}

pub(crate) fn result(task: &str) -> String {
    format!("result/{task}")
}

pub(crate) fn shared(name: &str) -> String {
    format!("shared/{name}")
}

pub(crate) fn bucket(job: &str) -> String {
    format!("earmark-{job}")
}

pub(crate) struct Objects {
    store: ObjectStore,
    chunk: usize,
}

impl Objects {
    fn new(queue: &Queue, store: ObjectStore) -> Self {
        Self { store, chunk: CHUNK.min(queue.0.client.server_info().max_payload) }
    }

    pub async fn open(queue: &Queue, job: &str) -> Result<Option<Self>, Cause> {
        let is_absent = |error: &GetStreamError| matches!(error.kind(), GetStreamErrorKind::JetStream(it) if it.error_code() == ErrorCode::STREAM_NOT_FOUND);
        match queue.0.jetstream.get_object_store(bucket(job)).await {
            Err(error) if error.source().and_then(|it| it.downcast_ref()).is_some_and(is_absent) => Ok(None),
            store => Ok(Some(Self::new(queue, store?))),
        }
    }

    pub async fn create(queue: &Queue, job: &str) -> Result<Self, Cause> {
        if let Some(objects) = Self::open(queue, job).await? {
            return Ok(objects);
        }
        let config = Config { bucket: bucket(job), max_age: KEPT, ..Config::default() };
        Ok(Self::new(queue, queue.0.jetstream.create_object_store(config).await?))
    }

    pub async fn has(&self, name: &str) -> Result<bool, Cause> {
        match self.store.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => Ok(false),
            info => Ok(!info?.deleted),
        }
    }

    pub async fn put(&self, name: &str, mut content: impl AsyncRead + Unpin) -> Result<(), Cause> {
        let metadata =
            ObjectMetadata { name: name.into(), chunk_size: Some(self.chunk), ..Default::default() };
        match self.store.put(metadata, &mut content).await {
            Err(error) if error.kind() == PutErrorKind::ReadChunks => {
                Err(Error::File(std::io::Error::other(error)).into())
            }
            outcome => Ok(outcome.map(drop)?),
        }
    }

    /// Returns whether it was there. The client checks its digest.
    pub async fn copy(&self, name: &str, mut out: impl AsyncWrite + Unpin) -> Result<bool, Cause> {
        let mut object = match self.store.get(name).await {
            Err(error) if error.kind() == GetErrorKind::NotFound => return Ok(false),
            object => object?,
        };
        let mut buffer = vec![0; CHUNK];
        while let count @ 1.. = timeout(SILENCE, object.read(&mut buffer)).await?? {
            out.write_all(&buffer[..count]).await.map_err(Error::File)?;
        }
        out.flush().await.map_err(Error::File)?;
        Ok(true)
    }

    pub async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Cause> {
        let mut bytes = Vec::new();
        Ok(self.copy(name, &mut bytes).await?.then_some(bytes))
    }

    /// Deletes the chunks of uploads that broke off, which no object names. Any that still grow are under way.
    pub async fn sweep(&self, queue: &Queue, job: &str) -> Result<(), Cause> {
        let (stream, prefix) = (
            queue.0.jetstream.get_stream(format!("OBJ_{}", bucket(job))).await?,
            format!("$O.{}.C.", bucket(job)),
        );
        let unnamed = async || -> Result<HashMap<String, usize>, Cause> {
            let mut chunks: HashMap<_, _> =
                stream.info_with_subjects(format!("{prefix}*")).await?.try_collect().await?;
            let mut objects = self.store.list().await?;
            while let Some(object) = timeout(SILENCE, objects.try_next()).await?? {
                chunks.remove(&format!("{prefix}{}", object.nuid));
            }
            Ok(chunks)
        };
        let before = unnamed().await?;
        if !before.is_empty() {
            tokio::time::sleep(3 * BEAT).await;
            for (subject, _) in
                unnamed().await?.into_iter().filter(|(it, count)| before.get(it) == Some(count))
            {
                stream.purge().filter(subject).await?;
            }
        }
        Ok(())
    }

    pub async fn delete(&self, name: &str) -> Result<(), Cause> {
        if self.has(name).await? {
            self.store.delete(name).await?;
        }
        Ok(())
    }
}
