//! Accepts connections, keeps each within its limits, and lets them finish when the server stops.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use crate::Log;
use crate::limits::{CONNECTION_TIME, CONNECTIONS, HEAD_BYTES, HEAD_TIME, REQUEST_TIME};

/// The signals that ask the server to stop.
#[cfg(unix)]
pub struct StopSignals([tokio::signal::unix::Signal; 2]);
#[cfg(windows)]
pub struct StopSignals([tokio::signal::windows::CtrlC; 2]);

impl StopSignals {
    #[cfg(unix)]
    pub fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(StopSignals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    #[cfg(windows)]
    pub fn new() -> io::Result<Self> {
        Ok(StopSignals([tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_c()?]))
    }

    async fn next(&mut self) {
        let [first, second] = &mut self.0;
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    }
}

/// Serves until a signal comes, and then until the open requests are answered or a second one comes.
pub async fn serve(listener: TcpListener, router: Router, mut stop: StopSignals, log: Log) {
    let (stopping, places) = (watch::Sender::new(false), Arc::new(Semaphore::new(CONNECTIONS)));
    let accept = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            // Running out of file descriptors passes, so it is waited out.
            let Ok((stream, _)) = listener.accept().await else {
                sleep(Duration::from_millis(20)).await;
                continue;
            };
            let conversation = converse(stream, router.clone(), stopping.subscribe());
            tokio::spawn(async move {
                conversation.await;
                drop(place);
            });
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop.next() => {}
    }
    drop(listener);
    log("Stopping, once the open requests are answered.");
    stopping.send_replace(true);
    tokio::select! {
        () = stopping.closed() => {}
        () = stop.next() => {}
    }
}

async fn converse(stream: TcpStream, router: Router, mut stopping: watch::Receiver<bool>) {
    stream.set_nodelay(true).ok();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(HEAD_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = stopping.changed() => {}
        () = sleep(CONNECTION_TIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(2 * REQUEST_TIME, connection).await.ok();
}
