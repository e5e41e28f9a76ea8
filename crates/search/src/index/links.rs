//! The links of an HNSW graph (Malkov and Yashunin, 2018), which USearch builds.

use std::sync::atomic::{AtomicUsize, Ordering};

use usearch::{Index, IndexOptions, MetricKind, ScalarKind};

use super::Failure;
use crate::Directions;

/// The most links of an item in an upper layer, which is HNSW's M, and in the lowest.
pub const UPPER_LINKS: usize = 16;
pub const LINKS: usize = 2 * UPPER_LINKS;
/// Fills the places of links that an item does not have.
pub const NO_LINK: u32 = u32::MAX;
/// HNSW's efConstruction. At half of this, clusters of similar queries lose their ways out.
const BUILD_BREADTH: usize = 128;
/// Items that a thread adds before it asks whether the graph is still wanted.
const STRIDE: usize = 512;

/// The graph as numbers: [`LINKS`] for each item, and then for each place in an upper layer its item, its layer and
/// [`UPPER_LINKS`]. Items with no vector have no links, and none lead to them.
pub fn build(
    vectors: Directions<'_>,
    dimensions: usize,
    threads: usize,
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<u32>, Failure> {
    let index = Index::new(&IndexOptions {
        dimensions,
        metric: MetricKind::Cos,
        quantization: ScalarKind::I8,
        connectivity: UPPER_LINKS,
        expansion_add: BUILD_BREADTH,
        ..IndexOptions::default()
    })?;
    let order = order(vectors.count());
    let next = AtomicUsize::new(0);
    index.reserve_capacity_and_threads(order.len(), threads)?;
    let add = || -> Result<(), Failure> {
        while let Some(ids) = order.chunks(STRIDE).nth(next.fetch_add(1, Ordering::Relaxed)) {
            if !is_wanted() {
                return Err("it is no longer wanted".into());
            }
            for (id, unit) in ids.iter().filter_map(|&id| Some((id, vectors.unit(id)?))) {
                index.add(id.into(), &bytes(&unit))?;
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|_| scope.spawn(add)).collect();
        running.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread failed")?)
    })?;
    Ok(numbers(&index, vectors.count()))
}

fn numbers(index: &Index, count: u32) -> Vec<u32> {
    let links = |id: u32, layer: usize| {
        index.neighbors(id.into(), layer).map(|other| other as u32).chain(std::iter::repeat(NO_LINK))
    };
    let mut lowest = vec![NO_LINK; count as usize * LINKS];
    let mut upper = Vec::new();
    for (id, row) in (0..count).zip(lowest.chunks_mut(LINKS)).filter(|&(id, _)| index.contains(id.into())) {
        row.iter_mut().zip(links(id, 0)).for_each(|(place, link)| *place = link);
        for layer in 1..=index.level_of_key(id.into()) {
            upper.extend([id, layer as u32].into_iter().chain(links(id, layer).take(UPPER_LINKS)));
        }
    }
    lowest.append(&mut upper);
    lowest
}

/// A random quarter goes first, so that the graph has links between all its regions. The rest keep the order of their
/// keys, in which similar items often follow each other, and so find what they need in the cache.
fn order(count: u32) -> Vec<u32> {
    let mut order = Vec::from_iter(0..count);
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    order[count as usize / 4..].sort_unstable();
    order
}

/// The largest value becomes 127. The library would scale the length to that, and so use few of a byte's values.
fn bytes(unit: &[f32]) -> Vec<i8> {
    let factor = 127.0 / unit.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
    unit.iter().map(|value| (value * factor).round() as i8).collect()
}
