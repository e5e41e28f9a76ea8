//! Fits models to a corpus: the [`Trainer`] trait, what every trainer shares, and the default model.

mod checkpoint;
mod classifier;
mod elements;
mod estimates;
mod fields;
mod finish;
mod joint;
mod loss;
pub mod message;
mod shard_round;
mod stats;
pub mod svm;
mod tables;
mod trainer;

mod writer;

pub use checkpoint::{Checkpoints, State};
pub use classifier::Classifier;
pub use elements::Elements;
pub use finish::{finished, written};
pub use joint::Joint;
pub use loss::Loss;
pub use shard_round::ShardRound;
pub use stats::{InversePropensities, PairCounts, Rating, Ratings, Recency};
pub use tables::{randomise, zeros};
pub use trainer::{
    Merge, Needs, ShardEnd, ShardResult, ShardStart, ShardTask, ShardTrainer, Trainer, TrainingInput, Updater,
};
pub use writer::ModelWriter;
