//! Nearest neighbours from an approximate index, where a caller has given one, and from the exact scan otherwise.

use std::fmt::Debug;
use std::sync::Arc;

use rayon::prelude::*;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::normalise;

use super::scan::{nearest, rescored};
use super::{Allowed, Space, Vectors};

/// An approximate index of one kind's [`Directions`].
pub trait NeighbourIndex: Debug + Send + Sync {
    /// The numbers of items that are likely to include the `k` nearest to a unit vector. `None` asks for a scan.
    fn candidates(&self, unit: &[f32], k: usize) -> Option<Vec<u32>>;
}

/// The default vectors of one kind, by the items' numbers.
#[derive(Clone, Copy, Debug)]
pub struct Directions<'a>(pub(crate) Vectors<'a>);

impl Directions<'_> {
    /// How many items there are.
    pub fn count(self) -> u32 {
        self.0.len() as u32
    }

    /// An item's vector at unit length, or `None` if it has none.
    pub fn unit(self, id: u32) -> Option<Vec<f32>> {
        let mut vector = (id < self.count()).then(|| self.0.get(id))?;
        (normalise(&mut vector) > 0.0).then_some(vector)
    }

    /// For each unit vector, its `k` nearest items as `(cosine, number)`, best first. With no index they are exact.
    pub fn nearest(
        self,
        index: Option<&dyn NeighbourIndex>,
        asked: &[Option<Vec<f32>>],
        k: usize,
    ) -> Vec<Vec<(f32, u32)>> {
        let look_up = |unit: &Option<Vec<f32>>| match unit {
            Some(unit) => Some(rescored(self.0, unit, &index?.candidates(unit, k)?, k)),
            None => Some(Vec::new()),
        };
        asked.iter().map(look_up).collect::<Option<_>>().unwrap_or_else(|| nearest(self.0, asked, k))
    }
}

/// One kind's vectors under one variant, with their index if they have one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourSearch<'a> {
    pub vectors: Vectors<'a>,
    index: Option<&'a dyn NeighbourIndex>,
}

impl NeighbourSearch<'_> {
    pub fn nearest(self, asked: &[Option<Vec<f32>>], k: usize) -> Vec<Vec<(f32, u32)>> {
        Directions(self.vectors).nearest(self.index, asked, k)
    }

    /// The same among the `allowed` items. Where those are many, the nearest of all are likely to include enough.
    pub fn nearest_among(
        self,
        asked: &[Option<Vec<f32>>],
        k: usize,
        allowed: Option<&Allowed>,
    ) -> Vec<Vec<(f32, u32)>> {
        const MOST_SPARE: usize = 16;
        let Some(allowed) = allowed else { return self.nearest(asked, k) };
        let spare = 2 * self.vectors.len().div_ceil(allowed.count().max(1));
        let found = if spare <= MOST_SPARE {
            self.nearest(asked, k.saturating_mul(spare))
        } else {
            vec![Vec::new(); asked.len()]
        };
        let sifted = |(mut found, unit): (Vec<(f32, u32)>, &Option<Vec<f32>>)| {
            found.retain(|&(_, item)| allowed.has(item));
            found.truncate(k);
            match unit {
                Some(unit) if found.len() < k => rescored(self.vectors, unit, &Vec::from_iter(allowed.docs()), k),
                _ => found,
            }
        };
        found.into_par_iter().zip(asked).map(sifted).collect()
    }
}

impl Space {
    /// Gives `kind` an index of its vectors of this `variant`, unless it has one.
    pub(crate) fn set_index(&self, kind: Kind, variant: Variant, index: Arc<dyn NeighbourIndex>) {
        self.indexes[kind].get_or_init(|| (variant, index));
    }

    pub(crate) fn neighbours(&self, kind: Kind, variant: Variant) -> Result<NeighbourSearch<'_>> {
        // Terms have one vector, whatever the variant.
        let index = self.indexes[kind].get().filter(|(indexed, _)| kind == Kind::Term || *indexed == variant);
        Ok(NeighbourSearch { vectors: self.vectors(kind, variant)?, index: index.map(|(_, index)| index.as_ref()) })
    }
}
