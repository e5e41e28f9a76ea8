//! The questions that every model answers: vectors, neighbours, rankings and scores.

mod context;
mod dispatch;
mod embed;
mod listing;
mod placeholder;
mod probability;
mod rank;
mod rerank;

pub(crate) use embed::{blend, unit};
pub use listing::Listing;
pub use rank::Ranking;
