//! Searches a graph that USearch built.
//!
//! Only the graph's links are saved. The vectors come from the model, and an item's neighbours are loaded together.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::{cast_slice, cast_slice_mut};
use hashbrown::{HashMap, HashSet};
use session2vec_core::{Directions, NeighbourIndex};
use session2vec_kernels::Matrix;

use super::Failure;
use super::codes::Codes;
use super::links::{LINKS, NO_LINK, UPPER_LINKS};

/// Rounding to bytes reorders close neighbours, so this many more are given, for the exact cosine to choose from.
const SPARE: usize = 8;
/// The beam in the lowest layer is this many times as broad as in the others.
const NARROWING: usize = 4;

pub struct Graph {
    codes: Codes,
    /// Each cell holds the bits of a link.
    lowest: Matrix,
    /// By layer and item.
    upper: HashMap<(u32, u32), [u32; UPPER_LINKS]>,
    /// The highest layer, and an item in it.
    entry: (u32, u32),
    breadth: AtomicUsize,
}

impl Graph {
    /// `numbers` are as [`super::links::build`] gives them.
    pub fn new(vectors: Directions<'_>, dim: usize, numbers: &[u32]) -> Result<Self, Failure> {
        let count = vectors.count() as usize;
        let (links, places) = numbers.split_at_checked(count * LINKS).ok_or("the graph is of other vectors")?;
        let mut lowest = Matrix::zeros(count, LINKS)?;
        (0..)
            .zip(links.chunks(LINKS))
            .for_each(|(id, links)| cast_slice_mut(lowest.row_mut(id)).copy_from_slice(links));
        let places = places.as_chunks::<{ 2 + UPPER_LINKS }>().0;
        let upper: HashMap<_, _> = places.iter().map(|&[id, layer, links @ ..]| ((layer, id), links)).collect();
        let entry = *upper.keys().max().ok_or("too few items have vectors")?;
        Ok(Graph { codes: Codes::new(vectors, dim)?, lowest, upper, entry, breadth: AtomicUsize::new(0) })
    }

    /// HNSW's efSearch: more finds more of the true neighbours, and takes longer.
    pub fn set_breadth(&self, breadth: usize) {
        self.breadth.store(breadth, Ordering::Relaxed);
    }

    fn links(&self, layer: u32, id: u32) -> &[u32] {
        if layer == 0 {
            return cast_slice(self.lowest.row(id as usize));
        }
        self.upper.get(&(layer, id)).map_or(&[], |links| links)
    }

    /// Follows the links of the best `breadth` items in one layer, until they lead to nothing better.
    fn walk(&self, question: &[i16], layer: u32, breadth: usize, beam: &mut Vec<Step>, seen: &mut HashSet<u32>) {
        seen.clear();
        seen.extend(beam.iter().map(|step| step.id));
        beam.iter_mut().for_each(|step| step.is_followed = false);
        let mut fresh = Vec::with_capacity(LINKS);
        while let Some(step) = beam.iter_mut().find(|step| !step.is_followed) {
            step.is_followed = true;
            fresh.clear();
            fresh.extend(self.links(layer, step.id).iter().filter(|&&id| id != NO_LINK && seen.insert(id)));
            for (product, id) in self.codes.products(question, &fresh) {
                if beam.get(breadth - 1).is_none_or(|last| product > last.product) {
                    beam.truncate(breadth - 1);
                    let place = beam.partition_point(|other| other.product >= product);
                    beam.insert(place, Step { product, id, is_followed: false });
                }
            }
        }
    }
}

/// An item in a beam, which has the best first.
struct Step {
    product: i32,
    id: u32,
    is_followed: bool,
}

impl NeighbourIndex for Graph {
    fn candidates(&self, unit: &[f32], k: usize) -> Option<Vec<u32>> {
        let (question, (top, entry)) = (self.codes.question(unit), self.entry);
        let (usual, wanted) = (self.breadth.load(Ordering::Relaxed), k.saturating_add(SPARE));
        let (product, id) = self.codes.products(&question, &[entry]).next()?;
        let (mut beam, mut seen) = (vec![Step { product, id, is_followed: false }], HashSet::with_capacity(3000));
        for layer in (1..=top).rev() {
            self.walk(&question, layer, (usual / NARROWING).max(1), &mut beam, &mut seen);
        }
        self.walk(&question, 0, usual.max(wanted), &mut beam, &mut seen);
        // Many equal vectors can link only to each other, and then the scan must answer.
        (beam.len() >= k).then(|| beam.iter().take(wanted).map(|step| step.id).collect())
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "a graph of {} layers", self.entry.0 + 1)
    }
}
