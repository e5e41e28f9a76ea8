//! Counting a log shard by shard.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::plan::{decode, encode};
use crate::corpus::{Census, Corpus, Docs, Phrases, Terms};
use crate::job::Job;
use crate::train::joint::{Earlier, Evidence, Recency};
use crate::{Inputs, KeptAudit, Model, Result, Settings};

/// All that is counted in some shards.
#[derive(Serialize, Deserialize)]
pub(super) struct Tally {
    pub census: Census,
    /// Only the default model has any.
    pub evidence: Earlier,
    pub recency: Option<Recency>,
    /// The rows that were used, and those dropped for each reason.
    pub used: u64,
    pub dropped: BTreeMap<String, u64>,
}

impl Tally {
    pub fn of(corpus: Corpus, docs: Docs, job: Job<'_>) -> Result<Self> {
        let terms = Terms::of(&corpus, Phrases::Listed, job)?;
        let census = Census::of(corpus, docs, &terms)?;
        Ok(Tally { census, evidence: Earlier::default(), recency: None, used: 0, dropped: BTreeMap::new() })
    }

    pub fn add(&mut self, other: Tally) {
        let ids = self.census.add(&other.census);
        self.evidence.add(other.evidence, &ids);
        self.recency = self.recency.or(other.recency);
        self.used += other.used;
        other.dropped.into_iter().for_each(|(reason, rows)| *self.dropped.entry(reason).or_default() += rows);
    }
}

/// The times of a shard's first and latest sessions, in seconds, if it has times.
pub fn times(shard: &Inputs, settings: &Settings) -> Result<Option<(u32, u32)>> {
    let job = Job::new(settings, &|_| Ok(()))?;
    let recency = job.on_threads(|| Recency::of(&Corpus::read(shard, job)?))?;
    Ok(recency.map(|recency| (recency.first, recency.latest)))
}

/// The tally of a shard. `times` are those of the whole log.
pub fn count(shard: &Inputs, settings: &Settings, times: Option<(u32, u32)>) -> Result<Vec<u8>> {
    let audit = KeptAudit::default();
    let observer = audit.watching(&|_| Ok(()));
    let (job, recency) = (Job::new(settings, &observer)?, times.map(|(first, latest)| Recency { first, latest }));
    let tally = job.on_threads(|| {
        let (corpus, docs) = Corpus::read_for_census(shard, job)?;
        let evidence = (settings.model == Model::Joint)
            .then(|| Evidence::of(&corpus, recency, &Earlier::default())?.into_earlier());
        Ok(Tally { evidence: evidence.transpose()?.unwrap_or_default(), recency, ..Tally::of(corpus, docs, job)? })
    })?;
    let counts = audit.get().counts;
    let dropped = counts.dropped.into_iter().map(|(reason, rows)| (reason.describe().into(), rows)).collect();
    encode(&Tally { used: counts.rows_used, dropped, ..tally })
}

/// The sum of two tallies.
pub fn add_tallies(first: &[u8], second: &[u8]) -> Result<Vec<u8>> {
    let mut sum: Tally = decode(first)?;
    sum.add(decode(second)?);
    encode(&sum)
}
