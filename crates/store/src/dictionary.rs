//! Numbers for strings.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Distinct strings in one arena, numbered in order of first appearance, so that ids never depend on hash order.
#[derive(Clone, Debug)]
pub struct Dictionary {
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
    /// How many strings it has.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every id, in order.
    pub fn ids(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    /// The id of `key`, if it is there.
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

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.bounds[..]) + self.table.allocation_size()
    }

    /// A hash of the strings, in order.
    pub fn digest(&self) -> u64 {
        xxh3_64_with_seed(self.text.as_bytes(), xxh3_64(bytemuck::cast_slice(&self.bounds)))
    }

    /// The ids that `keep` accepts, in the order of their text.
    pub fn sorted(&self, keep: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut entries: Vec<(u64, u32)> = self.ids().filter(|&id| keep(id)).map(|id| (0, id)).collect();
        self.sort_from(0, &mut entries);
        entries.iter().map(|&(_, id)| id).collect()
    }

    /// Sorts ids whose first `depth` bytes are equal, eight bytes at a time, so that comparing seldom reads the arena.
    fn sort_from(&self, depth: usize, entries: &mut [(u64, u32)]) {
        if entries.len() < 16 || depth > 256 {
            return entries.sort_unstable_by_key(|&(_, id)| &self[id]);
        }
        entries.par_iter_mut().with_min_len(1024).for_each(|(next, id)| {
            let rest = self[*id].as_bytes().get(depth..).unwrap_or_default();
            let mut bytes = [0; 8];
            bytes.iter_mut().zip(rest).for_each(|(byte, other)| *byte = *other);
            *next = u64::from_be_bytes(bytes);
        });
        entries.par_sort_unstable_by_key(|&(next, _)| next);
        entries.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(|same| self.sort_from(depth + 8, same));
    }

    #[inline]
    fn find_hashed(&self, key: &str, hash: u32) -> Option<u32> {
        self.table.find(spread(hash), |&(id, other)| other == hash && self[id] == *key).map(|&(id, _)| id)
    }
}

impl Serialize for Dictionary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.ids().map(|id| &self[id]))
    }
}

impl<'de> Deserialize<'de> for Dictionary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut dictionary = Dictionary::default();
        Vec::<&str>::deserialize(deserializer)?.into_iter().for_each(|key| _ = dictionary.intern(key));
        Ok(dictionary)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_sorted_as_their_strings_are() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut dictionary = Dictionary::default();
        for _ in 0..5000 {
            let start = "x".repeat([0, 7, 8, 300][rng.usize(..4)]);
            let end: String = (0..rng.usize(..30)).map(|_| ['\0', '\0', 'a', 'é'][rng.usize(..4)]).collect();
            dictionary.intern(&(start + &end));
        }
        let sorted = dictionary.sorted(|_| true);
        assert!(sorted.len() == dictionary.len() && sorted.is_sorted_by(|&a, &b| dictionary[a] < dictionary[b]));
    }
}
