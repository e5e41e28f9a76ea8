//! Numbers for strings.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::prelude::*;

/// Distinct strings in one arena, numbered in order of first appearance, so that ids never depend on hash order.
#[derive(Debug)]
pub(crate) struct Dictionary {
    text: String,
    bounds: Vec<usize>,
    /// Each id beside its hash, so that growing the table reads no text.
    table: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Default for Dictionary {
    fn default() -> Self {
        Dictionary { text: String::new(), bounds: vec![0], table: HashTable::new(), hasher: Default::default() }
    }
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn ids(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    #[inline]
    pub fn find(&self, key: &str) -> Option<u32> {
        self.find_hashed(key, self.hasher.hash_one(key) as u32)
    }

    /// The id of `key`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, key: &str) -> u32 {
        let hash = self.hasher.hash_one(key) as u32;
        self.find_hashed(key, hash).unwrap_or_else(|| {
            let id = self.len() as u32;
            self.text.push_str(key);
            self.bounds.push(self.text.len());
            self.table.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
            id
        })
    }

    /// The ids that `keep` accepts, in the order of their text.
    pub fn sorted(&self, keep: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut entries: Vec<(&str, u32)> = self.ids().filter(|&id| keep(id)).map(|id| (&self[id], id)).collect();
        entries.par_sort_unstable_by_key(|&(key, _)| key);
        entries.into_iter().map(|(_, id)| id).collect()
    }

    #[inline]
    fn find_hashed(&self, key: &str, hash: u32) -> Option<u32> {
        self.table.find(spread(hash), |&(id, other)| other == hash && self[id] == *key).map(|&(id, _)| id)
    }
}

/// The table uses both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Index<u32> for Dictionary {
    type Output = str;

    #[inline]
    fn index(&self, id: u32) -> &str {
        &self.text[self.bounds[id as usize]..self.bounds[id as usize + 1]]
    }
}
