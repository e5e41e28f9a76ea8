//! A model at question time: it retrieves, ranks, completes and classifies, and needs no training code.
//!
//! Each module imports only from those before it: `question`, `space` (the mapped file's items and vectors), `model`
//! (the trait), `spelling`, `joint` and `term_sums` (the trait's implementations), `doc_tree`, `answer`, and then
//! `tools`, `suggest`, `synonyms`, `index`, `rules` and `engine`.

mod answer;
mod doc_tree;
mod engine;
mod filter;
pub mod index;
pub mod joint;
mod model;
mod question;
mod rules;
mod space;
mod spelling;
mod suggest;
mod synonyms;
mod term_sums;
mod tools;

pub use answer::{Listing, Ranking};
pub use engine::{Clauses, Engine, IdField, PLACE_SCORE, constant_score};
pub use filter::{Filter, Operator};
pub use model::ContextVectors;
pub use question::{Candidate, Context, FieldValue, Hit, Part, Parts, Question};
pub use rules::{Boosts, Placements, Rulebook, Ruled};
pub use space::scan::{cosine, nearest};
pub use space::{Directions, Item, Items, Space, Vectors};
pub use spelling::HeldTexts;
pub use suggest::{PHRASE_TITLES, write_suggestions};
pub use synonyms::{Relation, Synonym};
pub use tools::{Collection, margins};
