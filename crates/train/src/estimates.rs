//! The memory that the stages of every model take.

use session2vec_corpus::{Corpus, Job};
use session2vec_data::Result;

/// The memory that a vote takes while the examples are chosen.
const VOTE_BYTES: usize = 128;

/// The votes, the examples' vectors, and the model's own, which are read from its file.
pub(crate) fn classifier(job: Job<'_>, votes: usize, most_examples: usize, whole: &Corpus) -> Result<()> {
    let vector = job.settings.dim.unwrap_or(256) * size_of::<f32>();
    // At half precision, the public queries and about as many terms take a vector's room for each query.
    let mapped = whole.is_public.iter().filter(|&&is_public| is_public).count() * vector;
    job.reserve(VOTE_BYTES * votes + votes.min(most_examples) * vector + mapped).map(drop)
}
