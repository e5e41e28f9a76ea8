//! The memory that the steps between stages take.

use session2vec_corpus::{Corpus, Job};
use session2vec_data::Result;
use session2vec_search::Space;

/// While the keys of the queries, or of the documents, are sorted.
pub(crate) fn sorting<'j>(job: Job<'j>, corpus: &Corpus) -> Result<Job<'j>> {
    job.reserve(16 * corpus.queries.len().max(corpus.docs.len()))
}

/// Beside the tables that it trains, a shard's task holds their bytes, their values before, and the changes.
pub(crate) fn shard_tables<'j>(job: Job<'j>, tables: &[u8]) -> Result<Job<'j>> {
    job.reserve(3 * tables.len())
}

/// The model that is updated, all of which is read.
pub(crate) fn old_model<'j>(job: Job<'j>, old: &Space) -> Result<Job<'j>> {
    job.expecting(old.bytes() as usize).reserve(old.bytes() as usize)
}
