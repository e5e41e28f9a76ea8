//! A model at question time: it retrieves, ranks, completes and classifies, and needs no training code.
//!
//! Each module imports only from those before it: `question`, `space` (the mapped file's items and vectors), `model`
//! (the trait), `joint` and `term_sums` (its implementations), `answer`, and then `tools`, `synonyms`
//! and `index`.

mod answer;
#[cfg(feature = "index")]
pub mod index;
pub mod joint;
mod model;
mod question;
mod space;
mod synonyms;
mod term_sums;
mod tools;

pub use answer::Listing;
pub use model::ContextVectors;
pub use question::{Candidate, Context, Hit, Part, Parts, Question};
pub use space::scan::{cosine, nearest};
pub use space::{Directions, Item, Items, NeighbourIndex, Space, Vectors};
pub use synonyms::{Relation, Synonym};
pub use tools::{Collection, margins};
