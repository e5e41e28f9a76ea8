//! Searches an inverted file index (Jégou et al., 2011) of two levels.
//!
//! Items that lie close together share a short list, and lists share a group. A question is compared with every
//! group's centroid, then with those of the best groups' lists, and then with the items of the best lists.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use session2vec_data::{Kind, Result};
use session2vec_format::section;
use session2vec_store::{Lists, Ragged, TopK};

use super::codes::{CodeTable, Codes, RoundedVector};
use super::{Allowed, Space, cached};

/// Rounding reorders close neighbours, so more are kept for the exact cosine to choose from: at least this many, and
/// one for every two lists, so that tuning keeps more in a crowded space.
const SPARE: usize = 16;
/// The lists that are searched have at least this many items for each that is asked for.
const ITEMS_A_RESULT: usize = 16;

/// How widely an index is searched, and what that finds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tuning {
    /// For an answer by the cosine.
    #[serde(flatten)]
    pub effort: Effort,
    /// The share of the ten nearest that are found, for items of this kind or for queries, whichever is lower.
    pub recall: f32,
    /// For the ranker's candidates, which have other sources too.
    pub candidates: Effort,
}

/// The work of one search.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Effort {
    /// About how many lists' centroids are compared.
    pub centroids: usize,
    /// The lists that are searched.
    pub breadth: usize,
    /// The items that are scored besides, for matching a text's words best. A text's vector is a sum of words, so many
    /// of its neighbours share only one, and lie in lists far apart.
    pub by_words: usize,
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
    pub effort: Effort,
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
            effort: self.tuning.effort,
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
        let tuning = *cached(&self.cache.tunings[kind], || self.file.json(&name("tuning")))?;
        Ok(Some(NeighbourIndex {
            groups: codes("groups")?,
            group_ends: self.file.array(&name("group_ends"))?,
            centroids: codes("centroids")?,
            lists: self.file.lists(&name("lists"))?,
            codes: codes("codes")?,
            effort: tuning.effort,
            tuning,
        }))
    }
}

impl NeighbourIndex<'_> {
    pub fn lists(self) -> usize {
        self.lists.len()
    }

    /// The same index, searched with this effort.
    pub fn searched(self, effort: Effort) -> Self {
        NeighbourIndex { effort, ..self }
    }

    /// The list whose centroid is about the nearest to a unit vector.
    pub fn nearest_list(self, unit: &[f32]) -> u32 {
        self.best_lists(&RoundedVector::of(unit), self.effort.centroids, 1).first().map_or(0, |&(_, list)| list)
    }

    /// Some `allowed` items that are likely to include the `k` nearest to a unit vector.
    pub fn candidates(self, unit: &[f32], k: usize, allowed: Option<&Allowed>) -> Vec<u32> {
        let asked = RoundedVector::of(unit);
        let items = self.lists.values;
        let k = k.min(items.len());
        // A filter thins the lists out, so as many more are searched.
        let thinning = allowed.map_or(1.0, |allowed| items.len() as f64 / allowed.count().max(1) as f64);
        let breadth = self.effort.breadth.max(k * ITEMS_A_RESULT * self.lists() / items.len().max(1));
        let breadth = ((breadth as f64 * thinning) as usize).min(self.lists());
        let centroids = self.effort.centroids * breadth / self.effort.breadth.max(1);
        let mut best = TopK::new(k + SPARE.max(self.effort.breadth / 2));
        let bounds = self.lists.bounds;
        let with_places =
            |(base, list): (f32, u32)| (base, bounds[list as usize] as usize..bounds[list as usize + 1] as usize);
        let mut lists = Vec::from_iter(self.best_lists(&asked, centroids, breadth).into_iter().map(with_places));
        if let Some(allowed) = allowed {
            let allowed_places = |(base, places): (f32, Range<usize>)| {
                places.filter(|&place| allowed.has(items[place])).map(move |place| (base, place..place + 1))
            };
            lists = lists.into_iter().flat_map(allowed_places).collect();
        }
        self.codes.offer_each(&asked, &lists, &mut best);
        best.into_sorted().into_iter().map(|(_, place)| items[place as usize]).collect()
    }

    fn best_lists(self, asked: &RoundedVector, centroids: usize, breadth: usize) -> Vec<(f32, u32)> {
        let mut groups = TopK::new((centroids * self.groups.len()).div_ceil(self.lists().max(1)));
        self.groups.offer_each(asked, &[(0.0, 0..self.groups.len())], &mut groups);
        let mut best = TopK::new(breadth);
        let with_lists = |(base, group): (f32, u32)| {
            let first = group.checked_sub(1).map_or(0, |before| self.group_ends[before as usize]);
            (base, first as usize..self.group_ends[group as usize] as usize)
        };
        let groups = Vec::from_iter(groups.into_sorted().into_iter().map(with_lists));
        self.centroids.offer_each(asked, &groups, &mut best);
        best.into_sorted()
    }
}
