//! A trained table of vectors, and the two tables that hierarchical softmax trains.

use session2vec_data::Result;
use session2vec_kernels::{Matrix, SharedMatrix, add_scaled};
use session2vec_train::{randomise, zeros};

use super::hierarchical::Hierarchical;
use super::huffman::Huffman;
use super::vocabulary::Vocabulary;
use crate::ablation::Ablation;

/// A vector for each item of a vocabulary.
#[derive(Debug)]
pub(crate) struct Embedding {
    pub vocabulary: Vocabulary,
    pub table: Matrix,
}

impl Embedding {
    /// Adds the vectors of those `items` that have one to `out`, which has the padded length.
    pub fn add_to(&self, out: &mut [f32], items: &[u32]) {
        for row in items.iter().filter_map(|&item| self.vocabulary.row(item)) {
            add_scaled(out, self.table.row(row as usize), 1.0);
        }
    }
}

/// A Huffman tree, with a vector for each inner node.
pub(crate) struct Tree {
    pub shape: Huffman,
    pub nodes: Matrix,
}

/// Input vectors, and the tree that predicts the same items from them.
pub(crate) struct Network {
    pub inputs: Embedding,
    pub tree: Tree,
}

/// A [`Network`], lent to all threads.
pub(crate) struct SharedNetwork<'a> {
    pub vocabulary: &'a Vocabulary,
    pub inputs: SharedMatrix<'a>,
    pub output: Hierarchical<'a>,
}

impl Network {
    /// The inputs start at zero and the tree at random, the reverse of word2vec. An item that is never in a context
    /// then ends with no vector, not with a random one and arbitrary neighbours.
    pub fn new(vocabulary: Vocabulary, dim: usize, seed: u64) -> Result<Self> {
        let shape = vocabulary.tree();
        let mut nodes = zeros(shape.inner_nodes(), dim)?;
        let mut table = zeros(vocabulary.len(), dim)?;
        if Ablation::Word2vecStart.is_on() {
            randomise(&mut table, 0.5 / dim as f32, seed);
        } else {
            randomise(&mut nodes, 3.0 / (dim as f32).sqrt(), seed);
        }
        Ok(Network { inputs: Embedding { table, vocabulary }, tree: Tree { shape, nodes } })
    }

    pub fn share(&mut self) -> SharedNetwork<'_> {
        SharedNetwork {
            vocabulary: &self.inputs.vocabulary,
            inputs: SharedMatrix::new(&mut self.inputs.table),
            output: Hierarchical::new(&self.tree.shape, &mut self.tree.nodes),
        }
    }
}

impl SharedNetwork<'_> {
    pub fn tables(&mut self) -> [&mut [f32]; 2] {
        [self.inputs.values_mut(), self.output.values_mut()]
    }
}
