//! Accepts connections. `axum::serve` would keep any number of them, however long they stayed silent.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;

/// More wait for their turn. Many systems let a process open only 1,024 files.
const MOST_CONNECTIONS: usize = 600;
/// For a request's headers, or the next part of its body.
pub(crate) const SILENCE: Duration = Duration::from_secs(30);

/// The address at which a request came in.
#[derive(Clone, Copy)]
pub(crate) struct Local(pub SocketAddr);

pub(crate) async fn serve(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let (mut listener, places) =
        (tokio::net::TcpListener::from_std(listener)?, Arc::new(Semaphore::new(MOST_CONNECTIONS)));
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, _) = Listener::accept(&mut listener).await;
        let Ok(local) = stream.set_nodelay(true).and_then(|()| stream.local_addr()) else { continue };
        let service =
            TowerToHyperService::new(tower_layer::Layer::layer(&Extension(Local(local)), router.clone()));
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            // Its errors are those of clients that have gone.
            let _ = http
                .timer(TokioTimer::new())
                .header_read_timeout(SILENCE)
                .serve_connection(TokioIo::new(stream), service)
                .await;
            drop(place);
        });
    }
    Ok(())
}
