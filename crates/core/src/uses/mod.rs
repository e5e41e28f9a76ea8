//! What the Query2Vec paper does with query vectors: analogies, completion and the ranking of collections. Also
//! the reranking of a caller's documents.

mod analogy;
mod classify;
mod complete;
mod rerank;

pub use classify::{Collection, Collections};
pub use rerank::Document;
use session2vec_kernels::normalise;

use crate::{Kind, Result, Space};

impl Space {
    /// The usual vector of `text`, at unit length.
    pub fn direction(&self, text: &str, kind: Kind) -> Result<Option<Vec<f32>>> {
        Ok(self.embed(text, kind, None)?.and_then(unit))
    }
}

fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    (normalise(&mut vector) > 0.0).then_some(vector)
}
