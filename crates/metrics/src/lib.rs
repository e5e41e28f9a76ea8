//! How a ranking is scored, and the baselines that it is held against.

mod bm25;
mod boosts;
mod ndcg;

pub use bm25::Bm25;
pub use boosts::{Boostable, rank_with_boosts};
pub use ndcg::{HELD_SHARE, dcg};
