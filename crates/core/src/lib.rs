//! Trains a vector space from a search log, saves it as one file, and answers from that file.
//!
//! [`train`] writes a model and [`Space::open`] maps one. This crate prints nothing and parses no flags.

mod answer;
mod corpus;
mod error;
mod kind;
mod knob;
mod progress;
mod rank;
mod settings;
mod space;
mod store;
mod train;

pub use answer::{Context, Hit, Question};
pub use corpus::Inputs;
pub use error::{Error, Result};
pub use kind::{Kind, Variant};
pub use progress::{Event, Observer};
pub use rank::{Part, Parts};
pub use session2vec_kernels::Isa;
pub use settings::{Model, SessionCosine, Settings};
pub use space::{FORMAT_VERSION, HeldBack, Info, Space, Split};
pub use train::{read_sessions_by_topic, train};
