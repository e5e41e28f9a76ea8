//! The memory that each step of reading takes.

use session2vec_data::Result;
use session2vec_store::Dictionary;

use crate::{Counted, Job};

/// The memory that mining phrases takes for each word.
const MINING_BYTES: usize = 40;
/// A term's counts, order and flags.
const TERM_BYTES: usize = 40;

/// A hash table that grows is in memory twice for a moment.
pub(crate) fn growing(bytes: usize) -> usize {
    bytes * 3 / 2
}

pub(crate) fn plain_words(job: Job<'_>, words: &Counted) -> Result<()> {
    job.expecting(2 * words.bytes()).reserve(growing(words.bytes())).map(drop)
}

/// While texts are cut into `words`, beside the `lists` of those that are cut already.
pub(crate) fn cutting(job: Job<'_>, lists: usize, words: &Dictionary) -> Result<()> {
    job.reserve(lists + growing(words.bytes())).map(drop)
}

/// Adding phrases copies the `lists`, and mining them sorts through a sample of the words.
pub(crate) fn phrases(
    job: Job<'_>,
    lists: usize,
    words: &Dictionary,
    plain_words: &Counted,
    most_mined: usize,
) -> Result<()> {
    let occurrences = lists / size_of::<u32>() + plain_words.counts.iter().sum::<u64>() as usize;
    let mining = MINING_BYTES * occurrences.min(most_mined);
    job.reserve(words.bytes() + TERM_BYTES * words.len() + lists + lists.max(mining)).map(drop)
}
