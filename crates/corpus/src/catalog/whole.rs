//! Tells a whole catalogue, which says what can be a result, from a list of additions.

use session2vec_data::{Error, Result};

use super::matching::Matcher;
use super::products::Products;
use crate::{CatalogIs, Corpus, Job};

/// A catalogue that has no more than this share of what is known is a list of additions.
const MOST_OF_ADDITIONS: f64 = 0.25;
/// A whole one has at least this share of a model's documents. Few are withdrawn between two updates.
const LEAST_OF_MODEL: f64 = 0.75;
/// Or this share of a log's clicks or clicked documents. Many may have been withdrawn since the log began.
const LEAST_OF_LOG: f64 = 0.5;

fn judge(share: f64, least: f64, of: &str) -> Result<CatalogIs> {
    if share >= least {
        Ok(CatalogIs::Whole)
    } else if share <= MOST_OF_ADDITIONS {
        Ok(CatalogIs::Additions)
    } else {
        Err(Error::Insufficient(format!(
            "the catalogue has {:.0}% of {of}, so it is unclear whether the others are withdrawn. If they are, pass \
             --catalog-is whole; to keep them, pass --catalog-is additions",
            100.0 * share
        )))
    }
}

/// What a catalogue of these `products` is to a model that holds these documents.
pub(super) fn beside_model(products: &Products, held: &[&str]) -> Result<CatalogIs> {
    if held.is_empty() {
        return Ok(CatalogIs::Whole);
    }
    let matcher = Matcher::new(products);
    let way = matcher.best_way(held.iter().map(|&doc| (doc, 1)));
    let kept = held.iter().filter(|doc| matcher.product(doc, way).is_some()).count();
    judge(kept as f64 / held.len() as f64, LEAST_OF_MODEL, "the model's documents")
}

impl Corpus {
    /// For a first training: settles what the catalogue is, and if it is whole, lets no other document be a result.
    pub fn apply_catalog(&mut self, job: Job<'_>) -> Result<()> {
        if self.catalog_docs == 0 {
            return Ok(());
        }
        let (listed, others) = self.docs.counts.split_at(self.catalog_docs as usize);
        let share = |measure: fn(u64) -> u64| {
            let [listed, others] = [listed, others].map(|counts| counts.iter().copied().map(measure).sum::<u64>());
            if others == 0 { 1.0 } else { listed as f64 / (listed + others) as f64 }
        };
        let share = share(|clicks| clicks).max(share(|clicks| clicks.min(1)));
        let judged = || judge(share, LEAST_OF_LOG, "what the log's people clicked");
        self.catalog_is = Some(job.settings.catalog_is.map_or_else(judged, Ok)?);
        if self.catalog_is == Some(CatalogIs::Whole) {
            self.withdraw_from(self.catalog_docs);
        }
        Ok(())
    }

    /// Lets no document with this id or a higher one be a result. Their clicks still teach.
    pub fn withdraw_from(&mut self, first: u32) {
        let withdrawn = &mut self.public_docs.docs[first as usize..];
        self.public_docs.unlisted = Some(withdrawn.iter().filter(|&&was_public| was_public).count());
        withdrawn.fill(false);
    }
}
