//! Writes session2vec's vectors and synonyms for other programs.
//!
//! [`export`] and [`write_synonyms`] replace only what they could have written, and only once all is written.

mod output;
mod synonyms;
mod vectors;

pub use output::check_output;
pub use synonyms::{Decision, Entry, Synonyms, SynonymsOptions, write_synonyms};
pub use vectors::{Cause, Exported, Format, LeftOut, Options, Summary, export};
