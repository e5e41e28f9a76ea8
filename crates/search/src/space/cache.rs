//! What is worked out from a model's file once, so that no question has to pass over all its items.

use std::sync::OnceLock;

use session2vec_data::{Kind, Result};
use session2vec_format::Strings;
use session2vec_text::normalise;
use strum::VariantArray;
use xxhash_rust::xxh3::xxh3_64;

use super::{OwnedIndex, Tuning};
use crate::joint::FittedRanker;
use crate::spelling::{Deletions, SpellingTables};

/// Each field is filled by the module that uses it.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    pub prior_ranker: OnceLock<FittedRanker>,
    pub rankers: ByKind<FittedRanker>,
    pub tunings: ByKind<Tuning>,
    /// For a model whose file has none.
    pub indexes: ByKind<OwnedIndex>,
    pub popular: ByKind<Vec<u32>>,
    pub highest_impact: ByKind<f32>,
    /// Sites by name, and documents by title.
    pub names: ByKind<NameLookup>,
    pub collections: OnceLock<Vec<String>>,
    pub principal_directions: OnceLock<Vec<f32>>,
    /// Those of the tokens, and of the words as they are spelt.
    pub deletions: Deletions,
    pub word_deletions: Deletions,
    /// For a model whose file has none.
    pub spelling: OnceLock<SpellingTables>,
}

/// A value for each kind, set at most once.
#[derive(Debug)]
pub(crate) struct ByKind<T>([OnceLock<T>; Kind::VARIANTS.len()]);

impl<T> Default for ByKind<T> {
    fn default() -> Self {
        ByKind(std::array::from_fn(|_| OnceLock::new()))
    }
}

impl<T> std::ops::Index<Kind> for ByKind<T> {
    type Output = OnceLock<T>;

    fn index(&self, kind: Kind) -> &OnceLock<T> {
        &self.0[kind as usize]
    }
}

/// The value in `cell`, which `make` gives the first time.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

/// The numbers of some names, in the order of the hashes of their normalised text.
#[derive(Debug)]
pub(crate) struct NameLookup(Vec<(u64, u32)>);

impl NameLookup {
    pub fn new(names: Strings<'_>) -> Self {
        let named = (0..names.len() as u32).filter(|&id| !names.get(id).is_empty());
        let mut hashes: Vec<_> = named.map(|id| (xxh3_64(normalise(names.get(id)).as_bytes()), id)).collect();
        hashes.sort_unstable();
        NameLookup(hashes)
    }

    /// Those of `names` that differ from `name` only in case, width or spacing, in order.
    pub fn find<'a>(&'a self, names: Strings<'a>, name: &str) -> impl Iterator<Item = u32> + use<'a> {
        let name = normalise(name);
        let hash = xxh3_64(name.as_bytes());
        let from = &self.0[self.0.partition_point(|&(other, _)| other < hash)..];
        let ids = from.iter().take_while(move |&&(other, _)| other == hash).map(|&(_, id)| id);
        ids.filter(move |&id| normalise(names.get(id)) == name)
    }
}
