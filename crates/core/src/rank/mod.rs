//! The default model's ranking: candidates from vectors, words and clicks, scored by a mix that training chose.

mod asked;
mod behaviour;
mod bm25;
mod deletions;
mod index;
mod mix;
mod ranker;
mod reader;
mod signals;
mod spelling;
mod words;

pub(crate) use asked::{Asked, steer};
pub(crate) use index::{Link, Posting, Strength, section};
pub(crate) use mix::{Mix, Mixes};
pub(crate) use ranker::Ranker;
pub(crate) use reader::Reader;
pub(crate) use signals::{Candidates, Signal, Signals};
pub use signals::{Part, Parts};
pub(crate) use spelling::signature;
