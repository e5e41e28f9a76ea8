//! Looking at what a model holds.

use std::collections::BTreeMap;

use serde::Serialize;
use session2vec_data::{Kind, Result, Variant};
use session2vec_format::Table;
use session2vec_store::TopK;

use crate::Space;

/// The session2vec paper's least frequency of a salient item. A small log gets a lower one.
const SALIENT_COUNT: u32 = 100;

/// Something that a model holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Item {
    /// Its text or id.
    pub key: String,
    /// How often it occurred.
    pub count: u32,
    /// A document's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Space {
    /// The item of this kind that `text` names, if the model holds it.
    pub fn item(&self, text: &str, kind: Kind) -> Result<Option<Item>> {
        let id = if self.holds(kind) { self.find(text, kind)? } else { None };
        id.map(|id| self.item_at(kind, id)).transpose()
    }

    /// The `k` most frequent items of a kind, most frequent first.
    pub fn most_frequent(&self, kind: Kind, k: usize) -> Result<Vec<Item>> {
        let counts = self.items(kind)?.counts.iter().map(|&count| count as f32);
        TopK::of(k, counts.zip(0..)).into_iter().map(|(_, id)| self.item_at(kind, id)).collect()
    }

    /// For each dimension, the `k` frequent terms, queries and sites with the largest positive values in it:
    /// table 1 of the session2vec paper. Frequent means 100 times, or among the top tenth, or among the top 50.
    pub fn salient(&self, k: usize) -> Result<Vec<BTreeMap<Kind, Vec<String>>>> {
        let mut dimensions = vec![BTreeMap::new(); self.info().dim];
        let has_vectors = |kind| self.has_table(kind, Table::Own) || self.has_table(kind, Table::Summed);
        for kind in [Kind::Term, Kind::Query, Kind::Site].into_iter().filter(|&kind| has_vectors(kind)) {
            let items = self.items(kind)?;
            let frequent = self.most_frequent(kind, (items.counts.len() / 10).max(50))?;
            let least = frequent.last().map_or(0, |item| item.count.min(SALIENT_COUNT));
            let vectors = self.vectors(kind, if self.has_table(kind, Table::Own) { Variant::A } else { Variant::C })?;
            let mut best = vec![TopK::new(k); vectors.dim];
            for (id, _) in (0..).zip(items.counts).filter(|&(_, &count)| count >= least) {
                best.iter_mut()
                    .zip(vectors.get(id))
                    .filter(|(_, value)| *value > 0.0)
                    .for_each(|(best, value)| best.offer(value, id));
            }
            for (dimension, best) in dimensions.iter_mut().zip(best) {
                dimension
                    .insert(kind, best.into_sorted().into_iter().map(|(_, id)| items.keys.get(id).into()).collect());
            }
        }
        Ok(dimensions)
    }

    fn item_at(&self, kind: Kind, id: u32) -> Result<Item> {
        let items = self.items(kind)?;
        let title = if kind == Kind::Doc { self.titles()?.get(id) } else { "" };
        Ok(Item {
            key: items.keys.get(id).into(),
            count: items.counts[id as usize],
            title: (!title.is_empty()).then(|| title.into()),
        })
    }
}
