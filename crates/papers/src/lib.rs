//! Trains the papers' models: s2v and s2v+, Query2Vec, and the session2vec paper's baselines, CBOW and PLSA.

mod ablation;
mod cbow;
mod cosine_rule;
mod estimates;
mod plsa;
mod query2vec;
mod s2v;
mod save;
mod word2vec;

pub use cbow::Cbow;
pub use cosine_rule::{CosineRule, TermVectors};
pub use plsa::Plsa;
pub use query2vec::Query2Vec;
pub use s2v::S2v;
