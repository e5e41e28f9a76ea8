//! The model being served, and its replacement by a new one.

mod served;
mod watcher;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use served::Served;
pub use watcher::Watcher;

/// The model that new requests get.
pub struct Current {
    served: Mutex<Arc<Served>>,
    reloads: Mutex<Reloads>,
    is_retired: AtomicBool,
}

/// What has become of the new files at the model's path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reloads {
    pub done: u64,
    pub failed: u64,
    /// Whether the latest could not be loaded.
    pub is_stale: bool,
}

impl Current {
    fn new(served: Served) -> Self {
        Current { served: Mutex::new(served.into()), reloads: Mutex::default(), is_retired: AtomicBool::new(false) }
    }

    pub fn get(&self) -> Arc<Served> {
        lock(&self.served).clone()
    }

    pub fn reloads(&self) -> Reloads {
        *lock(&self.reloads)
    }

    /// Ends the watching, and any indexing.
    pub fn retire(&self) {
        self.is_retired.store(true, Ordering::Relaxed);
    }

    fn is_retired(&self) -> bool {
        self.is_retired.load(Ordering::Relaxed)
    }

    fn replace(&self, served: Arc<Served>) {
        // Freeing a large model takes a while, so the lock is let go first.
        let _old = std::mem::replace(&mut *lock(&self.served), served);
        lock(&self.reloads).done += 1;
    }

    fn note_load(&self, has_failed: bool) {
        let mut reloads = lock(&self.reloads);
        reloads.failed += u64::from(has_failed);
        reloads.is_stale = has_failed;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
