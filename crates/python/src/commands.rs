//! Runs the command line's commands in this process.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use session2vec_cli::Host;

use crate::errors::raised;
use crate::space::Space;
use crate::threads::pool;

/// How often signals are looked for.
const PAUSE: Duration = Duration::from_millis(10);
/// How long an interrupted command is waited for. After that it ends in the background, and saves nothing.
const GRACE: Duration = Duration::from_secs(2);

/// Text that one thread writes and another takes.
#[derive(Default)]
pub struct Buffer(Mutex<Vec<u8>>);

impl Buffer {
    /// The whole lines so far.
    pub fn take_lines(&self) -> String {
        let mut bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        String::from_utf8_lossy(bytes.drain(..end).as_slice()).into_owned()
    }
}

impl Write for &Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Interpreter {
    out: Buffer,
    pub log: Buffer,
    model: Option<Arc<session2vec::Space>>,
    is_stopped: AtomicBool,
}

impl Host for Interpreter {
    fn out(&self) -> Box<dyn Write + '_> {
        Box::new(&self.out)
    }

    fn log(&self) -> Box<dyn Write + '_> {
        Box::new(&self.log)
    }

    fn open(&self, path: &Path) -> session2vec::Result<Arc<session2vec::Space>> {
        let given = self.model.clone().filter(|_| path == Path::new("-"));
        given.map_or_else(|| session2vec::Space::open(path).map(Arc::new), Ok)
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

/// Runs a command and returns its results. `tell` gets its messages, and the model named `-` is `model`.
#[pyfunction]
pub fn call(py: Python<'_>, words: Vec<OsString>, tell: Bound<'_, PyAny>, model: Option<&Space>) -> PyResult<String> {
    let host = Arc::new(Interpreter { model: model.map(|model| model.0.clone()), ..Interpreter::default() });
    let pool = pool(py)?;
    let shared = host.clone();
    let worker = std::thread::spawn(move || pool.install(|| session2vec_cli::call(words, &*shared)));
    let watch = || loop {
        let is_finished = worker.is_finished();
        Some(host.log.take_lines()).filter(|lines| !lines.is_empty()).map(|lines| tell.call1((lines,))).transpose()?;
        if is_finished {
            return Ok(());
        }
        py.detach(|| std::thread::sleep(PAUSE));
        py.check_signals()?;
    };
    watch().inspect_err(|_: &PyErr| {
        let since = Instant::now();
        host.is_stopped.store(true, Ordering::Relaxed);
        while !worker.is_finished() && since.elapsed() < GRACE {
            py.detach(|| std::thread::sleep(PAUSE));
        }
    })?;
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(raised)?;
    Ok(host.out.take_lines())
}

/// The `session2vec` command itself.
#[pyfunction]
pub fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| session2vec_cli::run(words))
}
