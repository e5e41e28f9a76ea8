//! Trains a vector space from a search log, saves it as one file, and answers from that file.
//!
//! [`train`] writes a model and [`Space::open`] maps one. This crate prints nothing and parses no flags.

mod answer;
mod bm25;
mod boosts;
mod corpus;
mod error;
mod grams;
mod held_out;
mod job;
mod kind;
mod listing;
mod memory;
mod profile_key;
mod progress;
mod rank;
mod settings;
mod space;
mod store;
mod study;
pub mod svm;
mod synonyms;
mod train;
mod uses;

pub use answer::{Answer, Context, Hit, Item, Question};
pub use bm25::Bm25;
pub use boosts::{Boostable, rank_with_boosts};
pub use corpus::{Inputs, LabelSource};
pub use error::{Error, Result};
pub use grams::{Gram, Grams};
pub use held_out::dcg;
pub use kind::{Kind, Variant};
pub use listing::Listing;
pub use progress::{Event, KeptAudit, Observer, without_losses};
pub use rank::{Part, Parts};
pub use session2vec_kernels::Isa;
pub use session2vec_text::WordBreaks;
pub use settings::{Model, SessionCosine, Settings};
pub use space::{Directions, FORMAT_VERSION, HeldBack, Info, NeighbourIndex, Space, Split};
pub use store::{WholeFile, remove_unfinished_files, write_whole};
pub use study::{Case, Study, Survey};
pub use synonyms::{Relation, Synonym};
pub use train::{Drift, Update, read_sessions_by_topic, shards, train, update};
pub use uses::{Collection, Collections, Document};
