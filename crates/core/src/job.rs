//! What every stage of a run is given.

use crate::memory::Budget;
use crate::{Error, Event, Observer, Result, Settings};

/// The settings of a run, who watches it, and the memory that is left to it.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub settings: &'a Settings,
    pub observer: Observer<'a>,
    pub budget: Budget,
}

impl<'a> Job<'a> {
    pub fn new(settings: &'a Settings, observer: Observer<'a>) -> Result<Self> {
        settings.check()?;
        Ok(Job { settings, observer, budget: Budget::of(settings).holding(0)? })
    }

    /// The job once `bytes` more are taken, or a refusal with an estimate.
    pub fn holding(self, bytes: usize) -> Result<Self> {
        Ok(Job { budget: self.budget.holding(bytes)?, ..self })
    }

    pub fn tell(self, event: Event<'_>) -> Result<()> {
        (self.observer)(event)
    }

    /// Begins a stage of unknown length.
    pub fn stage(self, name: &str) -> Result<()> {
        self.tell(Event::Stage { name, steps: None })
    }

    /// Runs `work` with as many threads as the settings say.
    pub fn on_threads<T: Send>(self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.settings.thread_count()).build();
        let refused = |cause| Error::System { action: "start threads".into(), cause: std::io::Error::other(cause) };
        pool.map_err(refused)?.install(work)
    }
}

#[cfg(test)]
impl Job<'_> {
    /// A job with the default settings that nobody watches.
    pub fn plain() -> Job<'static> {
        Job::new(Box::leak(Box::default()), &|_| Ok(())).unwrap()
    }
}
