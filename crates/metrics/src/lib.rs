//! How a ranking is scored, and the baselines that it is held against.

mod baselines;
mod bm25;
mod boosts;
mod ndcg;
mod significance;
mod statistics;

pub use baselines::Baselines;
pub use bm25::Bm25;
pub use boosts::Boostable;
pub use ndcg::{DEPTHS, Ndcg, ndcg};
pub use significance::{binomial_tail, discovery_threshold};
pub use statistics::{Estimate, TTest};
