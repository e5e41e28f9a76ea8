//! Learns from a site's search log and catalogue, and answers with what it learnt.
//!
//! The command line, the server and the Python package are all users of this library. Each job and each question
//! takes one struct of [`Options`], whose fields are the command's flags, and gives a result that serialises to the
//! command's JSON.
//!
//! # Train, open and search
//!
//! ```
//! # #[cfg(feature = "train")]
//! # fn main() -> session2vec::Result<()> {
//! use session2vec::{Complete, Learning, Model, Search, TrainOptions, train};
//!
//! # let shop = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop"));
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("shop.s2v");
//! let options = TrainOptions {
//!     logs: vec![shop.join("log.csv")],
//!     learning: Learning { catalog: Some(shop.join("catalog.csv")), ..Learning::default() },
//!     ..TrainOptions::default()
//! };
//! train(&options, &path, &|_progress| Ok(()))?;
//!
//! let model = Model::open(&path)?;
//! let hits = model.ask("rain jaket", &Search { k: 3, ..Search::default() })?;
//! assert!(hits[0].title.as_ref().is_some_and(|title| title.contains("jacket")));
//!
//! let completions = model.ask("cou", &Complete::default())?;
//! assert_eq!(completions[0].key, "couch");
//! # Ok(())
//! # }
//! # #[cfg(not(feature = "train"))]
//! # fn main() {}
//! ```
//!
//! # Cargo features
//!
//! With `default-features = false` the library opens a [`Model`] and answers every [`Question`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `rules` | The reader of a [`RulesFile`]. `train` brings it |
//! | `train` | The readers, `train`, `update`, `forget`, `rollback`, `sessions` and `shards` |
//! | `export` | `Model::export`, `Model::synonyms` and `judgments` |
//! | `reports` | `Model::evaluate` and its like, `compare`, `insights` and `Model::map` |
//! | `clap` | `clap::Args` for each struct of options. It alone is not a default |

#[cfg(feature = "train")]
pub mod display;
mod documents;
#[cfg(feature = "train")]
mod jobs;
mod model;
pub mod options;
mod questions;
mod rules;

pub use documents::Document;
#[cfg(feature = "train")]
pub use jobs::*;
pub use model::*;
pub use options::Options;
pub use questions::*;
pub use rules::RulesFile;
pub use session2vec_data::{
    Error, FieldType, FieldTypes, Gram, Grams, InputError, Kind, LabelSource, ModelKind, Result, ResultPage, Rule,
    RuleAction, Variant, printable,
};
pub use session2vec_format::{Collections, FORMAT_VERSION, HeldBack, Info, Split};
pub use session2vec_kernels::Isa;
pub use session2vec_search::index::{Effort, Indexing, Tuning};
pub use session2vec_search::{Candidate, Clauses, Collection, Engine, FieldValue, Filter, Hit, Operator, Part, Parts};
pub use session2vec_store::remove_unfinished_files;

/// Compiles the manual's example.
#[cfg(all(doctest, feature = "train"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
