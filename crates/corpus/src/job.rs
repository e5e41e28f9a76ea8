//! What every stage of a run is given.

use std::sync::LazyLock;

use session2vec_data::{Error, Result};
use session2vec_store::Ragged;

use crate::memory::Budget;
use crate::{Event, Observer, Settings};

/// Something that stays in memory while later stages run.
pub trait Footprint {
    /// The bytes that it holds.
    fn bytes(&self) -> usize;
}

impl<T: Copy> Footprint for Ragged<T> {
    fn bytes(&self) -> usize {
        Ragged::bytes(self)
    }
}

impl<T> Footprint for [T] {
    fn bytes(&self) -> usize {
        size_of_val(self)
    }
}

impl<T: Footprint> Footprint for Option<T> {
    fn bytes(&self) -> usize {
        self.as_ref().map_or(0, T::bytes)
    }
}

/// The settings of a run, who watches it, and the memory that is left to it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// What the user chose.
    pub settings: &'a Settings,
    /// Who is told of progress.
    pub observer: Observer<'a>,
    /// The memory that is left.
    pub budget: Budget,
}

impl<'a> Job<'a> {
    /// A job with all the memory that the settings allow, unless they are meaningless.
    pub fn new(settings: &'a Settings, observer: Observer<'a>) -> Result<Self> {
        settings.check()?;
        Ok(Job { settings, observer, budget: Budget::of(settings).reserve(0)? })
    }

    /// The job once `bytes` more are taken, or a refusal with an estimate.
    pub fn reserve(self, bytes: usize) -> Result<Self> {
        Ok(Job { budget: self.budget.reserve(bytes)?, ..self })
    }

    /// The job that is left while `held` is in memory, or a refusal with an estimate.
    pub fn beside(self, held: &(impl Footprint + ?Sized)) -> Result<Self> {
        self.reserve(held.bytes())
    }

    /// The same job, whose refusals name what a whole run with dictionaries of `bytes` would need.
    pub fn expecting(self, bytes: usize) -> Self {
        Job { budget: self.budget.expecting(bytes), ..self }
    }

    /// Reports to the observer, who may stop the run.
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

impl Job<'static> {
    /// A job with these settings that nobody watches.
    pub fn unwatched(settings: &Settings) -> Result<Job<'_>> {
        Job::new(settings, &|_| Ok(()))
    }

    /// A job with the default settings that nobody watches, for tests.
    #[doc(hidden)]
    pub fn plain() -> Self {
        static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);
        Job::unwatched(&SETTINGS).expect("the default settings are sound")
    }
}
