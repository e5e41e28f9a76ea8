//! What can go wrong.

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use crate::InputError;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the user.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting or a request that cannot be met, whatever the data.
    #[error("{0}")]
    WrongCall(String),
    /// An input file could not be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The input lacks what the job needs.
    #[error("{0}")]
    Insufficient(String),
    /// An update's checks found the new data or the new model broken. It has the cause.
    #[error("{0}. The model was not replaced. If this is as it should be, run it again with --force")]
    Refused(String),
    /// The numbers grew without bound.
    #[error("training diverged, so nothing was saved; lower --learning-rate")]
    Diverged,
    /// The job would not fit in memory.
    #[error(
        "this input needs about {} of memory, and {}",
        ByteSize(*needed),
        if *is_given {
            format!("--memory is {}; raise it, lower --dim, or train on less", ByteSize(*limit))
        } else {
            format!("{} is available; free some, lower --dim, or train on less", ByteSize(*limit))
        }
    )]
    Memory {
        /// An estimate of the bytes that would do.
        needed: u64,
        /// The bytes that there are.
        limit: u64,
        /// Whether the settings gave that limit.
        is_given: bool,
    },
    /// The observer asked to stop.
    #[error("the run was stopped")]
    Stopped,
    /// A file that is no model, a damaged one, or one from a later version.
    #[error("{}: {problem}", path.display())]
    BadModel {
        /// The file.
        path: PathBuf,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// The operating system refused.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was being done.
        action: String,
        /// Why it failed.
        cause: io::Error,
    },
}

impl Error {
    /// The system refused to `verb` this path.
    pub fn file(verb: &str, path: &Path, cause: io::Error) -> Self {
        Error::System { action: format!("{verb} {}", path.display()), cause }
    }

    /// The system refused something to do with a temporary file.
    pub fn scratch(cause: io::Error) -> Self {
        let action = format!("use a temporary file in {} (TMPDIR moves it)", std::env::temp_dir().display());
        Error::System { action, cause }
    }

    /// A table could not be allocated.
    pub fn memory(cause: io::Error) -> Self {
        Error::System { action: "hold the vectors in memory (lower --dim or raise --min-count)".into(), cause }
    }
}
