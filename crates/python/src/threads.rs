//! Runs work without the interpreter's lock.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raised;

/// Runs `work` on this process's threads, while other Python threads go on.
pub fn detached<T: Send, E: Into<anyhow::Error> + Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work)).map_err(raised)
}

/// A forked process has its parent's pool and none of its threads, so it makes its own. The interpreter's lock is held
/// here, so no fork comes while the mutex is.
pub fn pool(_locked: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = known.as_ref().filter(|(process, _)| *process == std::process::id()) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?);
    // Dropping the parent's would wake threads that are not there.
    std::mem::forget(known.replace((std::process::id(), pool.clone())));
    Ok(pool)
}
