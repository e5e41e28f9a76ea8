//! Runs work without the interpreter's lock.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use session2vec::{Error, Observer, display};

use crate::errors::raised;

/// How often signals are looked for.
const PAUSE: Duration = Duration::from_millis(10);
/// How long an interrupted job is waited for. After that it ends in the background, at its next event.
const GRACE: Duration = Duration::from_secs(2);

/// Runs `work` on this process's threads, while other Python threads go on.
pub fn detached<T: Send, E: Into<anyhow::Error> + Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work)).map_err(raised)
}

/// The same for the little work of one text, which would wait longer for another thread than it takes.
///
/// It must not fall to rayon's global pool, which is dead in a forked process. So the calling thread becomes a pool of
/// one. That cannot be undone and leaks a few KiB, which only a thread that keeps asking is worth.
pub fn detached_here<T: Send, E: Into<anyhow::Error> + Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    const CALLS_BEFORE: u64 = 16;
    thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });
    if CALLS.replace(CALLS.get() + 1) == CALLS_BEFORE {
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
    if rayon::current_thread_index().is_some() { py.detach(work).map_err(raised) } else { detached(py, work) }
}

/// Runs a long job on another thread, while this one gives its messages to `tell` and looks for Ctrl-C.
pub fn watched<T: Send + 'static>(
    tell: &Bound<'_, PyAny>,
    job: impl FnOnce(Observer<'_>) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let py = tell.py();
    let pool = pool(py)?;
    let (sender, messages) = mpsc::channel();
    let stop = Arc::new(AtomicBool::new(false));
    let is_stopped = stop.clone();
    let worker = std::thread::spawn(move || {
        pool.install(|| {
            job(&|event| {
                if let Some(lines) = display::lines(event) {
                    sender.send(lines).ok();
                }
                if is_stopped.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
            })
        })
    });
    let watch = || loop {
        let is_finished = worker.is_finished();
        messages.try_iter().try_for_each(|lines| tell.call1((lines,)).map(drop))?;
        if is_finished {
            return Ok(());
        }
        py.detach(|| std::thread::sleep(PAUSE));
        py.check_signals()?;
    };
    watch().inspect_err(|_: &PyErr| {
        let since = Instant::now();
        stop.store(true, Ordering::Relaxed);
        while !worker.is_finished() && since.elapsed() < GRACE {
            py.detach(|| std::thread::sleep(PAUSE));
        }
    })?;
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(raised)
}

/// A forked process has its parent's pool and none of its threads, so it makes its own. The interpreter's lock is held
/// here, so no fork comes while the mutex is.
fn pool(_locked: Python<'_>) -> PyResult<Arc<ThreadPool>> {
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
