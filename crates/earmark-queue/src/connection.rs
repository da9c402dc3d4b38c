//! One connection, which outlasts the server's restarts.

use std::sync::Arc;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::jetstream::stream::{self, RetentionPolicy, Stream};
use async_nats::{Client, ConnectOptions, jetstream};
use futures_util::StreamExt;
use tokio::runtime::Runtime;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::error::Cause;
use crate::{Address, Error};

/// What nobody comes back for is dropped after this long.
pub(crate) const KEPT: Duration = Duration::from_secs(7 * 86_400);
pub(crate) const TASKS: &str = "earmark.tasks";
pub(crate) const BEAT: Duration = Duration::from_secs(1);
/// In a row, while connected. A server that has just started refuses for a moment.
const MOST_REFUSALS: usize = 5;
/// For what is done on the way out.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// A connection. Clones share it. While the server is away, every call waits for it.
#[derive(Clone)]
pub struct Queue(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub runtime: Runtime,
    name: String,
    closing: CancellationToken,
}

impl Queue {
    /// Connects as `client_name`. `on_change` is told whenever the connection is lost (false) or back (true).
    pub fn connect(
        address: &Address,
        client_name: &str,
        on_change: impl Fn(bool) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(Error::File)?;
        let was_lost = std::sync::atomic::AtomicBool::new(false);
        let options =
            ConnectOptions::new().name(client_name).ping_interval(10 * BEAT).event_callback(move |event| {
                if let async_nats::Event::Connected | async_nats::Event::Disconnected = event {
                    let is_lost = event == async_nats::Event::Disconnected;
                    if was_lost.swap(is_lost, std::sync::atomic::Ordering::Relaxed) != is_lost {
                        on_change(!is_lost);
                    }
                }
                async {}
            });
        let (client, name) = runtime.block_on(address.connect(options))?;
        let jetstream = runtime.block_on(async { jetstream::new(client.clone()) });
        let queue =
            Self(Arc::new(Shared { client, jetstream, runtime, name, closing: CancellationToken::new() }));
        queue.persist("make its work queue", async || queue.tasks().await.map(drop))?;
        Ok(queue)
    }

    /// The server's address, without any login.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Ends every call, now and later, with [`Error::Closed`].
    pub fn close(&self) {
        self.0.closing.cancel();
    }

    /// Whether it has been closed.
    pub fn is_closed(&self) -> bool {
        self.0.closing.is_cancelled()
    }

    /// Waits for `time`, unless it is closed.
    pub fn rest(&self, time: Duration) -> Result<(), Error> {
        self.run(async { sleep(time).await })
    }

    /// Publishes what `notice` gives on `channel`, every second until it is closed.
    pub fn announce(&self, channel: &str, mut notice: impl FnMut() -> Vec<u8> + Send + 'static) {
        let (client, subject) = (self.0.client.clone(), format!("earmark.notices.{channel}"));
        self.0.runtime.spawn(self.0.closing.clone().run_until_cancelled_owned(async move {
            loop {
                if client.connection_state() == State::Connected {
                    let _ = client.publish(subject.clone(), notice().into()).await;
                }
                sleep(BEAT).await;
            }
        }));
    }

    /// Gives `hear` each notice on `channel`, until it is closed.
    pub fn listen(&self, channel: &str, mut hear: impl FnMut(&[u8]) + Send + 'static) {
        let (client, subject) = (self.0.client.clone(), format!("earmark.notices.{channel}"));
        self.0.runtime.spawn(self.0.closing.clone().run_until_cancelled_owned(async move {
            let Ok(mut notices) = client.subscribe(subject).await else { return };
            while let Some(notice) = notices.next().await {
                hear(&notice.payload);
            }
        }));
    }

    /// The work queue, which is made if the server lacks it.
    pub(crate) async fn tasks(&self) -> Result<Stream, Cause> {
        let config = stream::Config {
            name: "EARMARK".into(),
            subjects: vec![format!("{TASKS}.>")],
            retention: RetentionPolicy::WorkQueue,
            max_age: KEPT,
            ..Default::default()
        };
        Ok(self.0.jetstream.get_or_create_stream(config).await?)
    }

    fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        self.0.runtime.block_on(self.0.closing.run_until_cancelled(work)).ok_or(Error::Closed)
    }

    /// Does `step`, again if the connection breaks. `purpose` ends "the queue cannot …". An [`Error`] from it is final.
    pub(crate) fn persist<T>(
        &self,
        purpose: &str,
        mut step: impl AsyncFnMut() -> Result<T, Cause>,
    ) -> Result<T, Error> {
        self.run(async {
            let mut refusals = 0;
            loop {
                let cause = match step().await.map_err(|cause| cause.downcast::<Error>()) {
                    Ok(outcome) => return Ok(outcome),
                    Err(Ok(error)) => return Err(*error),
                    Err(Err(cause)) => cause,
                };
                refusals += 1;
                if refusals > MOST_REFUSALS {
                    let mut fix =
                        "check the server's log, its free storage, and this user's permissions".to_owned();
                    if !self.0.client.is_server_compatible(2, 10, 0) {
                        fix += ". A server this old may count deleted media as stored, until it is restarted";
                    }
                    return Err(Error::Server(format!(
                        "the queue at {} cannot {purpose}: {cause}; {fix}",
                        self.name()
                    )));
                }
                sleep(BEAT).await;
                while self.0.client.connection_state() != State::Connected {
                    refusals = 0;
                    sleep(BEAT / 4).await;
                }
            }
        })?
    }

    /// Tries `step` once, briefly, though the queue be closed.
    pub(crate) fn try_once(&self, step: impl Future<Output = Result<(), Cause>>) {
        let _ = self.0.runtime.block_on(async { timeout(LAST_WORDS, step).await });
    }
}
