//! Counting a log shard by shard.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Census, Corpus, Docs, Inputs, Job, Joining, KeptAudit, Phrases, Settings, Terms};
use session2vec_data::Result;
use session2vec_train::message::{decode, encode};
use session2vec_train::{PairCounts, Recency};

use super::plan::shard_trainer;

/// All that is counted in some shards.
#[derive(Serialize, Deserialize)]
pub(super) struct ShardCounts {
    pub census: Census,
    /// Only the default model has any.
    pub pairs: PairCounts,
    pub recency: Option<Recency>,
    /// The rows that were used, and those dropped for each reason.
    pub used: u64,
    pub dropped: BTreeMap<String, u64>,
}

impl ShardCounts {
    pub fn of(corpus: Corpus, docs: Docs, job: Job<'_>) -> Result<Self> {
        let terms = Terms::of(&corpus, Phrases::Listed, job)?;
        let census = Census::of(corpus, docs, &terms)?;
        Ok(ShardCounts { census, pairs: PairCounts::default(), recency: None, used: 0, dropped: BTreeMap::new() })
    }

    pub fn add(&mut self, other: ShardCounts) {
        let ids = self.census.add(&other.census);
        self.pairs.add(other.pairs, &ids);
        self.recency = self.recency.or(other.recency);
        self.used += other.used;
        other.dropped.into_iter().for_each(|(reason, rows)| *self.dropped.entry(reason).or_default() += rows);
    }
}

/// The times of a shard's first and latest sessions, in seconds, if it has times.
pub fn times(shard: &Inputs, settings: &Settings) -> Result<Option<(u32, u32)>> {
    let job = Job::unwatched(settings)?;
    let recency = job.on_threads(|| Recency::of(&Corpus::read(shard, job)?))?;
    Ok(recency.map(|recency| (recency.first, recency.latest)))
}

/// The counts of a shard. `times` are those of the whole log.
pub fn count(shard: &Inputs, settings: &Settings, times: Option<(u32, u32)>) -> Result<Vec<u8>> {
    let audit = KeptAudit::default();
    let observer = audit.watching(&|_| Ok(()));
    let job = Job::new(settings, &observer)?;
    let recency = times.map(|(first, latest)| Recency { first, latest });
    let counted = job.on_threads(|| {
        let (corpus, docs) = Corpus::read_for_census(shard, Joining::Log, job)?;
        let pairs = shard_trainer(settings)?.count(&corpus, recency)?;
        Ok(ShardCounts { pairs, recency, ..ShardCounts::of(corpus, docs, job)? })
    })?;
    let counts = audit.get().counts;
    let dropped = counts.dropped.into_iter().map(|(reason, rows)| (reason.describe().into(), rows)).collect();
    encode(&ShardCounts { used: counts.rows_used, dropped, ..counted })
}

/// The sum of the counts of two shards, or of two such sums.
pub fn add_counts(first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    let mut sum: ShardCounts = decode(first)?;
    sum.add(decode(second)?);
    encode(&sum)
}
