//! What a command runs in: a terminal, or another program.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use session2vec::{Result, Space};

/// Where a command's text goes, where its model comes from, and who may stop it.
pub trait Host: Sync {
    /// For results.
    fn out(&self) -> Box<dyn Write + '_>;

    /// For the audit, progress and warnings.
    fn log(&self) -> Box<dyn Write + '_>;

    /// The model that a command names.
    fn open(&self, path: &Path) -> Result<Arc<Space>> {
        Space::open(path).map(Arc::new)
    }

    /// Whether a long job should end.
    fn is_stopped(&self) -> bool {
        false
    }

    /// Whether the log is the process's standard error, where a progress bar can be drawn.
    fn is_standard(&self) -> bool {
        false
    }
}

/// The process's own streams.
pub struct Standard;

impl Host for Standard {
    fn out(&self) -> Box<dyn Write + '_> {
        Box::new(io::stdout())
    }

    fn log(&self) -> Box<dyn Write + '_> {
        Box::new(io::stderr())
    }

    fn is_standard(&self) -> bool {
        true
    }
}
