//! The account of every row: read = used + dropped.

use std::collections::BTreeMap;

use serde::Serialize;
use session2vec_data::SAME_PERSON_HOURS;

use crate::limits::COUNTED_ROWS_A_PERSON;
use crate::reason::Reason;

/// What was recognised, read, used and dropped.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Audit {
    /// The files, in the order read.
    pub files: Vec<FileAudit>,
    /// Numbers alone, which are safe to store or publish.
    pub counts: Counts,
    /// A few dropped rows for each reason. They hold raw text of the log.
    pub examples: Vec<Example>,
    /// What the user should know of the log as a whole.
    pub warnings: Vec<String>,
}

/// How one file was read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FileAudit {
    /// Its path, or `standard input`.
    pub name: String,
    /// The format that was recognised, in words.
    pub format: String,
    /// For each role, the name of the column that filled it.
    pub columns: Vec<(&'static str, String)>,
    /// In a catalogue, each other column with how it was taken.
    pub fields: Vec<(String, String)>,
    /// The names of the columns that were not used.
    pub unused_columns: Vec<String>,
    /// Rows read.
    pub rows: u64,
}

/// The numbers of an [`Audit`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Rows of all files, other than each table's header.
    pub rows_read: u64,
    /// Rows that are part of what was delivered.
    pub rows_used: u64,
    /// Rows left out, by reason.
    pub dropped: BTreeMap<Reason, u64>,
    /// Sessions delivered.
    pub sessions: u64,
    /// Searches in those sessions. An aggregated row counts for its number, here and in `clicks`.
    pub searches: u64,
    /// Clicks in those searches.
    pub clicks: u64,
    /// Results that those searches showed, clicked or not.
    pub impressions: u64,
    /// Distinct documents clicked, or items of a catalogue. Above 65,536 clicked documents, an estimate.
    pub docs: u64,
    /// Those of `docs` that have a title.
    pub docs_with_title: u64,
    /// The people that ids told apart, or `None` in a log with no ids.
    pub people: Option<u64>,
    /// Ids that count as the same person as another, as a cookie does once its account has signed in.
    pub ids_joined: u64,
    /// Sessions that count as nobody new, having no id of their own in a log with ids.
    pub sessions_unidentified: u64,
    /// Rows that each became a session, for want of an id that tells one person.
    pub rows_alone: u64,
    /// Rows used as a search alone, because what they clicked was a results page.
    pub results_pages: u64,
    /// Ranks, dwell times and counts of results that were not numbers; their rows were used without them.
    pub values_ignored: u64,
}

impl Counts {
    /// Rows left out for any reason.
    pub fn rows_dropped(&self) -> u64 {
        self.dropped.values().sum()
    }

    /// Rows left out for `reason`.
    pub fn dropped_for(&self, reason: Reason) -> u64 {
        self.dropped.get(&reason).copied().unwrap_or(0)
    }

    /// The share of clicks that were joined to a query, if there were any.
    pub fn share_of_clicks_joined(&self) -> Option<f64> {
        let all = self.clicks + self.dropped_for(Reason::Orphan);
        (all > 0).then(|| self.clicks as f64 / all as f64)
    }

    /// How people were counted for `--min-users`, as a sentence with no full stop.
    pub fn describe_people(&self) -> String {
        let Some(people) = self.people else {
            return format!(
                "no ids, so rows with the same text count as one person within {SAME_PERSON_HOURS} hours, \
 and {COUNTED_ROWS_A_PERSON} of them do if they are aggregated or have no time"
            );
        };
        let mut text = format!("{people} by their ids");
        if self.ids_joined > 0 {
            text += &format!("; ids that are the same person as another: {}", self.ids_joined);
        }
        if self.sessions_unidentified > 0 {
            text += &format!("; sessions with no id, which add nobody: {}", self.sessions_unidentified);
        }
        text
    }

    /// The share of documents that have a title, if there were any.
    pub fn share_of_docs_with_title(&self) -> Option<f64> {
        (self.docs > 0).then(|| self.docs_with_title as f64 / self.docs as f64)
    }
}

/// One dropped row.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    /// Why it was dropped.
    pub reason: Reason,
    /// Its file's name.
    pub file: String,
    /// Its line, from 1; in a workbook or Parquet file, its row.
    pub line: u64,
    /// The start of the row or of the value at fault, safe to print.
    pub text: String,
}
