//! `sessions`: what a log is read as. Also the lines of a text file, read as a log's are.

use std::path::{Path, PathBuf};

use session2vec_corpus::{Inputs, KeptAudit};
use session2vec_logs::{ReadOptions, read_sessions};
use session2vec_pipeline::read_sessions_by_topic;

use crate::options::options;
use crate::{Audit, Encoding, Error, InputError, Reading, Session, SessionCosine};

options! {
    /// The options of [`sessions`].
    pub struct SessionsOptions {
        /// Log files or folders; - is standard input
        #[arg(required = true, value_name = "LOG")]
        pub logs: Vec<PathBuf>,
        /// Also end a session between queries with a lower cosine, as s2v and s2v+ do at 0.5 [default: off]
        #[arg(long, value_name = "COSINE|off")]
        pub session_cosine: Option<SessionCosine>,
        /// A catalogue, whose titles teach the cosine rule its words
        #[arg(long, value_name = "FILE")]
        pub catalog: Option<PathBuf>,
        /// Plain text that teaches the cosine rule its words, in place of the log; repeatable
        #[arg(long, value_name = "FILE")]
        pub text: Vec<PathBuf>,
        /// How to read the files.
        #[command(flatten)]
        pub reading: Reading,
    }
}

/// Calls `each` with every session of a log, once it is cleaned, and tells what was read, dropped and why.
pub fn sessions<E: From<Error> + From<InputError>>(
    options: &SessionsOptions,
    mut each: impl FnMut(&Session<'_>) -> Result<(), E>,
) -> Result<Audit, E> {
    let SessionsOptions { logs, session_cosine, catalog, text, reading } = options.clone();
    if logs.is_empty() {
        return Err(Error::WrongCall("give a LOG".into()).into());
    }
    if session_cosine.is_none() && (catalog.is_some() || !text.is_empty()) {
        return Err(Error::WrongCall("--catalog and --text are for --session-cosine; give that too".into()).into());
    }
    let Some(SessionCosine::AtLeast(cosine)) = session_cosine else {
        return read_sessions(&logs, &reading.options(), each);
    };
    let inputs = Inputs { logs, catalog, texts: text, reading: reading.options(), ..Inputs::default() };
    let kept = KeptAudit::default();
    let mut count = 0;
    read_sessions_by_topic(&inputs, cosine, &kept.watching(&|_| Ok(())), |session| {
        count += 1;
        each(session)
    })?;
    let mut audit = kept.get();
    audit.counts.sessions = count;
    Ok(audit)
}

/// Calls `each` with every line of a file, which may be compressed; `-` is standard input. A line with bytes that are
/// not text comes empty, and is counted as dropped.
pub fn read_lines<E: From<InputError>>(
    path: &Path,
    encoding: Option<Encoding>,
    each: impl FnMut(&str) -> Result<(), E>,
) -> Result<Audit, E> {
    session2vec_logs::read_lines(path, &ReadOptions { encoding, ..ReadOptions::default() }, each)
}
