//! The branches of s2v's Huffman tree that lead to documents.
//!
//! P(document | x) = Π σ(x·γ)^(1−c) (1 − σ(x·γ))^c over the nodes γ and codewords c of the document's path: equations 4
//! and 5 of the session2vec paper.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use session2vec_data::{Error, Result};
use session2vec_format::{Rows, section};
use session2vec_kernels::{add_scaled, dot};
use session2vec_store::{TopK, some};

use crate::Space;
use crate::space::Allowed;

/// Its vertices are the inner nodes, from the root at 0, and then the documents.
#[derive(Clone, Copy)]
pub(crate) struct DocTree<'a> {
    parents: &'a [u32],
    /// For each inner node, the vertex under each codeword.
    children: &'a [[u32; 2]],
    vectors: Rows<'a>,
}

impl<'a> DocTree<'a> {
    pub fn open(space: &'a Space) -> Result<Self> {
        let file = space.file();
        if !file.has(section::TREE_VECTORS) {
            return Err(Error::Insufficient(format!(
                "this {} model was saved without the tree that ranks documents for a query's own vector; train it again",
                space.info().model
            )));
        }
        let children = file.array(section::TREE_CHILDREN)?;
        let vectors = file.rows(section::TREE_VECTORS, children.len(), space.info().dim)?;
        Ok(DocTree { parents: file.array(section::TREE_PARENTS)?, children, vectors })
    }

    /// ln P(`doc` | `x`), or `None` for a document that training never predicted.
    pub fn log_probability(self, x: &[f32], doc: u32) -> Option<f32> {
        let path = Vec::from_iter(self.path(doc));
        let mut gamma = vec![0.0; x.len()];
        // From the root down, so that it rounds as the walk does.
        let steps = path.into_iter().rev().map(|(node, codeword)| self.choices(x, node, &mut gamma)[codeword]);
        steps.reduce(|sum, step| sum + step)
    }

    /// The `k` likeliest of the `allowed` documents as `(ln P, document)`, best first.
    pub fn likeliest(self, x: &[f32], k: usize, allowed: Option<&Allowed>) -> Vec<(f32, u32)> {
        // The walk passes about k / share of the documents before it has k that are allowed.
        let few = allowed.filter(|allowed| allowed.count().pow(2) <= k.saturating_mul(self.children.len()));
        match few {
            Some(few) => TopK::of(k, few.docs().filter_map(|doc| Some((self.log_probability(x, doc)?, doc)))),
            None => self.walk(x).filter(|&(_, doc)| Allowed::test(allowed)(doc)).take(k).collect(),
        }
    }

    /// The way in which x moves from zero to make `doc` likelier (equation 9).
    pub fn towards(self, doc: u32, dim: usize) -> Vec<f32> {
        let mut sum = vec![0.0; dim];
        self.path(doc)
            .for_each(|(node, codeword)| add_scaled(&mut sum, &self.vectors.get(node), 0.5 - codeword as f32));
        sum
    }

    /// The documents from the likeliest down, by best-first search. No vertex is likelier than its parent, so the
    /// order is exact, and a branch is opened only if it is likelier than the last document taken.
    fn walk(self, x: &[f32]) -> impl Iterator<Item = (f32, u32)> {
        let nodes = self.children.len() as u32;
        let mut frontier = BinaryHeap::from_iter((nodes > 0).then_some(Reached { log_probability: 0.0, vertex: 0 }));
        let mut gamma = vec![0.0; x.len()];
        std::iter::from_fn(move || {
            loop {
                let Reached { log_probability, vertex } = frontier.pop()?;
                if let Some(doc) = vertex.checked_sub(nodes) {
                    return Some((log_probability, doc));
                }
                let branches = self.children[vertex as usize].into_iter().zip(self.choices(x, vertex, &mut gamma));
                frontier.extend(branches.filter_map(|(child, choice)| {
                    Some(Reached { log_probability: log_probability + choice, vertex: some(child)? })
                }));
            }
        })
    }

    /// The inner nodes from the document's leaf up to the root, each with the codeword of the branch taken there.
    fn path(self, doc: u32) -> impl Iterator<Item = (u32, usize)> {
        let mut vertex = self.children.len() as u32 + doc;
        std::iter::from_fn(move || {
            let node = some(*self.parents.get(vertex as usize)?)?;
            let codeword = usize::from(self.children[node as usize][1] == vertex);
            vertex = node;
            Some((node, codeword))
        })
    }

    /// The log of each codeword's probability at `node`. `gamma` is scratch space.
    fn choices(self, x: &[f32], node: u32, gamma: &mut [f32]) -> [f32; 2] {
        self.vectors.read(node, gamma);
        let product = dot(x, gamma);
        // ln σ(p) = min(p, 0) − ln(1 + e^−|p|), which cannot overflow.
        let shared = (-product.abs()).exp().ln_1p();
        [product.min(0.0) - shared, (-product).min(0.0) - shared]
    }
}

/// A vertex on the frontier of a walk. The likeliest is the greatest, and among equals the first in number.
#[derive(Clone, Copy, PartialEq)]
struct Reached {
    log_probability: f32,
    vertex: u32,
}

impl Eq for Reached {}

impl Ord for Reached {
    fn cmp(&self, other: &Self) -> Ordering {
        self.log_probability.total_cmp(&other.log_probability).then(other.vertex.cmp(&self.vertex))
    }
}

impl PartialOrd for Reached {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
