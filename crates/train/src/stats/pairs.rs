//! Counts pairs of items on disk. A hash deals them into buckets, and one bucket at a time is in memory.

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use session2vec_corpus::{People, Searcher};
use session2vec_data::Result;
use session2vec_format::Strength;
use session2vec_store::BlockFile;
use xxhash_rust::xxh3::xxh3_64;

const BLOCK_NUMBERS: usize = 1536;

/// One item leading to another.
#[derive(Clone, Copy, Debug, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Pair {
    pub from: u32,
    pub to: u32,
    /// How many distinct people it did so for.
    pub people: u32,
    pub strength: Strength,
}

/// One occurrence of a pair.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// Its people are those that another log counted, besides `searcher`.
    pair: Pair,
    searcher: Searcher,
}

/// Occurrences as they come.
pub(crate) struct PairCounter {
    file: BlockFile,
    /// For each bucket, its blocks so far and the one being filled.
    buckets: Vec<(Vec<usize>, Vec<u32>)>,
}

impl PairCounter {
    pub fn new(buckets: usize) -> Result<Self> {
        Ok(PairCounter { file: BlockFile::new()?, buckets: vec![Default::default(); buckets] })
    }

    /// Adds an occurrence in a session. One person's sessions must come together.
    pub fn add(&mut self, from: u32, to: u32, strength: Strength, searcher: Searcher) -> Result<()> {
        self.record(Record { pair: Pair { from, to, people: 0, strength }, searcher })
    }

    /// Adds what was counted in another log.
    pub fn add_counted(&mut self, pair: Pair) -> Result<()> {
        self.record(Record { pair, searcher: Searcher::nobody() })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        let bucket = xxh3_64(bytemuck::bytes_of(&[record.pair.from, record.pair.to])) % self.buckets.len() as u64;
        let (blocks, open) = &mut self.buckets[bucket as usize];
        open.extend_from_slice(bytemuck::cast_slice(&[record]));
        if open.len() >= BLOCK_NUMBERS {
            blocks.extend(self.file.push(open)?);
        }
        Ok(())
    }

    /// Merges the occurrences of each pair, in the order in which they came.
    pub fn finish(self) -> Result<Pairs> {
        let file = BlockFile::new()?;
        let merge = |(blocks, open): (Vec<usize>, Vec<u32>)| {
            let mut sums = HashMap::<(u32, u32), Sum>::new();
            let mut add = |block: &[u32]| -> Result<()> {
                for &record in bytemuck::cast_slice::<_, Record>(block) {
                    sums.entry((record.pair.from, record.pair.to)).or_default().add(record);
                }
                Ok(())
            };
            self.file.for_each_of(blocks, &mut add)?;
            add(&open)?;
            let mut pairs: Vec<Pair> = sums.into_iter().map(|((from, to), sum)| sum.into_pair(from, to)).collect();
            pairs.sort_unstable_by_key(|pair| (pair.from, pair.to));
            Ok((file.push(&mut bytemuck::cast_slice(&pairs).to_vec())?, pairs.len()))
        };
        let merged = self.buckets.into_par_iter().map(merge).collect::<Result<Vec<_>>>()?;
        let (blocks, sizes): (_, Vec<usize>) = merged.into_iter().unzip();
        Ok(Pairs { file, blocks, len: sizes.iter().sum() })
    }
}

/// The occurrences of one pair so far.
#[derive(Default)]
struct Sum {
    strength: Strength,
    people: People,
    people_elsewhere: u32,
}

impl Sum {
    fn add(&mut self, record: Record) {
        self.strength += record.pair.strength;
        self.people.add(record.searcher);
        self.people_elsewhere = self.people_elsewhere.saturating_add(record.pair.people);
    }

    fn into_pair(self, from: u32, to: u32) -> Pair {
        let people = self.people.count().saturating_add(self.people_elsewhere).max(1);
        Pair { from, to, people, strength: self.strength }
    }
}

/// Distinct pairs. Each bucket is a fair sample of them.
#[derive(Debug)]
pub(crate) struct Pairs {
    file: BlockFile,
    blocks: Vec<Option<usize>>,
    len: usize,
}

impl Pairs {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn buckets(&self) -> usize {
        self.blocks.len()
    }

    pub fn bucket(&self, bucket: usize) -> Result<Vec<Pair>> {
        let mut numbers = Vec::new();
        self.blocks[bucket].map(|block| self.file.read(block, &mut numbers)).transpose()?;
        Ok(bytemuck::cast_slice(&numbers).to_vec())
    }

    /// What `change` makes of each pair, leaving out those that it makes nothing of.
    pub fn filter_map(&self, change: impl Fn(Pair) -> Option<Pair>) -> Result<Vec<Pair>> {
        let mut kept = Vec::new();
        for bucket in 0..self.buckets() {
            kept.extend(self.bucket(bucket)?.into_iter().filter_map(&change));
        }
        Ok(kept)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn any_number_of_buckets_gives_each_pair_its_total_and_its_people() {
        for buckets in [1, 7] {
            let mut rng = fastrand::Rng::with_seed(1);
            let mut counter = PairCounter::new(buckets).unwrap();
            let mut expected = BTreeMap::<_, (f32, BTreeSet<u32>)>::new();
            for person in (1..400).flat_map(|person| [person; 20]) {
                let from = rng.u32(..9);
                let to = rng.u32(..9);
                let total = rng.f32();
                counter
                    .add(
                        from,
                        to,
                        Strength { total, recent: 0.0 },
                        Searcher::new(person, session2vec_data::Headcount::One.into(), 0),
                    )
                    .unwrap();
                let (sum, people) = expected.entry((from, to)).or_default();
                *sum += total;
                people.insert(person);
            }
            let found = counter.finish().unwrap().filter_map(Some).unwrap();
            assert_eq!(found.len(), expected.len());
            for Pair { from, to, people, strength } in found {
                assert_eq!((strength.total, people as usize), (expected[&(from, to)].0, expected[&(from, to)].1.len()));
            }
        }
    }
}
