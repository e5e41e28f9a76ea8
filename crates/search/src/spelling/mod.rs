//! Did you mean: the noisy channel of Kernighan, Church and Gale (1990), over the words of a model's own texts.
//!
//! `texts` cuts the titles and queries into words, `misspellings` finds those that the log's clicks and rewrites give
//! away, and `tables` counts the rest. At question time `vocabulary` reads the tables, `readings` lists what each
//! typed word may have been, at the prices of `edits`, and `corrector` chooses the likeliest sequence.

mod corrector;
mod deletions;
mod edits;
mod letter_model;
mod misspellings;
mod near;
mod readings;
mod tables;
mod texts;
mod vocabulary;

pub(crate) use corrector::Corrector;
pub(crate) use edits::allowed_edits;
pub use near::signature;
pub(crate) use near::{Deletions, NearSpellings};
pub(crate) use tables::SpellingTables;
pub use texts::HeldTexts;
pub(crate) use texts::{span_in, spelt_words};
pub(crate) use vocabulary::{Vocabulary, keyed_alias, sound_alias};
