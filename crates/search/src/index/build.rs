//! Builds an index, and writes it to a model's file.

use rayon::prelude::*;
use session2vec_data::{Error, Kind, Result};
use session2vec_format::{FileWriter, section};
use session2vec_kernels::{add_scaled, normalise};
use session2vec_store::{Lists, Ragged};

use super::clusters::cluster;
use super::tuning::tune;
use crate::Space;
use crate::space::{CodeTable, Directions, Effort, OwnedIndex, Tuning, width};

/// The items in a list, on average. Shorter lists are told apart better, and have more centroids to compare.
const LIST_ITEMS: usize = 40;
/// The groups, over the square root of the lists. With fewer, a group has many subjects and its centroid shows none.
const GROUPS_A_ROOT: usize = 4;
/// The lists among which an item chooses its own.
const COMPARED_CENTROIDS: usize = 500;
/// Items that a thread encodes at a time.
const PIECE: usize = 256;

/// One kind's index, in memory.
pub struct BuiltIndex {
    pub(super) kind: Kind,
    pub(super) index: OwnedIndex,
}

impl BuiltIndex {
    /// Indexes the usual vectors of `kind`. It ends with [`Error::Stopped`] once it is not wanted.
    pub fn of(space: &Space, kind: Kind, is_wanted: &(dyn Fn() -> bool + Sync)) -> Result<Self> {
        let vectors = space.directions(kind)?;
        let dim = vectors.dim();
        let items: Vec<u32> = (0..vectors.count()).into_par_iter().filter(|&item| vectors.has(item)).collect();
        let (mut group_centroids, groups) =
            cluster(vectors, &items, GROUPS_A_ROOT * (items.len() / LIST_ITEMS).isqrt().max(1));
        let divide = |group: u32| {
            let items = &groups[group];
            is_wanted().then(|| cluster(vectors, items, items.len().div_ceil(LIST_ITEMS))).ok_or(Error::Stopped)
        };
        let divided = (0..groups.len() as u32).into_par_iter().map(divide).collect::<Result<Vec<_>>>()?;
        let mut group_ends = Vec::new();
        let mut list_centroids = Vec::new();
        let mut lists = Ragged::default();
        for (centroids, own) in divided {
            list_centroids.extend(centroids);
            own.iter().for_each(|items| lists.push(items));
            group_ends.push(lists.len() as u32);
        }
        // The mean adds the same to every product, so it need not be kept.
        let mut mean = vec![0.0; dim];
        group_centroids.chunks(dim).for_each(|centroid| add_scaled(&mut mean, centroid, (groups.len() as f32).recip()));
        let groups = CodeTable::of(&mut group_centroids, dim, |_| &mean);
        let of_group =
            |list: usize| &group_centroids[dim * group_ends.partition_point(|&end| end as usize <= list)..][..dim];
        let mut index = OwnedIndex {
            groups,
            group_ends: group_ends.clone(),
            centroids: CodeTable::of(&mut list_centroids, dim, of_group),
            codes: CodeTable::default(),
            lists,
            tuning: Tuning::default(),
        };
        index.lists = refined(&index, vectors, &mut list_centroids, is_wanted)?;
        index.centroids = CodeTable::of(&mut list_centroids, dim, of_group);
        index.codes = encoded(vectors, &index.lists, &list_centroids);
        index.tuning = tune(index.view(), space, kind)?;
        Ok(BuiltIndex { kind, index })
    }

    /// The memory that indexing `kind` takes, with the file, most of which its tuning reads.
    pub fn bytes(space: &Space, kind: Kind) -> usize {
        let dim = space.info().dim;
        let an_item = width(dim) + 2 * size_of::<f32>() * dim / LIST_ITEMS + 32;
        space.info().items.get(&kind).map_or(0, |items| items * an_item) + space.bytes() as usize
    }

    /// Adds it to the file of its model.
    pub fn write(&self, file: &mut FileWriter<'_>) -> Result<()> {
        let index = &self.index;
        let name = |part| section::index(self.kind, part);
        index.groups.write(file, &name("groups"))?;
        file.array(&name("group_ends"), &index.group_ends)?;
        index.centroids.write(file, &name("centroids"))?;
        file.ragged(&name("lists"), &index.lists)?;
        index.codes.write(file, &name("codes"))?;
        file.json(&name("tuning"), &index.tuning)
    }
}

/// One more round of k-means over all the lists at once, since an item's nearest centroid is often in another group.
/// It gives the new lists, and moves the `centroids` to them.
fn refined(
    index: &OwnedIndex,
    vectors: Directions<'_>,
    centroids: &mut [f32],
    is_wanted: &(dyn Fn() -> bool + Sync),
) -> Result<Ragged<u32>> {
    let dim = vectors.dim();
    let view = index.view().searched(Effort { centroids: COMPARED_CENTROIDS, ..Effort::default() });
    let items = index.lists.lists().values;
    let nearest = |items: &[u32]| {
        let lists = || Vec::from_iter(vectors.units(items).chunks(dim).map(|unit| view.nearest_list(unit)));
        is_wanted().then(lists).ok_or(Error::Stopped)
    };
    let nearest = items.par_chunks(PIECE).map(nearest).collect::<Result<Vec<_>>>()?.concat();
    let lists = Ragged::grouped(index.lists.len(), nearest.iter().copied().zip(items.iter().copied()));
    centroids.fill(0.0);
    centroids.par_chunks_mut(dim).enumerate().for_each(|(list, centroid)| {
        for items in lists[list as u32].chunks(PIECE) {
            vectors.units(items).chunks(dim).for_each(|unit| add_scaled(centroid, unit, 1.0));
        }
        normalise(centroid);
    });
    Ok(lists)
}

fn encoded(vectors: Directions<'_>, lists: &Ragged<u32>, centroids: &[f32]) -> CodeTable {
    let dim = vectors.dim();
    let Lists { bounds, values: items } = lists.lists();
    let mut table = CodeTable::zeros(items.len(), dim);
    let pieces = (table.bytes.par_chunks_mut(PIECE * width(dim)), table.scales.par_chunks_mut(PIECE));
    pieces.into_par_iter().zip(items.par_chunks(PIECE)).enumerate().for_each(|(piece, ((bytes, scales), items))| {
        let list = |at: usize| bounds[1..].partition_point(|&end| end as usize <= piece * PIECE + at);
        let coded = CodeTable::of(&mut vectors.units(items), dim, |at| &centroids[dim * list(at)..][..dim]);
        bytes.copy_from_slice(&coded.bytes);
        scales.copy_from_slice(&coded.scales);
    });
    table
}
