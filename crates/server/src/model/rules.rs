//! Notices a change to the rules. It has a thread of its own, since that of the model may be indexing.

use std::sync::Arc;

use session2vec::{Result, RulesFile};

use super::Current;
use super::stamp::{LOOK_EVERY, Stamp, stamp};
use crate::Log;

pub struct RulesWatcher {
    file: RulesFile,
    log: Log,
    current: Arc<Current>,
    /// The file that was last read, or refused.
    seen: Stamp,
}

impl RulesWatcher {
    /// Gives the model its first rules, which must be good.
    pub fn open(file: RulesFile, current: Arc<Current>, log: Log) -> Result<Self> {
        let watcher = RulesWatcher { seen: stamp(file.path()), file, log, current };
        watcher.load()?;
        Ok(watcher)
    }

    pub fn run(mut self) {
        while !self.current.is_retired() {
            let before = stamp(self.file.path());
            std::thread::sleep(LOOK_EVERY);
            // A file that is still being saved is left until it rests.
            if before != self.seen && before == stamp(self.file.path()) {
                self.seen = before;
                let loaded = self.load();
                self.current.note_rules(loaded.is_err());
                (self.log)(&match loaded {
                    Ok(count) => format!("Now serving {count} rules from {}.", self.file.path().display()),
                    Err(error) => format!("Keeping the last good rules: {error}"),
                });
            }
        }
    }

    fn load(&self) -> Result<usize> {
        let rules = self.file.read()?;
        let count = rules.len();
        self.current.set_rules(rules)?.inspect(|warning| (self.log)(warning));
        Ok(count)
    }
}
