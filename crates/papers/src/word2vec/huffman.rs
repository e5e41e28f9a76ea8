//! A Huffman tree whose paths are computed, not stored.

/// A binary tree with a leaf for each item, in which frequent items have short paths.
///
/// The tree is canonical: at each depth the inner nodes come first, then the leaves. A node's place in its level is
/// then its child's place halved, so a path needs no memory, and the busiest nodes have the lowest numbers.
#[derive(Debug)]
pub(crate) struct Huffman {
    /// For each depth, the number of its first inner node and of its first leaf. The last has no inner nodes.
    first_nodes: Vec<u32>,
    first_leaves: Vec<u32>,
}

impl Huffman {
    /// A tree of items whose `counts` never rise. Neighbours with equal counts share a branch.
    pub fn new(counts: &[u64]) -> Self {
        let mut first_nodes = vec![0];
        let mut first_leaves = vec![0];
        let mut level_size = 1;
        for (depth, inner) in inner_nodes_by_depth(counts.iter().rev().copied()).into_iter().enumerate() {
            first_nodes.push(first_nodes[depth] + inner);
            first_leaves.push(first_leaves[depth] + level_size - inner);
            level_size = 2 * inner;
        }
        Huffman { first_nodes, first_leaves }
    }

    pub fn inner_nodes(&self) -> usize {
        self.first_nodes[self.first_nodes.len() - 1] as usize
    }

    /// The inner nodes from the item's leaf up to the root, each with the codeword of the branch taken there.
    #[inline(always)]
    pub fn path(&self, item: u32) -> impl Iterator<Item = (u32, u32)> {
        let depth = self.first_leaves.iter().filter(|&&first| first <= item).count() - 1;
        let inner = self.first_nodes.get(depth + 1).map_or(0, |next| next - self.first_nodes[depth]);
        let mut place = inner + item - self.first_leaves[depth];
        self.first_nodes[..depth].iter().rev().map(move |first| {
            let codeword = place & 1;
            place >>= 1;
            (first + place, codeword)
        })
    }
}

/// Builds the tree by van Leeuwen's two queues from ascending counts, and counts its inner nodes at each depth.
fn inner_nodes_by_depth(counts: impl ExactSizeIterator<Item = u64>) -> Vec<u32> {
    let inner = counts.len().saturating_sub(1);
    let mut counts = counts.peekable();
    let mut weights = Vec::with_capacity(inner);
    let mut parents = Vec::with_capacity(inner);
    for node in 0..inner {
        let mut weight = 0;
        for _ in 0..2 {
            let lightest_inner = weights.get(parents.len()).copied();
            weight += counts.next_if(|&leaf| lightest_inner.is_none_or(|inner| leaf <= inner)).unwrap_or_else(|| {
                parents.push(node);
                lightest_inner.unwrap_or_default()
            });
        }
        weights.push(weight);
    }
    let mut depths = vec![0; inner];
    let mut by_depth = Vec::new();
    for node in (0..inner).rev() {
        depths[node] = parents.get(node).map_or(0, |&parent| depths[parent] + 1);
        by_depth.resize(by_depth.len().max(depths[node] + 1), 0);
        by_depth[depths[node]] += 1;
    }
    by_depth
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::{BinaryHeap, HashSet};

    use super::*;

    #[test]
    fn the_tree_is_optimal_and_every_branch_is_used() {
        let mut rng = fastrand::Rng::with_seed(1);
        for items in 1..120 {
            let mut counts: Vec<u64> = (0..items).map(|_| 1 + (1000 / rng.u64(1..500))).collect();
            counts.sort_by_key(|&count| Reverse(count));
            let tree = Huffman::new(&counts);

            let mut heap: BinaryHeap<_> = counts.iter().copied().map(Reverse).collect();
            let mut least_cost = 0;
            while let (Some(Reverse(a)), Some(Reverse(b))) = (heap.pop(), heap.pop()) {
                least_cost += a + b;
                heap.push(Reverse(a + b));
            }
            let cost: u64 = (0..items).map(|item| counts[item as usize] * tree.path(item).count() as u64).sum();
            assert_eq!(cost, least_cost);

            let branches: HashSet<_> = (0..items).flat_map(|item| tree.path(item)).collect();
            let leaves: HashSet<_> = (0..items).map(|item| tree.path(item).next()).collect();
            assert_eq!(tree.inner_nodes(), items as usize - 1);
            assert_eq!((branches.len(), leaves.len()), (2 * tree.inner_nodes(), items as usize));
        }
    }

    #[test]
    fn neighbours_with_equal_counts_share_a_branch() {
        let tree = Huffman::new(&[1; 4]);
        let parent = |item| tree.path(item).next().unwrap().0;
        assert_eq!((parent(0), parent(2)), (parent(1), parent(3)));
        assert_ne!(parent(0), parent(2));
    }
}
