//! The long jobs, from files to a saved model, for any kind of model: in one process, in shards, or on a split log.

mod changes;
mod estimates;
mod gate;
mod judgments;
mod output;
mod sessions;
pub mod shards;
mod study;
mod train;
mod trainers;
mod update;

pub use changes::{Drift, Update};
pub use judgments::{JudgmentsSummary, judgments};
pub use output::{rollback, save_with_history};
pub use sessions::read_sessions_by_topic;
pub use study::{Case, Study, Survey};
pub use train::{train, train_unsaved};
pub use update::{Erasure, forget, update};
