//! Why reading stopped.

use std::borrow::Cow;
use std::io;

/// Why reading stopped. Each message names the file, the cause and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// A file could not be opened or read.
    #[error("{file}: {cause}")]
    Io {
        /// The file's name.
        file: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A file's contents cannot be used.
    #[error("{file}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Content {
        /// The file's name.
        file: String,
        /// The line, from 1, where there is one to name.
        line: Option<u64>,
        /// The cause and what to do.
        problem: String,
    },
    /// The sort could not use its temporary file.
    #[error("cannot use a temporary file for sorting: {0}. Set TMPDIR to a folder with free space")]
    Spill(io::Error),
    /// Unwinds the readers when the caller's function fails; the caller gets its own error instead.
    #[doc(hidden)]
    #[error("reading was stopped")]
    Stopped,
}

impl InputError {
    /// `file` could not be opened or read.
    pub fn io(file: &str, cause: io::Error) -> Self {
        InputError::Io { file: file.to_owned(), cause }
    }

    /// Something is wrong with `file` as a whole.
    pub fn in_file(file: &str, problem: impl AsRef<str>) -> Self {
        InputError::Content { file: file.to_owned(), line: None, problem: printable(problem.as_ref()).into_owned() }
    }

    /// Something is wrong with one line of `file`.
    pub fn at_line(file: &str, line: u64, problem: impl AsRef<str>) -> Self {
        InputError::Content {
            file: file.to_owned(),
            line: Some(line),
            problem: printable(problem.as_ref()).into_owned(),
        }
    }
}

/// `text` with control characters and direction overrides escaped, so that a terminal shows it as text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        if acts(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// The start of `text`, short and safe enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(100).map_or(text.len(), |(at, _)| at);
    let ellipsis = if end < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", printable(&text[..end].replace('\u{ffff}', "\u{fffd}")))
}
