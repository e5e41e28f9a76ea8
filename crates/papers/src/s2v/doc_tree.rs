//! Saves the part of s2v's Huffman tree that leads to a model's documents, by which `search` ranks them.

use session2vec_data::Result;
use session2vec_format::{FileWriter, section};
use session2vec_store::{NONE, some};

use crate::word2vec::embedding::Tree;

/// `leaves` has, for each document of the model, its leaf in `tree` if it has one. A branch that leads to none of them
/// is left out, so the file has no leaf for a query, a site or a withheld document.
pub(crate) fn write(file: &mut FileWriter<'_>, tree: &Tree, leaves: &[Option<u32>]) -> Result<()> {
    let mut is_kept = vec![false; tree.shape.inner_nodes()];
    for &leaf in leaves.iter().flatten() {
        for (node, _) in tree.shape.path(leaf) {
            if std::mem::replace(&mut is_kept[node as usize], true) {
                break;
            }
        }
    }
    let kept: Vec<u32> = (0..).zip(&is_kept).filter_map(|(node, &is_kept)| is_kept.then_some(node)).collect();
    let mut numbers = vec![NONE; is_kept.len()];
    (0..).zip(&kept).for_each(|(number, &node)| numbers[node as usize] = number);

    let mut parents = vec![NONE; kept.len() + leaves.len()];
    let mut children = vec![[NONE; 2]; kept.len()];
    for (mut vertex, leaf) in (kept.len() as u32..).zip(leaves) {
        for (node, codeword) in leaf.iter().flat_map(|&leaf| tree.shape.path(leaf)) {
            if some(parents[vertex as usize]).is_some() {
                break;
            }
            let parent = numbers[node as usize];
            parents[vertex as usize] = parent;
            children[parent as usize][codeword as usize] = vertex;
            vertex = parent;
        }
    }
    file.array(section::TREE_PARENTS, &parents)?;
    file.array(section::TREE_CHILDREN, &children)?;
    let fill = |node: u32, out: &mut [f32]| out.copy_from_slice(tree.nodes.row(node as usize));
    file.rows(section::TREE_VECTORS, &kept, tree.nodes.dim(), fill)
}
