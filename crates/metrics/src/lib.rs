//! How a ranking is scored, and the baselines that it is held against.

mod bm25;
mod boosts;
mod ndcg;
mod statistics;

pub use bm25::Bm25;
pub use boosts::{Boostable, rank_with_boosts};
pub use ndcg::{DEPTHS, Ndcg, ndcg};
pub use statistics::{Estimate, TTest};

/// The share of a log that is held out, by the default model's trial and by `compare`.
pub const HELD_SHARE: f64 = 0.2;
