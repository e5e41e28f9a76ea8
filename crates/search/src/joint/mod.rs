//! The default model at question time. docs/default-model.md explains it.
//!
//! `parser` turns text into tokens, their likely corrections and a vector. `retriever` gathers candidates by vectors,
//! BM25, clicks and popularity, and `measure` works out each one's `features`. The `ranker` makes a score of those.
//! `relevance` says whether a document is about a query at all, and `word_weights` distils the ranker.

mod bm25;
mod click_features;
mod confidence;
mod features;
mod field_features;
mod index;
mod linear;
mod matches;
mod measure;
mod model;
mod parser;
mod part_numbers;
mod query;
mod ranker;
mod relevance;
mod results;
mod retriever;
mod spelling;
mod subject_features;
mod text_features;
mod trees;
mod verbatim_features;
mod word_signals;
mod word_weights;

pub use confidence::{Calibration, Evidence};
pub use features::{Candidates, Feature, Features};
pub use linear::LinearRanker;
pub(crate) use model::Joint;
pub use part_numbers::part_numbers;
pub use query::Query;
pub use ranker::{FittedRanker, Rankers};
pub use retriever::Retriever;
pub use subject_features::subject_of;
pub use trees::{Node, Tree};
pub use word_weights::{WordWeight, WordWeights};

pub use crate::spelling::signature;
