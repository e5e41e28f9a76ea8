//! The experiments of both papers, and a comparison of every model on a log's own held-out searches.
//!
//! It prints nothing.

mod analogy;
mod collections;
mod compare;
mod frequency;
mod judged;
mod rankers;
mod report;
mod scoring;
mod trec;

pub use analogy::{AnalogyScores, Questions, Tally};
pub use collections::{Accuracy, CollectionScores, Labelled};
pub use compare::pictures::{Point, map};
pub use compare::{Comparison, Extras, SEGMENTS, compare};
pub use frequency::{Breakdown, Frequencies};
pub use judged::JudgedSet;
pub use rankers::Scorer;
pub use report::{STYLE, audit_table, grouped, html, verdict};
pub use scoring::Run;
pub use session2vec_metrics::{DEPTHS, Ndcg};
pub use session2vec_metrics::{Estimate, TTest};
