//! Searches an inverted file index (Jégou et al., 2011) of two levels.
//!
//! Items that lie close together share a short list, and lists share a group. A question is compared with every
//! group's centroid, then with those of the best groups' lists, and then with the items of the best lists.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use session2vec_data::{Kind, Result};
use session2vec_format::section;
use session2vec_kernels::prefetch_slice;
use session2vec_store::{Lists, Ragged, TopK};

use super::codes::{CodeTable, Codes, question};
use super::scan::rescored;
use super::{Allowed, Space, Vectors, cached};

/// Rounding to bytes reorders close neighbours, so this many more are kept for the exact cosine to choose from.
const SPARE: usize = 8;
/// The centroids that are compared for each list that is searched, and the fewest.
const CENTROIDS_A_LIST: usize = 24;
const FEWEST_CENTROIDS: usize = 1500;
/// The lists that are searched have at least this many items for each that is asked for.
const ITEMS_A_RESULT: usize = 16;

/// How widely an index is searched, and what that finds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tuning {
    /// The lists that are searched.
    pub breadth: usize,
    /// The share of the ten nearest that are found, for items of this kind or for queries, whichever is lower.
    pub recall: f32,
    /// The lists that are searched for the ranker, which finds other candidates by their words.
    pub candidates_breadth: usize,
}

/// The index of one kind's usual vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourIndex<'a> {
    groups: Codes<'a>,
    /// For each group, the number of the list after its last.
    group_ends: &'a [u32],
    centroids: Codes<'a>,
    lists: Lists<'a, u32>,
    /// In the order of the lists' items.
    codes: Codes<'a>,
    pub tuning: Tuning,
}

/// A [`NeighbourIndex`] in memory.
#[derive(Debug)]
pub(crate) struct OwnedIndex {
    pub groups: CodeTable,
    pub group_ends: Vec<u32>,
    pub centroids: CodeTable,
    pub lists: Ragged<u32>,
    pub codes: CodeTable,
    pub tuning: Tuning,
}

impl OwnedIndex {
    pub fn view(&self) -> NeighbourIndex<'_> {
        NeighbourIndex {
            groups: self.groups.view(),
            group_ends: &self.group_ends,
            centroids: self.centroids.view(),
            lists: self.lists.lists(),
            codes: self.codes.view(),
            tuning: self.tuning,
        }
    }
}

impl Space {
    pub(crate) fn has_index(&self, kind: Kind) -> bool {
        self.cache.indexes[kind].get().is_some() || self.file.has(&section::index(kind, "tuning"))
    }

    /// The index of `kind`, if it has one and the space is not exact.
    pub(crate) fn index(&self, kind: Kind) -> Result<Option<NeighbourIndex<'_>>> {
        if self.is_exact() || !self.has_index(kind) {
            return Ok(None);
        } else if let Some(built) = self.cache.indexes[kind].get() {
            return Ok(Some(built.view()));
        }
        let name = |part| section::index(kind, part);
        let codes = |part| Codes::open(&self.file, &name(part), self.info.dim);
        Ok(Some(NeighbourIndex {
            groups: codes("groups")?,
            group_ends: self.file.array(&name("group_ends"))?,
            centroids: codes("centroids")?,
            lists: self.file.lists(&name("lists"))?,
            codes: codes("codes")?,
            tuning: *cached(&self.cache.tunings[kind], || self.file.json(&name("tuning")))?,
        }))
    }
}

impl NeighbourIndex<'_> {
    pub fn lists(self) -> usize {
        self.lists.len()
    }

    /// The same index, of which this many lists are searched.
    pub fn searched(self, breadth: usize) -> Self {
        NeighbourIndex { tuning: Tuning { breadth, ..self.tuning }, ..self }
    }

    /// The list whose centroid is about the nearest to a unit vector.
    pub fn nearest_list(self, unit: &[f32]) -> u32 {
        self.best_lists(&question(unit), 1).first().map_or(0, |&(_, list)| list)
    }

    /// For each unit vector, about its `k` nearest among the `allowed` of `vectors`, as `(cosine, number)`, best first.
    pub fn nearest(
        self,
        vectors: Vectors<'_>,
        asked: &[Option<Vec<f32>>],
        k: usize,
        allowed: Option<&Allowed>,
    ) -> Vec<Vec<(f32, u32)>> {
        let look_up = |unit: &Vec<f32>| rescored(vectors, unit, &self.candidates(unit, k, allowed), k);
        asked.par_iter().map(|unit| unit.as_ref().map(look_up).unwrap_or_default()).collect()
    }

    fn candidates(self, unit: &[f32], k: usize, allowed: Option<&Allowed>) -> Vec<u32> {
        let question = question(unit);
        let items = self.lists.values;
        let k = k.saturating_add(SPARE).min(items.len());
        // A filter thins the lists out, so as many more are searched.
        let thinning = allowed.map_or(1.0, |allowed| items.len() as f64 / allowed.count().max(1) as f64);
        let breadth = self.tuning.breadth.max(k * ITEMS_A_RESULT * self.lists() / items.len().max(1));
        let breadth = ((breadth as f64 * thinning) as usize).min(self.lists());
        let mut best = TopK::new(k);
        let bounds = self.lists.bounds;
        let places = |(_, list): (f32, u32)| bounds[list as usize] as usize..bounds[list as usize + 1] as usize;
        let lists: Vec<Range<usize>> = self.best_lists(&question, breadth).into_iter().map(places).collect();
        for (at, places) in lists.iter().cloned().enumerate() {
            if let Some(next) = lists.get(at + 1) {
                self.codes.prefetch(next.clone(), question.len());
                prefetch_slice(&items[next.clone()]);
            }
            let mut score = |places: Range<usize>| {
                self.codes.for_each_product(&question, places, |product, place| best.offer(product, items[place]));
            };
            match allowed {
                None => score(places),
                Some(allowed) => places.filter(|&place| allowed.has(items[place])).for_each(|at| score(at..at + 1)),
            }
        }
        best.into_sorted().into_iter().map(|(_, item)| item).collect()
    }

    fn best_lists(self, question: &[i16], breadth: usize) -> Vec<(f32, u32)> {
        let mut groups = TopK::new(self.groups.len());
        self.groups.for_each_product(question, 0..self.groups.len(), |product, at| groups.offer(product, at as u32));
        let mut best = TopK::new(breadth);
        let mut left = (breadth * CENTROIDS_A_LIST).max(FEWEST_CENTROIDS);
        for (_, group) in groups.into_sorted() {
            let first = group.checked_sub(1).map_or(0, |before| self.group_ends[before as usize]);
            let lists = first as usize..self.group_ends[group as usize] as usize;
            left = left.saturating_sub(lists.len());
            self.centroids.for_each_product(question, lists, |product, list| best.offer(product, list as u32));
            if left == 0 {
                break;
            }
        }
        best.into_sorted()
    }
}
