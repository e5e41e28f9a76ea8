//! Chooses how widely a graph is searched, by measuring it against the exact scan. Spaces differ too much for a constant.

use serde::{Deserialize, Serialize};
use session2vec_data::{Kind, Result};

use super::graph::Graph;
use crate::Space;

const WANTED_RECALL: f32 = 0.96;
const BREADTHS: [usize; 10] = [24, 32, 48, 64, 96, 128, 192, 256, 512, 1024];
const SAMPLES: usize = 1000;
const DEPTH: usize = 10;

/// How widely an index is searched, and what that finds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tuning {
    /// HNSW's efSearch.
    pub breadth: usize,
    /// The share of the ten nearest that are found, for items of this kind or for queries, whichever is lower.
    pub recall: f32,
}

/// Sets the least breadth that reaches the wanted recall, or the greatest.
pub fn tune(graph: &Graph, space: &Space, kind: Kind) -> Result<Tuning> {
    let vectors = space.directions(kind)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut trials = Vec::new();
    let queries = space.directions(Kind::Query).ok().filter(|queries| kind != Kind::Query && queries.count() > 0);
    // An item is its own nearest, which does not count.
    for (source, skipped) in [(vectors, 1)].into_iter().chain(queries.map(|queries| (queries, 0))) {
        let asked: Vec<_> = (0..SAMPLES).map(|_| source.unit(rng.u32(..source.count()))).collect();
        trials.push((vectors.nearest(None, &asked, DEPTH + skipped), asked, skipped));
    }
    let mut tuning = Tuning { breadth: 0, recall: 0.0 };
    for breadth in BREADTHS {
        graph.set_breadth(breadth);
        let recalls = trials.iter().map(|(exact, asked, skipped)| {
            recall(&vectors.nearest(Some(graph), asked, DEPTH + skipped), exact, *skipped)
        });
        tuning = Tuning { breadth, recall: recalls.fold(1.0, f32::min) };
        if tuning.recall >= WANTED_RECALL {
            break;
        }
    }
    Ok(tuning)
}

/// An item that ties with the last of the exact ones is as good as it.
fn recall(found: &[Vec<(f32, u32)>], exact: &[Vec<(f32, u32)>], skipped: usize) -> f32 {
    let mut right = 0;
    let mut all = 0;
    for (found, exact) in found.iter().zip(exact) {
        let Some(&(least, _)) = exact.last() else { continue };
        right += found.iter().skip(skipped).filter(|&&(cosine, _)| cosine >= least).count();
        all += exact.len() - skipped;
    }
    right as f32 / all.max(1) as f32
}
