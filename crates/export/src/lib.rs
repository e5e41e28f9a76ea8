//! Writes session2vec's vectors, ranking, synonyms and judgments for other programs.
//!
//! [`export()`] and [`write_synonyms`] replace only what they could have written, and only once all is written.

mod analysis;
mod edited;
mod export;
mod folder;
mod judgments;
mod options;
mod output;
mod pins;
mod ranking;
mod spreadsheet;
mod summary;
mod synonyms;
mod vectors;

pub use export::export;
pub use judgments::{JudgmentFormat, check_judgments_output, write_judgments};
pub use options::{Format, Options};
pub use output::{check_output, real_path};
pub use pins::{Pin, RulesTable};
pub use spreadsheet::{Cell, write_spreadsheet};
pub use summary::{Cause, Exported, LeftOut, Summary};
pub use synonyms::{Decision, Entry, Review, Synonyms, SynonymsOptions, one_way_rule, write_synonyms};
