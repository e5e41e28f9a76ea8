//! The memory that the papers' models take.

use session2vec_corpus::Job;
use session2vec_data::Result;
use session2vec_kernels::padded;

use crate::word2vec::vocabulary::GROUP_ITEMS;

/// The lists beside the tables, in training and saving: for each item, and more for each that has a row.
const ITEM_BYTES: usize = 32;
const ROW_BYTES: usize = 80;
/// The rows that a thread has to itself: a block's session vectors, and the tops of two trees.
const THREAD_ROWS: usize = 4096;

fn row_bytes(dim: usize) -> usize {
    padded(dim) * size_of::<f32>()
}

/// The lowest count, from `least` on, at which the tables fit. Each of `tables` is how often its items occur, and how
/// many rows each needs. The model will be saved with `items` items.
pub(crate) fn min_count(job: Job<'_>, tables: &[(&[u64], usize)], items: usize, dim: usize, least: u32) -> Result<u32> {
    let row = row_bytes(dim);
    let rows =
        tables.iter().flat_map(|&(counts, rows)| counts.iter().map(move |&count| (count, rows * row + ROW_BYTES)));
    job.reserve(ITEM_BYTES * items + THREAD_ROWS * row * rayon::current_num_threads())?.budget.min_count(least, rows)
}

/// The two rows of each group of s2v's rare queries.
pub(crate) fn shared_rows(job: Job<'_>, queries: usize, dim: usize) -> Result<Job<'_>> {
    job.reserve(2 * queries / GROUP_ITEMS * row_bytes(dim))
}

/// PLSA's counts, which are held by document and by term, and the values of the documents in memory.
pub(crate) fn plsa_counts(job: Job<'_>, cells: usize, values: usize) -> Result<Job<'_>> {
    job.reserve(20 * cells + values * size_of::<f32>())
}
