//! Searches a graph that USearch built.
//!
//! Only the graph's links are saved. The vectors come from the model, and an item's neighbours are loaded together.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::{cast_slice, cast_slice_mut};
use hashbrown::HashMap;
use session2vec_kernels::Matrix;

use super::Failure;
use super::codes::Codes;
use super::links::{LINKS, NO_LINK, UPPER_LINKS};
use crate::{Directions, NeighbourIndex};

/// Rounding to bytes reorders close neighbours, so this many more are given, for the exact cosine to choose from.
const SPARE: usize = 8;
/// The beam in the lowest layer is this many times as broad as in the others.
const NARROWING: usize = 4;

pub struct Graph {
    count: usize,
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
        Ok(Graph { count, codes: Codes::new(vectors, dim)?, lowest, upper, entry, breadth: AtomicUsize::new(0) })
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
    fn walk(&self, question: &[i16], layer: u32, breadth: usize, beam: &mut Vec<Step>, seen: &mut Seen) {
        seen.clear();
        for step in beam.iter_mut() {
            step.is_followed = false;
            seen.add(&[step.id]);
        }
        // `next` is at or before the first step to follow, and `scored` counts the items of `seen` with a product.
        let mut next = 0;
        let mut scored = seen.ids.len();
        let mut products = Vec::with_capacity(LINKS);
        loop {
            // One item's neighbours are scored while the next one's come from memory.
            let fetched = seen.ids.len();
            next += beam[next..].iter().take_while(|step| step.is_followed).count();
            match beam.get_mut(next) {
                Some(step) => {
                    step.is_followed = true;
                    seen.add(self.links(layer, step.id));
                    self.codes.prefetch(&seen.ids[fetched..]);
                }
                None if scored == fetched => return,
                None => {}
            }
            let ids = &seen.ids[scored..fetched];
            self.codes.products(question, ids, &mut products);
            for (&product, &id) in products.iter().zip(ids) {
                if beam.get(breadth - 1).is_none_or(|last| product > last.product) {
                    beam.truncate(breadth - 1);
                    let place = beam.partition_point(|other| other.product >= product);
                    beam.insert(place, Step { product, id, is_followed: false });
                    self.lowest.prefetch(&[id]);
                    next = next.min(place);
                }
            }
            scored = fetched;
        }
    }
}

/// The items that a walk has met, in order, and a bit for each item of the graph.
struct Seen {
    ids: Vec<u32>,
    bits: Vec<u64>,
}

impl Seen {
    fn add(&mut self, links: &[u32]) {
        let mut end = self.ids.len();
        self.ids.resize(end + links.len(), 0);
        // No branch on whether an item is new, which cannot be predicted.
        for &id in links.iter().take_while(|&&id| id != NO_LINK) {
            let word = &mut self.bits[id as usize / 64];
            let bit = 1 << (id % 64);
            self.ids[end] = id;
            end += usize::from(*word & bit == 0);
            *word |= bit;
        }
        self.ids.truncate(end);
    }

    fn clear(&mut self) {
        self.ids.drain(..).for_each(|id| self.bits[id as usize / 64] = 0);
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
        let question = self.codes.question(unit);
        let (top, entry) = self.entry;
        let usual = self.breadth.load(Ordering::Relaxed);
        let wanted = k.saturating_add(SPARE);
        let mut products = Vec::new();
        self.codes.products(&question, &[entry], &mut products);
        let mut beam = vec![Step { product: products[0], id: entry, is_followed: false }];
        let mut seen = Seen { ids: Vec::with_capacity(4096), bits: vec![0; self.count.div_ceil(64)] };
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
