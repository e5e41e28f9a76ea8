//! Exact nearest neighbours by cosine.

use rayon::prelude::*;
use session2vec_kernels::{View, cosines_with, dot, multiply};
use session2vec_store::TopK;

use super::Vectors;

/// Rows widened to `f32` at a time. They stay in the cache while every text is scored against them.
const TILE_ROWS: usize = 256;
/// Texts that share one pass over the rows.
const GROUP_TEXTS: usize = 128;
/// Scattered rows that are scored together, and those that are on their way from memory meanwhile.
const SCATTERED_ROWS: usize = 4;
const ROWS_AHEAD: usize = 16;

/// For each unit vector of `asked`, its `k` nearest rows as `(cosine, row)`, best first. Zero rows are left out.
pub fn nearest(vectors: Vectors<'_>, asked: &[Option<Vec<f32>>], k: usize) -> Vec<Vec<(f32, u32)>> {
    let known: Vec<&[f32]> = asked.iter().flatten().map(Vec::as_slice).collect();
    let groups: Vec<_> = known.par_chunks(GROUP_TEXTS).map(|group| scan(vectors, group, k)).collect();
    let mut found = groups.into_iter().flatten();
    asked.iter().map(|vector| vector.as_ref().and_then(|_| found.next()).unwrap_or_default()).collect()
}

/// The cosine of a unit vector with a row, or `None` for a zero row.
pub fn cosine(vectors: Vectors<'_>, unit: &[f32], row: u32) -> Option<f32> {
    cosines(vectors, unit, &[row]).next().flatten()
}

/// The same for each of `rows`.
pub(crate) fn cosines(vectors: Vectors<'_>, unit: &[f32], rows: &[u32]) -> impl Iterator<Item = Option<f32>> + use<> {
    cosine_table(vectors, unit, rows).into_iter().map(|cosine| (!cosine.is_nan()).then(|| cosine.clamp(-1.0, 1.0)))
}

/// For each of some scattered `rows`, its cosine with each of a few `units`, or NaN if it is a zero row.
pub(crate) fn cosine_table(vectors: Vectors<'_>, units: &[f32], rows: &[u32]) -> Vec<f32> {
    let dim = vectors.dim;
    let columns = units.len() / dim;
    let mut table = vec![0.0; rows.len() * columns];
    let mut tile = vec![0.0; SCATTERED_ROWS * dim];
    let mut ahead = rows.iter();
    let mut fetch_next = || ahead.next().inspect(|&&row| vectors.fetch(&[row]));
    (0..ROWS_AHEAD).for_each(|_| _ = fetch_next());
    for (rows, cosines) in rows.chunks(SCATTERED_ROWS).zip(table.chunks_mut(SCATTERED_ROWS * columns)) {
        for (&row, vector) in rows.iter().zip(tile.chunks_mut(dim)) {
            fetch_next();
            vectors.read(row, vector);
        }
        cosines_with(units, &tile[..rows.len() * dim], dim, cosines);
    }
    table
}

/// The `k` of `rows` that are nearest to a unit vector, as [`nearest`] gives them.
pub(crate) fn rescored(vectors: Vectors<'_>, unit: &[f32], rows: &[u32], k: usize) -> Vec<(f32, u32)> {
    TopK::of(k, cosines(vectors, unit, rows).zip(rows).filter_map(|(cosine, &row)| Some((cosine?, row))))
}

fn scan(vectors: Vectors<'_>, asked: &[&[f32]], k: usize) -> Vec<Vec<(f32, u32)>> {
    // A matrix product rounds differently for different shapes, so a few more are kept and scored again.
    const SPARE: usize = 8;
    let dim = vectors.dim;
    let texts = asked.concat();
    let mut best = vec![TopK::new(k.saturating_add(SPARE)); asked.len()];
    let mut tile = vec![0.0; TILE_ROWS * dim];
    let mut products = vec![0.0; TILE_ROWS * asked.len()];
    for first in (0..vectors.len()).step_by(TILE_ROWS) {
        let rows = TILE_ROWS.min(vectors.len() - first);
        let tile = &mut tile[..rows * dim];
        let products = &mut products[..rows * asked.len()];
        vectors.read(first as u32, tile);
        multiply(products, View::new(tile, dim), View::new(&texts, dim).transposed(), 1.0);
        for (row, (vector, products)) in (first as u32..).zip(tile.chunks(dim).zip(products.chunks(asked.len()))) {
            let inverse_length = dot(vector, vector).sqrt().recip();
            if inverse_length.is_finite() {
                best.iter_mut().zip(products).for_each(|(best, product)| best.offer(product * inverse_length, row));
            }
        }
    }
    let rescore = |(best, unit): (TopK, &&[f32])| {
        rescored(vectors, unit, &Vec::from_iter(best.into_sorted().into_iter().map(|(_, row)| row)), k)
    };
    best.into_iter().zip(asked).map(rescore).collect()
}
