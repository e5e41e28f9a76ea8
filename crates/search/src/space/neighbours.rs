//! Nearest neighbours from a kind's index, where it has one, and from the exact scan otherwise.

use rayon::prelude::*;
use session2vec_kernels::normalise;

use super::scan::{nearest, rescored};
use super::{Allowed, NeighbourIndex, Vectors};

/// A filter that leaves no more items than this has each of them scored.
const FEW_ALLOWED: usize = 1000;

/// The default vectors of one kind, by the items' numbers.
#[derive(Clone, Copy, Debug)]
pub struct Directions<'a>(pub(crate) Vectors<'a>);

impl Directions<'_> {
    /// How many items there are.
    pub fn count(self) -> u32 {
        self.0.len() as u32
    }

    pub(crate) fn dim(self) -> usize {
        self.0.dim
    }

    /// Whether an item has a vector.
    pub(crate) fn has(self, id: u32) -> bool {
        self.0.get(id).iter().any(|&value| value != 0.0)
    }

    /// An item's vector at unit length, or `None` if it has none.
    pub fn unit(self, id: u32) -> Option<Vec<f32>> {
        let mut vector = (id < self.count()).then(|| self.0.get(id))?;
        (normalise(&mut vector) > 0.0).then_some(vector)
    }

    /// Those of `ids`, one after another.
    pub(crate) fn units(self, ids: &[u32]) -> Vec<f32> {
        let mut units = vec![0.0; ids.len() * self.dim()];
        self.0.fetch(ids);
        for (unit, &id) in units.chunks_mut(self.dim()).zip(ids) {
            self.0.read(id, unit);
            normalise(unit);
        }
        units
    }
}

/// One kind's vectors under one variant, with their index if they have one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourSearch<'a> {
    pub vectors: Vectors<'a>,
    pub index: Option<NeighbourIndex<'a>>,
}

impl NeighbourSearch<'_> {
    /// How many of the items that match a text's words best are worth giving. A scan needs none.
    pub fn wanted_by_words(self) -> usize {
        self.index.map_or(0, |index| index.effort.by_words)
    }

    /// For each unit vector, its `k` nearest of the `allowed` items as `(cosine, number)`, best first. `by_words` has
    /// the items that match its text best.
    pub fn nearest(
        self,
        asked: &[Option<Vec<f32>>],
        by_words: &[Vec<u32>],
        k: usize,
        allowed: Option<&Allowed>,
    ) -> Vec<Vec<(f32, u32)>> {
        const MOST_SPARE: usize = 16;
        let count = allowed.map_or(self.vectors.len(), Allowed::count);
        if let Some(index) = self.index.filter(|_| count > FEW_ALLOWED) {
            let look_up = |(unit, by_words): (&Option<Vec<f32>>, &Vec<u32>)| {
                let Some(unit) = unit else { return Vec::new() };
                let mut items = index.candidates(unit, k, allowed);
                items.extend(by_words);
                items.sort_unstable();
                items.dedup();
                rescored(self.vectors, unit, &items, k)
            };
            let found = asked.par_iter().zip_eq(by_words).map(look_up).collect();
            return self.filled(found, asked, k, allowed);
        }
        // Where many are allowed, the nearest of all are likely to include enough.
        let spare = 2 * self.vectors.len().div_ceil(count.max(1));
        match allowed {
            None => nearest(self.vectors, asked, k),
            Some(_) if spare > MOST_SPARE => self.filled(vec![Vec::new(); asked.len()], asked, k, allowed),
            Some(_) => self.filled(nearest(self.vectors, asked, k.saturating_mul(spare)), asked, k, allowed),
        }
    }

    /// The allowed among each of `found` or, where those are under `k`, what scoring every allowed item gives.
    fn filled(
        self,
        found: Vec<Vec<(f32, u32)>>,
        asked: &[Option<Vec<f32>>],
        k: usize,
        allowed: Option<&Allowed>,
    ) -> Vec<Vec<(f32, u32)>> {
        let fill = |(mut found, unit): (Vec<(f32, u32)>, &Option<Vec<f32>>)| {
            found.retain(|&(_, item)| Allowed::test(allowed)(item));
            found.truncate(k);
            match (unit.as_ref().filter(|_| found.len() < k), allowed) {
                (None, _) => found,
                (Some(unit), Some(allowed)) => rescored(self.vectors, unit, &Vec::from_iter(allowed.docs()), k),
                (Some(_), None) => nearest(self.vectors, std::slice::from_ref(unit), k).concat(),
            }
        };
        found.into_par_iter().zip(asked).map(fill).collect()
    }
}
