//! Hierarchical softmax: an item's probability is that of the choices on its path through a Huffman tree.
//!
//! P(item | x) = Π σ(x·γ)^(1−c) (1 − σ(x·γ))^c over the path's nodes γ and codewords c: equations 4 and 5 of the
//! session2vec paper.

use arrayvec::ArrayVec;
use session2vec_data::Result;
use session2vec_kernels::{Matrix, SharedMatrix, SharedRow, Target, add_scaled, add_to_rows, logistic_step, sum_rows};
use session2vec_train::{Loss, zeros};

use super::huffman::Huffman;

/// Every path crosses the top of the tree, so threads that shared it would fight over its cache lines.
const PRIVATE_NODES: usize = 256;
const EXAMPLES_BETWEEN_MERGES: u32 = 1024;
/// A deeper Huffman tree needs counts that add up to more than a `u64` holds.
const MAX_DEPTH: usize = 96;

/// The output layer, shared by all threads.
pub(crate) struct Hierarchical<'a> {
    tree: &'a Huffman,
    nodes: SharedMatrix<'a>,
    dim: usize,
}

/// One thread's copy of the top of the tree.
pub(crate) struct TreeTop {
    nodes: Matrix,
    /// The same nodes as they were after the last merge.
    merged: Matrix,
    share: f32,
    examples: u32,
    /// The item to be predicted after the next one, if known. Its nodes are fetched meanwhile.
    pub upcoming: Option<u32>,
}

impl<'a> Hierarchical<'a> {
    /// `nodes` has a row for each inner node of `tree`.
    pub fn new(tree: &'a Huffman, nodes: &'a mut Matrix) -> Self {
        Hierarchical { tree, dim: nodes.dim(), nodes: SharedMatrix::new(nodes) }
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        self.nodes.values_mut()
    }

    pub fn top(&self, threads: usize) -> Result<TreeTop> {
        let rows = if threads > 1 { PRIVATE_NODES.min(self.nodes.rows()) } else { 0 };
        // Each thread nearly settles these nodes between merges, so their changes are averaged. A sum would overshoot.
        let share = 1.0 / threads as f32;
        let mut top = TreeTop {
            nodes: zeros(rows, self.dim)?,
            merged: zeros(rows, self.dim)?,
            share,
            examples: 0,
            upcoming: None,
        };
        self.merge(&mut top);
        Ok(top)
    }

    /// Learns to predict `item` from `x`, and adds the step for `x` to `step`.
    #[inline]
    pub fn learn(&self, top: &mut TreeTop, x: &[f32], item: u32, rate: f32, step: &mut [f32]) -> Loss {
        top.examples += 1;
        if top.examples >= EXAMPLES_BETWEEN_MERGES {
            self.merge(top);
        }
        let private = SharedMatrix::new(&mut top.nodes);
        let mut path = ArrayVec::<Target<'_>, MAX_DEPTH>::new();
        for (node, codeword) in self.tree.path(item) {
            let nodes = if (node as usize) < private.rows() { &private } else { &self.nodes };
            path.push(Target { row: nodes.row(node as usize), label: (1 - codeword) as f32 });
        }
        let mut upcoming = ArrayVec::<SharedRow<'_>, MAX_DEPTH>::new();
        if let Some(item) = top.upcoming.take() {
            let rare = self.tree.path(item).take_while(|&(node, _)| node as usize >= PRIVATE_NODES);
            upcoming.extend(rare.map(|(node, _)| self.nodes.row(node as usize)));
        }
        Loss::of(logistic_step(x, &path, rate, step, &upcoming))
    }

    /// Shares what the thread has learnt about the top of the tree, and takes what the others have.
    pub fn merge(&self, top: &mut TreeTop) {
        add_scaled(top.nodes.values_mut(), top.merged.values(), -1.0);
        for node in 0..top.nodes.rows() {
            let shared = [self.nodes.row(node)];
            let private = top.nodes.row_mut(node);
            add_to_rows(&shared, private, top.share);
            private.fill(0.0);
            sum_rows(private, &shared, 1.0);
        }
        top.merged.values_mut().copy_from_slice(top.nodes.values());
        top.examples = 0;
    }
}
