//! Joins a run's rows to those of a model's history, so that the two are cut into sessions as one log.

mod days;
mod erasures;
mod inlet;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use session2vec_history::{HistoryReader, HistoryWriter, Part};

use crate::auditor::Auditor;
use crate::error::Result;
use crate::events::{Event, Item, Items};

pub use days::Days;
pub use erasures::Erasures;
pub(crate) use inlet::Inlet;

/// The history that a run's rows are added to.
pub struct RowHistory<'a> {
    /// The rows of earlier runs, if there were any.
    pub rows: Option<&'a HistoryReader>,
    /// What is known of them.
    pub earlier: &'a RowNotes,
    /// Where the rows that stay are written.
    pub next: &'a HistoryWriter,
    /// For how many days before the latest rows are kept; `None` keeps them all.
    pub retained_days: Option<u32>,
    /// Days since 1970 by the clock. Rows with no time age from the day on which they were read.
    pub today: u64,
    /// What reading found, once it has ended.
    pub outcome: OnceLock<(RowNotes, RowChanges)>,
}

impl RowHistory<'_> {
    /// Adds the earlier rows' items to this run's, and writes them all to the next history.
    pub(crate) fn exchange_items(&self, items: &mut Items, auditor: &mut Auditor) -> Result<()> {
        if let Some(rows) = self.rows {
            rows.for_each_json(Part::Items, |(key, item): (u64, Item)| -> Result<()> {
                items.add(auditor, key, item);
                Ok(())
            })?;
        }
        let mut stored = self.next.part(Part::Items);
        let mut kept = items.iter().filter(|(_, item)| !self.earlier.erasures.has_doc(&item.id));
        kept.try_for_each(|entry| stored.push_json(&entry))?;
        stored.flush()
    }
}

/// The distinct documents in a history's rows, each with its number of rows.
pub fn docs_in(history: &HistoryReader) -> Result<BTreeMap<String, u64>> {
    let mut docs = BTreeMap::new();
    history.for_each(Part::Rows, |record| -> Result<()> {
        *docs.entry(Event::decode(record).doc.into()).or_default() += 1;
        Ok(())
    })?;
    docs.remove("");
    Ok(docs)
}

/// What a history knows of its rows without reading them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowNotes {
    /// How many rows each day has.
    pub days: Days,
    /// How many files have been read.
    pub files: u32,
    /// A digest of each file's rows that have no time, session or query id.
    pub untimed_files: BTreeSet<u64>,
    /// What is never to be kept.
    pub erasures: Erasures,
}

/// How a run changed a history's rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowChanges {
    /// New rows.
    pub added: u64,
    /// Earlier rows that passed the retention period.
    pub expired: u64,
    /// Earlier rows that were erased, or lost their query or document.
    pub erased: u64,
    /// The searches in rows that it had already.
    pub repeated_searches: u64,
}

impl RowChanges {
    /// Whether the rows are others than they were.
    pub fn any(self) -> bool {
        self.added + self.expired + self.erased > 0
    }

    fn absorb(&mut self, other: RowChanges) {
        self.added += other.added;
        self.expired += other.expired;
        self.erased += other.erased;
        self.repeated_searches += other.repeated_searches;
    }
}
