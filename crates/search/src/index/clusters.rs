//! Spherical k-means (Dhillon and Modha, 2001), trained on a sample. Threads do not change the result.

use rayon::prelude::*;
use session2vec_kernels::{View, add_scaled, multiply, normalise};
use session2vec_store::Ragged;

use crate::space::Directions;

const ROUNDS: usize = 5;
/// The vectors that each centroid is trained on.
const SAMPLED: usize = 64;
/// Vectors to a matrix product.
const PIECE: usize = 256;

/// Deals `items` into about `count` clusters, none of them empty. It gives their unit centroids, and their items.
pub(super) fn cluster(vectors: Directions<'_>, items: &[u32], count: usize) -> (Vec<f32>, Ragged<u32>) {
    let dim = vectors.dim();
    let mut rng = fastrand::Rng::with_seed(items.len() as u64);
    let mut sampled = rng.choose_multiple(items.iter().copied(), (SAMPLED * count).min(items.len()));
    rng.shuffle(&mut sampled);
    let sample = vectors.units(&sampled);
    let mut centroids = sample[..count.min(sampled.len()) * dim].to_vec();
    for _ in 0..ROUNDS {
        let nearest: Vec<u32> =
            sample.par_chunks(PIECE * dim).flat_map_iter(|it| nearest(&centroids, it, dim)).collect();
        centroids.fill(0.0);
        for (unit, cluster) in sample.chunks(dim).zip(nearest) {
            add_scaled(&mut centroids[cluster as usize * dim..][..dim], unit, 1.0);
        }
        centroids.chunks_mut(dim).for_each(|centroid| _ = normalise(centroid));
    }
    let of_items = items.par_chunks(PIECE).flat_map_iter(|items| nearest(&centroids, &vectors.units(items), dim));
    let of_items: Vec<u32> = of_items.collect();
    let members = Ragged::grouped(centroids.len() / dim, of_items.iter().copied().zip(items.iter().copied()));
    let filled = centroids.chunks(dim).zip(members.iter()).filter(|(_, items)| !items.is_empty());
    let members = filled.clone().map(|(_, items)| items.iter().copied()).collect();
    (filled.flat_map(|(centroid, _)| centroid).copied().collect(), members)
}

/// The number of the nearest centroid to each of `units`.
fn nearest(centroids: &[f32], units: &[f32], dim: usize) -> Vec<u32> {
    let count = units.len() / dim;
    let mut cosines = vec![0.0; centroids.len() / dim * count];
    multiply(&mut cosines, View::new(centroids, dim), View::new(units, dim).transposed(), 1.0);
    let mut best = vec![f32::MIN; count];
    let mut nearest = vec![0; count];
    for (centroid, cosines) in (0..).zip(cosines.chunks(count)) {
        for ((best, nearest), &cosine) in best.iter_mut().zip(&mut nearest).zip(cosines) {
            *nearest = if cosine > *best { centroid } else { *nearest };
            *best = if cosine > *best { cosine } else { *best };
        }
    }
    nearest
}
