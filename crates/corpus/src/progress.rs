//! How a long job reports on itself.

use std::sync::OnceLock;

use session2vec_data::Result;
use session2vec_logs::Audit;

/// Something that happened during training.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A stage began, ending the one before.
    Stage {
        /// What is being done.
        name: &'a str,
        /// How many steps it has, where that is known.
        steps: Option<u64>,
    },
    /// The stage advanced by this many steps.
    Advanced(u64),
    /// A catalogue, a text or a labels file was read.
    FileRead(&'a Audit),
    /// The log was read.
    LogRead(&'a Audit),
    /// Something that the user should know, as a sentence.
    Note(&'a str),
    /// A pass over the examples ended.
    Epoch {
        /// Which one, from 1.
        number: u32,
        /// How many are planned.
        of: u32,
        /// The mean loss of an example.
        loss: f64,
    },
}

/// Receives events, from any thread. An error, such as [`session2vec_data::Error::Stopped`], ends the job.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) -> Result<()> + Sync);

/// An observer for a run whose losses are not the user's concern.
pub fn without_losses(observer: Observer<'_>) -> impl Fn(Event<'_>) -> Result<()> + Sync {
    move |event| if matches!(event, Event::Epoch { .. }) { Ok(()) } else { observer(event) }
}

/// Keeps the log's audit from among a job's events.
#[derive(Debug, Default)]
pub struct KeptAudit(OnceLock<Audit>);

impl KeptAudit {
    /// An observer that keeps the audit, and passes every event on.
    pub fn watching(&self, observer: Observer<'_>) -> impl Fn(Event<'_>) -> Result<()> + Sync {
        move |event| {
            if let Event::LogRead(audit) = event {
                self.0.get_or_init(|| audit.clone());
            }
            observer(event)
        }
    }

    /// It is empty if no log was read.
    pub fn get(&self) -> Audit {
        self.0.get().cloned().unwrap_or_default()
    }
}
