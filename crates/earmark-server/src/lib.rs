//! Serves an archive as a web page and an HTTP API.
//!
//! ```no_run
//! use earmark_engine::{Archive, Engine, EngineOptions};
//! use earmark_server::{Server, ServerOptions};
//!
//! let (engine, archive) = (Engine::new(&EngineOptions::default()), Archive::create("archive")?);
//! let server = Server::bind("127.0.0.1:8642", &ServerOptions::default())?;
//! println!("{}", server.url());
//! server.run(&engine, &archive, None)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod api;
mod app;
mod connections;
mod crew;
mod extract;
mod fault;
mod page;

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;

use earmark_engine::topics::Classifier;
use earmark_engine::watch::{RESERVE, Remote, WatchlistEditor};
use earmark_engine::{Archive, Engine, IndexOptions, Player};
use tokio_util::sync::CancellationToken;

use access::Gate;
use app::{App, Shared};
use crew::Crews;

/// How to serve. Start from [`Default`] and set the fields that matter.
#[derive(Clone)]
#[non_exhaustive]
pub struct ServerOptions {
    /// Lets its holder do everything. With neither token, only loopback is served, and to anyone there.
    pub token: Option<String>,
    /// Lets its holder search, listen and download, and change nothing.
    pub read_token: Option<String>,
    /// Names by which it is reached, besides this machine's own.
    pub hosts: Vec<String>,
    /// In bytes.
    pub largest_upload: u64,
    /// What gives uploads and timelines their topics.
    pub classifier: Classifier,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            token: None,
            read_token: None,
            hosts: Vec::new(),
            largest_upload: 10_000_000_000,
            classifier: Classifier::default(),
        }
    }
}

/// A watch that runs beside the server.
pub struct Live {
    /// What tells how it stands.
    pub remote: Remote,
    /// What edits its watchlists.
    pub editor: Option<WatchlistEditor>,
    /// Bytes of the disk that it leaves free. So do uploads.
    pub reserve: u64,
}

/// A server that has its address, and has yet to run.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    gate: Gate,
    options: ServerOptions,
    stop: CancellationToken,
}

impl Server {
    /// Listens at `address`, which is `HOST:PORT`. Any host but loopback needs a token.
    pub fn bind(address: &str, options: &ServerOptions) -> io::Result<Self> {
        let refuse = |error: io::Error| {
            let fix = match error.kind() {
                io::ErrorKind::AddrInUse => "stop what is using it, or choose another port",
                _ => "give this machine's address and a port, such as 127.0.0.1:8642",
            };
            io::Error::new(error.kind(), format!("cannot listen at {address}: {error}; {fix}"))
        };
        let addresses: Vec<_> = address.to_socket_addrs().map_err(refuse)?.collect();
        let is_loopback = addresses.iter().all(|address| address.ip().is_loopback());
        let gate = Gate::new(address, is_loopback, options)
            .map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
        let listener = TcpListener::bind(&addresses[..]).map_err(refuse)?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            gate,
            options: options.clone(),
            stop: CancellationToken::new(),
        })
    }

    /// Where a browser finds it.
    pub fn url(&self) -> String {
        match self.address {
            address if address.ip().is_unspecified() => {
                format!("http://{}:{}/", access::machine_name(), address.port())
            }
            address => format!("http://{address}/"),
        }
    }

    /// What ends [`Server::run`], from any thread. Uploads that have arrived are heard at the next start.
    pub fn stopper(&self) -> impl Fn() + Clone + Send + Sync + use<> {
        let stop = self.stop.clone();
        move || stop.cancel()
    }

    /// Serves `archive` until it is stopped.
    pub fn run(self, engine: &Engine, archive: &Archive, live: Option<Live>) -> io::Result<()> {
        let Self { listener, gate, options, stop, .. } = self;
        archive.remember_searches();
        let mut indexing = IndexOptions::default();
        indexing.stories = Some(options.classifier.clone());
        let router = api::router(Arc::new(App {
            engine: engine.clone(),
            archive: archive.clone(),
            classifier: options.classifier,
            player: Player::new(archive),
            inbox: engine.inbox(
                archive,
                &indexing,
                options.largest_upload,
                live.as_ref().map_or(RESERVE, |live| live.reserve),
            ),
            live,
            gate,
            crews: Crews::new()?,
        }));
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        runtime.block_on(stop.run_until_cancelled(connections::serve(listener, router))).unwrap_or(Ok(()))
    }
}
