//! Counts distinct documents in bounded memory, by sampling their hashes once there are many.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

const SAMPLE: usize = 1 << 16;

#[derive(Default)]
pub(super) struct DocCounter {
    /// Whether each sampled document has a title.
    sample: HashMap<u64, bool>,
    /// One document in 2^level is sampled.
    level: u32,
}

impl DocCounter {
    pub fn note(&mut self, doc: &str, has_title: bool) {
        let hash = xxh3_64(doc.as_bytes());
        if hash.leading_zeros() < self.level {
            return;
        }
        *self.sample.entry(hash).or_default() |= has_title;
        if self.sample.len() > SAMPLE {
            self.level += 1;
            self.sample.retain(|hash, _| hash.leading_zeros() >= self.level);
        }
    }

    /// All documents, and those with a title.
    pub fn counts(&self) -> (u64, u64) {
        let titled = self.sample.values().filter(|has_title| **has_title).count();
        ((self.sample.len() as u64) << self.level, (titled as u64) << self.level)
    }
}
