//! Accepts connections, keeps each within its limits, and lets them finish when the server stops.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use crate::Log;
use crate::clients::{Clients, Waiting};
use crate::limits::{CONNECTION_TIME, CONNECTIONS, HEAD_BYTES, HEAD_TIME, REQUEST_TIME, SEND_BUFFER_BYTES};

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

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(CONNECTIONS as u32)
}

/// Serves until a signal comes, and then until the open requests are answered or a second one comes.
pub async fn serve(listener: TcpListener, router: Router, mut stop: StopSignals, log: Log) {
    let stopping = watch::Sender::new(false);
    let accept = async {
        let mut clients = Clients::default();
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let waiting = Waiting::new();
                    let task = tokio::spawn(converse(stream, router.clone(), waiting.clone(), stopping.subscribe()));
                    clients.add(waiting, task).await;
                }
                Err(cause) if cause.kind() == io::ErrorKind::ConnectionAborted => {}
                // The system's limit of open files may be below ours.
                Err(_) => {
                    if !clients.close_slowest().await {
                        sleep(Duration::from_millis(20)).await;
                    }
                }
            }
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

async fn converse(stream: TcpStream, router: Router, waiting: Waiting, mut stopping: watch::Receiver<bool>) {
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(REQUEST_TIME));
    let routes = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        let waiting = waiting.clone();
        waiting.for_server();
        request.extensions_mut().insert(waiting.clone());
        let response = routes.call(request);
        async move { response.await.inspect(|_| waiting.for_client()) }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(HEAD_BYTES);
    // Vectored writes send an answer from where it lies. A copy would escape the limit on unread answers.
    http.max_buf_size(HEAD_BYTES).writev(true);
    let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = stopping.changed() => {}
        () = sleep(CONNECTION_TIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    timeout(2 * REQUEST_TIME, connection).await.ok();
}
