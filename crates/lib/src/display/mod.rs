//! Audits, progress and tables as text for people. The command line and Python show the same words.

mod audit;
mod held_back;
pub(crate) mod saved;
mod table;

use std::io::{self, Write};

pub use audit::{write_audit, write_full_audit, write_session};
pub use held_back::write_held_back;
pub use table::{Table, figure};

use crate::{Error, Event, Observer, Result};

/// A long run prints the loss of about this many of its epochs. `info` has them all.
const EPOCH_LINES: u32 = 10;

/// The lines that a job's log shows for an event. There are none for the steps of a progress bar.
pub fn lines(event: Event<'_>) -> Option<String> {
    match event {
        Event::Stage { .. } | Event::Advanced(_) => None,
        Event::FileRead(read) | Event::LogRead(read) => text(|out| write_audit(out, read)).ok(),
        Event::Note(note) => Some(format!("{note}\n")),
        Event::Epoch { number, of, loss } => {
            let is_shown = number == 1 || number == of || number % of.div_ceil(EPOCH_LINES) == 0;
            let width = of.to_string().len();
            is_shown.then(|| format!("Epoch {number:>width$}/{of}  loss {loss:.4}\n"))
        }
    }
}

/// Gives the observer, as one note, the lines that `write` writes.
pub(crate) fn note(observer: Observer<'_>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let text = text(write).map_err(|cause| Error::System { action: "report on the run".into(), cause })?;
    text.strip_suffix('\n').map_or(Ok(()), |note| observer(Event::Note(note)))
}

fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
