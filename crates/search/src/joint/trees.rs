//! Regression trees, which add to the linear ranker's score.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};
use session2vec_kernels::vectorised;
use strum::EnumCount;

use super::features::{Feature, Features};

/// Candidates that go through a node in one step, and the steps that a tree takes together.
const LANES: usize = 16;
const BLOCKS: usize = 8;

type Lanes = [f32; LANES];

/// Adds to the score of each candidate what all `trees` say of it.
///
/// Every node is worked out for many candidates at once, from the leaves up, which is faster than following each one's
/// own branches.
pub(super) fn add_scores(trees: &[Tree], candidates: &[Features], scores: &mut [f32]) {
    let Some(most_nodes) = trees.iter().map(|tree| tree.0.len()).max() else { return };
    let mut columns = vec![[[0.0; LANES]; BLOCKS]; Feature::COUNT];
    // For each node, what those under it add.
    let mut values = vec![[[0.0; LANES]; BLOCKS]; most_nodes];
    for (candidates, scores) in candidates.chunks(LANES * BLOCKS).zip(scores.chunks_mut(LANES * BLOCKS)) {
        for (at, features) in candidates.iter().enumerate() {
            columns.iter_mut().zip(features.0).for_each(|(column, value)| column.as_flattened_mut()[at] = value);
        }
        let blocks = candidates.len().div_ceil(LANES).min(BLOCKS);
        let mut sums = [[0.0; LANES]; BLOCKS];
        vectorised(
            #[inline(always)]
            || {
                for Tree(nodes) in trees.iter().filter(|tree| tree.0[0].split.is_some()) {
                    for (at, node) in nodes.iter().enumerate().rev() {
                        let Some((feature, threshold, low)) = node.split else { continue };
                        let low = usize::from(low);
                        let column = &columns[feature as usize];
                        let [below, above] = [nodes[low].step, nodes[low + 1].step];
                        // The last place is only ever a leaf's, so it keeps the zeros that are under any leaf.
                        let under = |child: usize| if nodes[child].split.is_some() { child } else { most_nodes - 1 };
                        let [under_low, under_high] = [under(low), under(low + 1)];
                        for block in 0..blocks {
                            let [low, high]: [Lanes; 2] = [values[under_low][block], values[under_high][block]];
                            let mut value = [0.0; LANES];
                            for lane in 0..LANES {
                                let is_above = column[block][lane] > threshold;
                                value[lane] = select_unpredictable(is_above, above + high[lane], below + low[lane]);
                            }
                            values[at][block] = value;
                        }
                    }
                    for (sum, value) in sums.as_flattened_mut().iter_mut().zip(values[0].as_flattened()) {
                        *sum += value;
                    }
                }
            },
        );
        scores.iter_mut().zip(sums.as_flattened()).for_each(|(score, sum)| *score += sum);
    }
}

/// A tree as a list of nodes, with its root first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<Node>", into = "Vec<Node>")]
pub struct Tree(pub Vec<Node>);

/// A leaf, or a question about one feature.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Node {
    /// What it adds to the value of the node above it.
    pub step: f32,
    /// `None` for a leaf.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<(Feature, f32, u16)>,
}

impl Tree {
    /// Each feature that is asked about on the way to a leaf, with what the answer adds to the score. This is Saabas's
    /// attribution, so the parts of a score add up.
    ///
    /// A split has a threshold and the number of a node: a value above the threshold leads to the node after that.
    #[inline]
    pub fn steps<'a>(&'a self, features: &'a Features) -> impl Iterator<Item = (Feature, f32)> + 'a {
        let mut at = 0;
        std::iter::from_fn(move || {
            let (feature, threshold, low) = self.0[at].split?;
            at = usize::from(low) + usize::from(features[feature] > threshold);
            Some((feature, self.0[at].step))
        })
    }

    /// What it adds to the score.
    #[inline]
    pub fn score(&self, features: &Features) -> f32 {
        self.steps(features).map(|(_, step)| step).sum()
    }
}

impl TryFrom<Vec<Node>> for Tree {
    type Error = &'static str;

    fn try_from(nodes: Vec<Node>) -> Result<Self, Self::Error> {
        let leads_on = |(at, node): (usize, &Node)| {
            node.split.is_none_or(|(.., low)| (at + 1..nodes.len() - 1).contains(&low.into()))
        };
        if !nodes.is_empty() && nodes.iter().enumerate().all(leads_on) {
            Ok(Tree(nodes))
        } else {
            Err("its nodes make no tree")
        }
    }
}

impl From<Tree> for Vec<Node> {
    fn from(tree: Tree) -> Self {
        tree.0
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn candidates_scored_together_get_what_each_gets_alone() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut node = |at: u16| {
            let feature = Feature::VARIANTS[rng.usize(..Feature::COUNT)];
            Node { step: rng.f32(), split: (at < 7 && rng.u8(..5) > 0).then(|| (feature, rng.f32(), 2 * at + 1)) }
        };
        let trees: Vec<Tree> = (0..20).map(|_| Tree((0..15).map(&mut node).collect())).collect();
        let candidates: Vec<Features> = (0..207).map(|_| Features(std::array::from_fn(|_| rng.f32()))).collect();
        let mut scores = vec![1.0; candidates.len()];
        add_scores(&trees, &candidates, &mut scores);
        for (features, score) in candidates.iter().zip(scores) {
            let alone: f32 = trees.iter().map(|tree| tree.score(features)).sum();
            assert!((1.0 + alone - score).abs() < 1e-4, "{alone} {score}");
        }
    }
}
