//! Reads search logs into cleaned sessions, and catalogues and other tables into rows.
//!
//! Data flows one way: `input` turns files into text, `table` finds rows and columns in it, `formats`
//! turns those into events, `events` cleans and sorts them, spilling to disk, and `sessions` cuts each
//! person's events into sessions. Every row ends up in the [`Audit`], as used or as dropped.

mod audit;
mod auditor;
mod catalog;
mod column_type;
mod error;
mod events;
mod formats;
mod history;
mod input;
pub mod limits;
mod options;
mod pipeline;
mod read;
mod reason;
mod rules;
mod sessions;
mod table;
mod tables;
mod values;

pub use audit::{Audit, Counts, Example, FileAudit};
pub use catalog::read_catalog;
pub use column_type::{ColumnType, STOCK_NAMES};
pub use history::{Days, Erasures, RowChanges, RowHistory, RowNotes, docs_in};
pub use input::list_files;
pub use options::{Columns, Encoding, EventNames, Format, ReadOptions, ReadingFlags};
pub use pipeline::pipeline;
pub use read::{read_lines, read_sessions, read_sessions_with_history};
pub use reason::Reason;
pub use rules::{RULES_COLUMNS, read_rules, shape_of_rules};
pub use session2vec_data::InputError as Error;
pub use table::guard::ignoring_caught_panics;
pub use table::review::{REVIEW_COLUMNS, ReviewTable, read_review};
pub use table::shape::TableShape;
pub use tables::{Judged, JudgedPair, Label, read_judged, read_labels};
pub use values::time::TimeFormat;
pub use values::unknown_ids;
