//! Reads the input of a run into numbered items and sessions, and decides which of them a model may hold.
//!
//! It also has what every later stage of a run is given: a [`Job`], with the [`Settings`] and the memory that is left.

mod as_text;
mod builder;
mod catalog;
mod census;
mod corpus;
mod counted;
mod docs;
mod estimates;
mod fields;
mod history;
mod job;
mod labels;

mod log;
mod memory;
mod part;
mod people;
mod phrases;
mod plain_text;
mod privacy;
mod progress;
mod read;
mod seen;
mod sessions;
mod settings;
mod split;
mod terms;
mod times;

mod words;

pub use builder::Builder;
pub use catalog::{Joining, with_other_names};
pub use census::{Census, Renumbering};
pub use corpus::Corpus;
pub use counted::Counted;
pub use docs::{DocFacts, Docs};
pub use fields::{FieldColumn, Fields};
pub use history::{History, Notes};
pub use job::{Footprint, Job};
pub use labels::{Labels, Vote};
pub use log::Onlooker;
pub use people::{People, Searcher};
pub use plain_text::{PlainText, sentences};
pub use progress::{Event, KeptAudit, Observer, without_losses};
pub use read::{EarlierModel, Inputs};
pub use seen::SeenLogs;
pub use sessions::{Click, Impression, Search, Session, SessionHeader, Sessions};
pub use settings::{CatalogIs, SessionCosine, Settings};
pub use split::{HeldOut, chance};
pub use terms::{Phrases, Terms};
