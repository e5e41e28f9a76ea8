//! The jobs that read or write files. Each tells an [`Observer`] of its progress, and of what the user should know.

#[cfg(feature = "reports")]
mod compare;
#[cfg(feature = "reports")]
mod evaluate;
#[cfg(feature = "export")]
mod export;
mod forget;
mod groups;
#[cfg(feature = "reports")]
mod insights;
#[cfg(feature = "export")]
mod judgments;
mod sessions;
pub mod shards;
mod train;
mod update;

pub use bytesize::ByteSize;
#[cfg(feature = "reports")]
pub use compare::*;
#[cfg(feature = "reports")]
pub use evaluate::*;
#[cfg(feature = "export")]
pub use export::*;
pub use forget::*;
pub use groups::*;
#[cfg(feature = "reports")]
pub use insights::*;
#[cfg(feature = "export")]
pub use judgments::*;
pub use session2vec_corpus::{CatalogIs, Event, Observer, SessionCosine};
pub use session2vec_data::Session;
pub use session2vec_logs::{
    Audit, Columns, Encoding, EventNames, Format as LogFormat, TimeFormat, ignoring_caught_panics,
};
pub use sessions::*;
pub use train::*;
pub use update::*;
