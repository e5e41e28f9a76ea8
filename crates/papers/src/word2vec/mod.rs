//! What the papers' models take from word2vec (Mikolov et al., 2013): a vocabulary, hierarchical softmax over a
//! Huffman tree, and lock-free gradient descent with a falling rate.

pub(crate) mod driver;
pub(crate) mod embedding;
pub(crate) mod hierarchical;
mod huffman;
pub(crate) mod plan;
pub(crate) mod vocabulary;
