//! The open connections, and which of them gives way to a new one.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use tokio::task::JoinHandle;

use crate::limits::CONNECTIONS;

/// Since when a connection has waited for its client, or `None` while the client waits for the server.
#[derive(Clone)]
pub struct Waiting(Arc<Mutex<Option<Instant>>>);

impl Waiting {
    pub fn new() -> Self {
        Waiting(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    pub fn for_client(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub fn for_server(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn since(&self) -> Option<Instant> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The task of each connection.
#[derive(Default)]
pub struct Clients(Vec<(Waiting, JoinHandle<()>)>);

impl Clients {
    /// Adds a connection. Past the limit another is closed, and as the queue is shorter than that, one always can be.
    pub async fn add(&mut self, waiting: Waiting, task: JoinHandle<()>) {
        self.0.push((waiting, task));
        if self.0.len() > CONNECTIONS {
            self.0.retain(|(_, task)| !task.is_finished());
        }
        if self.0.len() > CONNECTIONS {
            self.close_slowest().await;
        }
    }

    /// Closes the connection that has waited longest for its client. False if none is waiting.
    pub async fn close_slowest(&mut self) -> bool {
        self.0.retain(|(_, task)| !task.is_finished());
        let waits = self.0.iter().enumerate().filter_map(|(at, (waiting, _))| Some((waiting.since()?, at)));
        let Some((_, slowest)) = waits.min() else { return false };
        let (_, task) = self.0.swap_remove(slowest);
        task.abort();
        task.await.ok();
        true
    }
}
