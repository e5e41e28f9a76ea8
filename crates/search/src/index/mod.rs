//! Builds the neighbour indexes of a model's large kinds. `space::NeighbourIndex` searches them.

mod build;
mod clusters;
mod tuning;

use std::collections::BTreeMap;
use std::time::Instant;

use session2vec_data::{Kind, Result};

pub use build::BuiltIndex;

use crate::Space;
pub use crate::space::{Effort, Tuning};

/// Up to this many items, a scan takes about a millisecond and is exact.
const MOST_SCANNED: usize = 20_000;

/// How indexes are built for a model whose file lacks them.
#[derive(Clone, Copy)]
pub struct Indexing<'a> {
    /// Asked now and then, so that a build can be cut short.
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
    /// Receives a line about each step.
    pub log: &'a dyn Fn(&str),
}

impl Default for Indexing<'_> {
    fn default() -> Self {
        Indexing { is_wanted: &|| true, log: &|_| {} }
    }
}

impl Space {
    /// The kinds that have too many items to scan for every question, and no index. An exact space wants none.
    pub fn unindexed_kinds(&self) -> Vec<Kind> {
        let is_large = |kind: Kind| self.directions(kind).is_ok_and(|all| all.count() as usize > MOST_SCANNED);
        let kinds = self.info().items.keys().copied();
        kinds.filter(|&kind| !self.is_exact() && is_large(kind) && !self.has_index(kind)).collect()
    }

    /// Gives each of those an index in memory, and puts it to use.
    pub fn build_indexes(&self, Indexing { is_wanted, log }: &Indexing<'_>) -> Result<()> {
        for kind in self.unindexed_kinds() {
            log(&format!("Building an index of the {kind} vectors."));
            let started = Instant::now();
            let BuiltIndex { index, .. } = BuiltIndex::of(self, kind, is_wanted)?;
            let seconds = started.elapsed().as_secs();
            log(&format!("Indexed the {kind} vectors in {seconds} s, with a recall@10 of {:.3}.", index.tuning.recall));
            self.cache.indexes[kind].get_or_init(|| index);
        }
        Ok(())
    }

    /// The indexes in use, with how widely each is searched.
    pub fn tunings(&self) -> Result<BTreeMap<Kind, Tuning>> {
        let tuning = |&kind: &Kind| self.index(kind).map(|index| Some((kind, index?.tuning))).transpose();
        self.info().items.keys().filter_map(tuning).collect()
    }
}
