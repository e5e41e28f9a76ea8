//! What the Query2Vec paper does with query vectors: analogies, completion and the ranking of collections.

mod analogy;
mod classify;
mod complete;

pub use classify::{Collection, margins};
