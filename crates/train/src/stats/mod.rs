//! What the sessions say, as counts that can be added up: which items lead to which, how often, and for how many people.

mod log_stats;
mod pair_counts;
mod pairs;
mod recency;

pub(crate) use log_stats::{BUCKET_OCCURRENCES, LogStats, weighted};
pub use pair_counts::PairCounts;
pub(crate) use pairs::{Pair, Pairs};
pub use recency::Recency;
