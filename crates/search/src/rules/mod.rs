//! A merchandiser's rules. They are no part of a model: `book` files them by what they match, and `answers`, `boost`
//! and `rerank` apply those in force to what the model says.

mod answers;
mod book;
mod boost;
mod misspellings;
mod rerank;
mod stems;

pub use book::{Placements, Rulebook, Ruled};
pub use boost::Boosts;
