//! Strings with counts.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use session2vec_store::Dictionary;

/// Distinct strings, with how often each occurs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counted {
    /// The strings, by id.
    pub keys: Dictionary,
    /// How often each occurs.
    pub counts: Vec<u64>,
    #[serde(skip)]
    order: OnceLock<Vec<u32>>,
}

impl Counted {
    /// How many strings it has.
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.len() * (size_of::<u64>() + size_of::<u32>())
    }

    /// Every id in the order of its text. Nothing is added after the first call.
    pub fn in_order(&self) -> &[u32] {
        self.order.get_or_init(|| self.keys.sorted(|_| true))
    }

    /// The ids that `keep` accepts, in the order of their text.
    pub fn sorted(&self, keep: impl Fn(u32) -> bool) -> Vec<u32> {
        self.order
            .get()
            .map_or_else(|| self.keys.sorted(&keep), |all| all.iter().copied().filter(|&id| keep(id)).collect())
    }

    /// Adds all of `other`, and returns the id that each of its strings has here.
    pub fn add_all(&mut self, other: &Counted) -> Vec<u32> {
        other.keys.ids().zip(&other.counts).map(|(id, &count)| self.add(&other.keys[id], count)).collect()
    }

    /// Counts `count` more of `key`, and returns its id.
    #[inline]
    pub fn add(&mut self, key: &str, count: u64) -> u32 {
        let id = self.keys.intern(key);
        match self.counts.get_mut(id as usize) {
            Some(total) => *total += count,
            None => self.counts.push(count),
        }
        id
    }
}
