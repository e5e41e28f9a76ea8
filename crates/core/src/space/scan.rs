//! Exact nearest neighbours by cosine.

use rayon::prelude::*;
use session2vec_kernels::{View, dot, multiply, normalise};

use super::Vectors;

/// Rows widened to `f32` at a time. They stay in the cache while every text is scored against them.
const TILE_ROWS: usize = 256;
/// Texts that share one pass over the rows.
const GROUP_TEXTS: usize = 128;
/// Scattered rows that are brought into the cache together.
const FETCHED_ROWS: usize = 64;

/// For each unit vector of `asked`, its `k` nearest rows as `(cosine, row)`, best first. Zero rows are left out.
pub(crate) fn nearest(vectors: Vectors<'_>, asked: &[Option<Vec<f32>>], k: usize) -> Vec<Vec<(f32, u32)>> {
    let known: Vec<&[f32]> = asked.iter().flatten().map(Vec::as_slice).collect();
    let groups: Vec<_> = known.par_chunks(GROUP_TEXTS).map(|group| scan(vectors, group, k)).collect();
    let mut found = groups.into_iter().flatten();
    asked.iter().map(|vector| vector.as_ref().and_then(|_| found.next()).unwrap_or_default()).collect()
}

/// The cosine of a unit vector with a row, or `None` for a zero row.
pub(crate) fn cosine(vectors: Vectors<'_>, unit: &[f32], row: u32) -> Option<f32> {
    cosines(vectors, unit, &[row]).next().flatten()
}

/// The same for each of `rows`.
pub(crate) fn cosines<'a>(
    vectors: Vectors<'a>,
    unit: &'a [f32],
    rows: &'a [u32],
) -> impl Iterator<Item = Option<f32>> + 'a {
    let mut vector = vec![0.0; vectors.dim];
    let fetched = rows.chunks(FETCHED_ROWS).inspect(move |rows| vectors.fetch(rows));
    fetched.flatten().map(move |&row| {
        vectors.read(row, &mut vector);
        (normalise(&mut vector) > 0.0).then(|| dot(unit, &vector).clamp(-1.0, 1.0))
    })
}

/// The `k` of `rows` that are nearest to a unit vector, as [`nearest`] gives them.
pub(crate) fn rescored(vectors: Vectors<'_>, unit: &[f32], rows: &[u32], k: usize) -> Vec<(f32, u32)> {
    Best::of(k, cosines(vectors, unit, rows).zip(rows).filter_map(|(cosine, &row)| Some((cosine?, row))))
}

fn scan(vectors: Vectors<'_>, asked: &[&[f32]], k: usize) -> Vec<Vec<(f32, u32)>> {
    // A matrix product rounds differently for different shapes, so a few more are kept and scored again.
    const SPARE: usize = 8;
    let (dim, texts) = (vectors.dim, asked.concat());
    let mut best = vec![Best::new(k.saturating_add(SPARE)); asked.len()];
    let (mut tile, mut products) = (vec![0.0; TILE_ROWS * dim], vec![0.0; TILE_ROWS * asked.len()]);
    for first in (0..vectors.len()).step_by(TILE_ROWS) {
        let rows = TILE_ROWS.min(vectors.len() - first);
        let (tile, products) = (&mut tile[..rows * dim], &mut products[..rows * asked.len()]);
        vectors.read(first as u32, tile);
        multiply(products, View::new(tile, dim), View::new(&texts, dim).transposed(), 1.0);
        for (row, (vector, products)) in (first as u32..).zip(tile.chunks(dim).zip(products.chunks(asked.len()))) {
            let inverse_length = dot(vector, vector).sqrt().recip();
            if inverse_length.is_finite() {
                best.iter_mut().zip(products).for_each(|(best, product)| best.offer(product * inverse_length, row));
            }
        }
    }
    let rescore = |(best, unit): (Best, &&[f32])| {
        rescored(vectors, unit, &Vec::from_iter(best.into_sorted().into_iter().map(|(_, row)| row)), k)
    };
    best.into_iter().zip(asked).map(rescore).collect()
}

/// The `k` highest scores offered. Among equal scores the lowest ids win.
#[derive(Clone, Debug)]
pub(crate) struct Best {
    k: usize,
    /// What the `k` best are known to beat.
    floor: (f32, u32),
    kept: Vec<(f32, u32)>,
}

impl Best {
    pub fn new(k: usize) -> Self {
        Best { k, floor: (f32::MIN, u32::MAX), kept: Vec::new() }
    }

    /// The `k` best of `(score, id)`, best first.
    pub fn of(k: usize, scored: impl Iterator<Item = (f32, u32)>) -> Vec<(f32, u32)> {
        let mut best = Best::new(k);
        scored.for_each(|(score, id)| best.offer(score, id));
        best.into_sorted()
    }

    #[inline]
    pub fn offer(&mut self, score: f32, id: u32) {
        if score >= self.floor.0 && Best::order(&(score, id), &self.floor).is_le() {
            self.kept.push((score, id));
            if self.kept.len() / 2 > self.k {
                self.floor = *self.kept.select_nth_unstable_by(self.k, Best::order).1;
                self.kept.truncate(self.k);
            }
        }
    }

    pub fn into_sorted(mut self) -> Vec<(f32, u32)> {
        self.kept.sort_unstable_by(Best::order);
        self.kept.truncate(self.k);
        self.kept
    }

    fn order(a: &(f32, u32), b: &(f32, u32)) -> std::cmp::Ordering {
        b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
    }
}
