//! Training's events in the log: a bar on a terminal, and plain lines everywhere.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use session2vec::{Error, Event, Result};

use crate::audit;
use crate::host::Host;

/// A long run prints the loss of about this many of its epochs. `info` has them all.
const EPOCH_LINES: u32 = 10;

/// Shows a long job's events, and stops it when its host asks.
pub struct Progress<'a>(ProgressBar, &'a dyn Host);

impl<'a> Progress<'a> {
    /// Progress in the host's log.
    pub fn new(host: &'a dyn Host) -> Self {
        Progress(if host.is_standard() { ProgressBar::new_spinner() } else { ProgressBar::hidden() }, host)
    }

    /// An observer for the job.
    pub fn show(&self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Stage { name, steps } => self.begin(name, steps),
            Event::Advanced(steps) => self.0.inc(steps),
            Event::FileRead(read) | Event::LogRead(read) => self.print(|out| audit::write_short(out, read)),
            Event::Note(note) => self.print(|out| writeln!(out, "{note}")),
            Event::Epoch { number, of, loss } => {
                if number == 1 || number == of || number % of.div_ceil(EPOCH_LINES) == 0 {
                    let width = of.to_string().len();
                    self.print(|out| writeln!(out, "Epoch {number:>width$}/{of}  loss {loss:.4}"));
                }
            }
        }
        if self.1.is_stopped() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Writes above the bar. Training goes on even if nobody is listening.
    fn print(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        self.0.suspend(|| write(&mut self.1.log())).ok();
    }

    fn begin(&self, name: &str, steps: Option<u64>) {
        let template = if steps.is_some() { "{msg} {bar:30} {percent:>3}%  {eta} left" } else { "{msg} {spinner}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.0.set_style(style);
        }
        self.0.set_length(steps.unwrap_or(0));
        self.0.reset();
        self.0.set_message(name.to_string());
        self.0.enable_steady_tick(Duration::from_millis(120));
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
