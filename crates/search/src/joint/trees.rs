//! Regression trees, which add to the linear ranker's score.

use serde::{Deserialize, Serialize};

use session2vec_kernels::vectorised;
use strum::EnumCount;

use super::features::{Feature, Features};

/// Candidates that go through a tree together.
const LANES: usize = 48;

/// Adds to the score of each candidate what all `trees` say of it.
///
/// Every node is worked out for many candidates at once, from the leaves up, which is faster than following each one's
/// own branches.
pub(super) fn add_scores(trees: &[Tree], candidates: &[Features], scores: &mut [f32]) {
    let Some(most_nodes) = trees.iter().map(|tree| tree.0.len()).max() else { return };
    let mut columns = [[0.0; LANES]; Feature::COUNT];
    let mut values = vec![[0.0_f32; LANES]; most_nodes];
    for (candidates, scores) in candidates.chunks(LANES).zip(scores.chunks_mut(LANES)) {
        for (lane, features) in candidates.iter().enumerate() {
            columns.iter_mut().zip(features.0).for_each(|(column, value)| column[lane] = value);
        }
        let sums = vectorised(
            #[inline(always)]
            || {
                let mut sums = [0.0; LANES];
                for tree in trees {
                    for (at, node) in tree.0.iter().enumerate().rev() {
                        let mut value = [node.step; LANES];
                        if let Some((feature, threshold, low)) = node.split {
                            let column = columns[feature as usize];
                            let below = values[usize::from(low)];
                            let above = values[usize::from(low) + 1];
                            for lane in 0..LANES {
                                value[lane] += if column[lane] > threshold { above[lane] } else { below[lane] };
                            }
                        }
                        values[at] = value;
                    }
                    for (sum, value) in sums.iter_mut().zip(values[0]) {
                        *sum += value - tree.0[0].step;
                    }
                }
                sums
            },
        );
        scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += sum);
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
        let candidates: Vec<Features> = (0..107).map(|_| Features(std::array::from_fn(|_| rng.f32()))).collect();
        let mut scores = vec![1.0; candidates.len()];
        add_scores(&trees, &candidates, &mut scores);
        for (features, score) in candidates.iter().zip(scores) {
            let alone: f32 = trees.iter().map(|tree| tree.score(features)).sum();
            assert!((1.0 + alone - score).abs() < 1e-4, "{alone} {score}");
        }
    }
}
