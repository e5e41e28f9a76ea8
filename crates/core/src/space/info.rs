//! What a model says about itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_text::WordBreaks;

use crate::{Kind, Model};

/// A model's settings and counts. It holds no path, time or thread count, so equal runs give equal files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Info {
    /// Which model it is.
    pub model: Model,
    /// The length of a vector.
    pub dim: usize,
    /// Passes over the examples.
    pub epochs: u32,
    /// Items that occurred less often have no vector of their own.
    pub min_count: u32,
    /// The threshold for skipping frequent items; 0 is off.
    pub subsample: f64,
    /// The size of the first steps.
    pub learning_rate: f32,
    /// The seed of every random choice.
    pub seed: u64,
    /// The cosine below which sessions were cut, if they were.
    pub session_cosine: Option<f32>,
    /// How many people typed each query and term that is here, unless a title or text has it.
    pub min_users: u32,
    /// How text is cut into words.
    pub word_breaks: WordBreaks,
    /// Sessions trained on.
    pub sessions: u64,
    /// Searches in them.
    pub searches: u64,
    /// Clicks in them.
    pub clicks: u64,
    /// How many items of each kind the model holds.
    pub items: BTreeMap<Kind, usize>,
    /// How many were left out because fewer than `min_users` people typed them.
    pub withheld: BTreeMap<Kind, usize>,
    /// How many have no vector of their own because they occurred fewer than `min_count` times.
    pub too_rare: BTreeMap<Kind, usize>,
    /// The mean loss of an example in each epoch.
    pub losses: Vec<f64>,
}
