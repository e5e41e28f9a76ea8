//! The history that a run reads its earlier input from, and writes all its input to.

use std::sync::OnceLock;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use session2vec_data::Result;
use session2vec_history::{HistoryReader, HistoryWriter, Part};
use session2vec_logs::{Erasures, ReadingFlags, RowChanges, RowHistory, RowNotes};
use sha2::{Digest, Sha256};

use crate::Corpus;

/// The retention period, unless the user gives one or the first log spans more.
const USUAL_RETAINED_DAYS: u32 = 90;

/// What a history says of itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// Of its rows, and what was erased from them.
    pub rows: RowNotes,
    /// How the site's files are read.
    pub reading: ReadingFlags,
    /// For how many days before the latest rows are kept. A first run works it out if it is `None`.
    pub retained_days: Option<u32>,
    /// The user's own phrases, normalised.
    pub phrases: Vec<String>,
    /// The sum of the hashes of the catalogue's documents.
    pub(crate) catalog_digest: u64,
}

impl Notes {
    /// Those of `history`.
    pub fn of(history: &HistoryReader) -> Result<Notes> {
        let mut notes = None;
        history.for_each_json(Part::Notes, |record| -> Result<()> {
            notes = Some(record);
            Ok(())
        })?;
        Ok(notes.ok_or_else(|| history.damaged())?)
    }
}

/// A model's history, and the one that will follow it.
pub struct History {
    pub(crate) earlier: Option<HistoryReader>,
    pub(crate) next: HistoryWriter,
    /// Those of the earlier history until the input has been read, and then those of the next.
    pub notes: Notes,
    /// What reading did to the rows.
    pub rows: RowChanges,
    /// Whether reading changed the catalogue.
    pub is_catalog_changed: bool,
}

impl History {
    /// A history that starts with what `earlier` has.
    pub fn new(earlier: Option<HistoryReader>, notes: Notes, next: HistoryWriter) -> Self {
        History { earlier, next, notes, rows: RowChanges::default(), is_catalog_changed: false }
    }

    /// The next history, with its notes.
    pub fn finish(self) -> Result<HistoryWriter> {
        let mut notes = self.next.part(Part::Notes);
        notes.push_json(&self.notes)?;
        notes.flush()?;
        Ok(self.next)
    }

    pub(crate) fn erasures(&self) -> &Erasures {
        &self.notes.rows.erasures
    }

    /// Runs `read` on the rows, and notes what it did to them.
    pub(crate) fn with_rows<T>(&mut self, read: impl FnOnce(&RowHistory<'_>) -> Result<T>) -> Result<T> {
        let rows = RowHistory {
            rows: self.earlier.as_ref(),
            earlier: &self.notes.rows,
            next: &self.next,
            retained_days: self.notes.retained_days,
            today: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs() / 86_400),
            outcome: OnceLock::new(),
        };
        let read = read(&rows)?;
        if let Some((notes, changes)) = rows.outcome.into_inner() {
            self.notes.rows = notes;
            self.rows = changes;
        }
        let first_span = |span: std::ops::RangeInclusive<i64>| USUAL_RETAINED_DAYS.max(span.count() as u32);
        self.notes.retained_days = self.notes.retained_days.or(self.notes.rows.days.span().map(first_span));
        self.notes.retained_days.get_or_insert(USUAL_RETAINED_DAYS);
        Ok(read)
    }
}

/// It takes the whole input to guess, and equal runs give equal models.
pub(crate) fn key_of(corpus: &Corpus) -> [u8; 32] {
    Sha256::new_with_prefix("history").chain_update(bytemuck::cast_slice(&corpus.digests())).finalize().into()
}
