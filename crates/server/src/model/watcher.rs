//! Notices a new file at the model's path, and gives each model any index that it lacks.

use std::path::PathBuf;
use std::sync::Arc;

use session2vec::{Error, Indexing, Result};

use super::stamp::{LOOK_EVERY, Stamp, stamp};
use super::{Current, Served};
use crate::Log;

/// A failure that is not the file's fault, such as a full disk, may pass.
const LOOKS_BEFORE_RETRY: u32 = 150;

pub struct Watcher {
    path: PathBuf,
    exact: bool,
    log: Log,
    current: Arc<Current>,
    /// The file that was last loaded, or refused.
    seen: Stamp,
    retry_in: Option<u32>,
    /// A verified model that waits for its index.
    next: Option<Arc<Served>>,
}

impl Watcher {
    pub fn open(path: PathBuf, exact: bool, log: Log) -> Result<Self> {
        let seen = stamp(&path);
        let current = Arc::new(Current::new(Served::load(&path, exact)?));
        Ok(Watcher { path, exact, log, current, seen, retry_in: None, next: None })
    }

    pub fn current(&self) -> Arc<Current> {
        self.current.clone()
    }

    pub fn run(mut self) {
        while !self.current.is_retired() {
            self.advance();
            let before = stamp(&self.path);
            std::thread::sleep(LOOK_EVERY);
            self.retry_in = self.retry_in.map(|looks| looks.saturating_sub(1));
            // A file that is still being copied is left until it rests.
            if (before != self.seen || self.retry_in == Some(0)) && before == stamp(&self.path) {
                self.seen = before;
                self.load();
            }
        }
    }

    fn load(&mut self) {
        let loaded = Served::load(&self.path, self.exact);
        self.retry_in = matches!(loaded, Err(Error::System { .. })).then_some(LOOKS_BEFORE_RETRY);
        match &loaded {
            Err(_) if stamp(&self.path) != self.seen => return,
            Err(error) => (self.log)(&format!("Keeping the last good model: {error}")),
            Ok(_) => {}
        }
        self.current.note_load(loaded.is_err());
        if let Ok(new) = loaded {
            self.next = (new.model.id() != self.current.get().model.id()).then(|| new.into());
        }
    }

    /// Swaps in the next model and indexes it. Scanning a large model is far too slow for the traffic that an indexed
    /// one carries, so one that has its index goes on serving until its successor has too.
    fn advance(&mut self) {
        if let Some(next) = self.next.clone() {
            if !self.current.get().awaits_index() && !self.index(&next) {
                return;
            }
            let id = next.model.id();
            self.next = None;
            match self.current.replace(next) {
                Ok(warning) => {
                    (self.log)(&format!("Now serving the new {} ({id}).", self.path.display()));
                    warning.inspect(|warning| (self.log)(warning));
                }
                Err(error) => {
                    (self.log)(&format!("Keeping the last good model: {error}"));
                    self.current.note_load(true);
                }
            }
        }
        self.index(&self.current.get());
    }

    /// Whether it came to an end, and was not cut short by a newer file.
    fn index(&self, served: &Served) -> bool {
        let is_wanted = || !self.current.is_retired() && stamp(&self.path) == self.seen;
        // The whole file was verified, so being cut short is the only way to fail.
        !served.awaits_index()
            || is_wanted() && served.model.index(&Indexing { is_wanted: &is_wanted, log: &self.log }).is_ok()
    }
}
