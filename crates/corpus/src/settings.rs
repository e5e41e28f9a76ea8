//! What the user chooses about training.

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use session2vec_data::{Error, Grams, ModelKind, Result};
use session2vec_text::Analyser;
use std::fmt::Display;

/// Whether a change of topic ends a session.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SessionCosine {
    /// It does not.
    Off,
    /// A session ends between successive queries whose cosine is below this.
    AtLeast(f32),
}

impl FromStr for SessionCosine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(cosine) => Ok(SessionCosine::AtLeast(cosine)),
            Err(_) if text.eq_ignore_ascii_case("off") => Ok(SessionCosine::Off),
            Err(_) => Err("give a cosine such as 0.5, or off".into()),
        }
    }
}

/// What a catalogue lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CatalogIs {
    /// Every document that can be a result.
    Whole,
    /// Some documents, besides those that the log or the model has.
    Additions,
}

impl FromStr for CatalogIs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "whole" => Ok(CatalogIs::Whole),
            "additions" => Ok(CatalogIs::Additions),
            _ => Err("give whole or additions".into()),
        }
    }
}

/// The settings of a training run. What is `None` follows the model and the size of the log.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Which model to train.
    pub model: ModelKind,
    /// The length of a vector.
    pub dim: Option<usize>,
    /// Passes over the examples.
    pub epochs: Option<u32>,
    /// How many words on each side are a word's context.
    pub window: usize,
    /// Query2Vec's sources; by default, all that the input has.
    pub grams: Option<Grams>,
    /// How many terms Query2Vec draws as negatives for a pair.
    pub negative: Option<usize>,
    /// How many neighbouring pairs share a negative; 1 is word2vec's way.
    pub share_negatives: Option<usize>,
    /// Whether Query2Vec uses hierarchical softmax in place of negatives.
    pub hierarchical: bool,
    /// Items that occur less often than this get no vector of their own.
    pub min_count: Option<u32>,
    /// word2vec's threshold for skipping frequent items; 0 is off.
    pub subsample: Option<f64>,
    /// The size of the first steps.
    pub learning_rate: Option<f32>,
    /// How many threads to use; all cores by default.
    pub threads: Option<usize>,
    /// The most bytes that the run may hold; by default, what is available.
    pub memory: Option<u64>,
    /// How long training goes on before its state is saved, so that a run that is killed can be resumed.
    pub checkpoint_every: Duration,
    /// Seeds every random choice.
    pub seed: u64,
    /// Whether a change of topic ends a session.
    pub session_cosine: Option<SessionCosine>,
    /// How many people must have typed a query or term, or opened a document, before the model may hold its text.
    pub min_users: u32,
    /// Whether to give each user a vector, under a keyed hash of their id.
    pub user_profiles: bool,
    /// How text is cut.
    pub analyser: Analyser,
    /// What the catalogue lists; by default, what its overlap with the log or the model shows.
    pub catalog_is: Option<CatalogIs>,
    /// Whether a model that can be updated is saved with a history.
    pub keeps_history: bool,
    /// For how many days before the latest rows are learnt from and kept.
    pub retained_days: Option<u32>,
    /// Whether an update replaces the model whatever its checks find.
    pub force: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            model: ModelKind::default(),
            dim: None,
            epochs: None,
            window: 5,
            grams: None,
            negative: None,
            share_negatives: None,
            hierarchical: false,
            min_count: None,
            subsample: None,
            learning_rate: None,
            threads: None,
            memory: None,
            checkpoint_every: Duration::from_secs(300),
            seed: 1,
            session_cosine: None,
            min_users: 3,
            user_profiles: false,
            analyser: Analyser::default(),
            catalog_is: None,
            keeps_history: true,
            retained_days: None,
            force: false,
        }
    }
}

impl Settings {
    /// Refuses values that are meaningless or would turn learning off.
    pub fn check(&self) -> Result<()> {
        within("--dim", self.dim, 1..=4096)?;
        within("--epochs", self.epochs, 1..=100_000)?;
        within("--window", Some(self.window), 1..=1000)?;
        within("--min-count", self.min_count, 1..=u32::MAX)?;
        within("--subsample", self.subsample, 0.0..=1.0)?;
        within("--learning-rate", self.learning_rate, 1e-6..=1000.0)?;
        within("--threads", self.threads, 1..=1024)?;
        within("--min-users", Some(self.min_users), 1..=u32::MAX)?;
        within("--retain", self.retained_days, 1..=36_500)?;
        within("--negative", self.negative, 1..=100)?;
        within("--share-negatives", self.share_negatives, 1..=100)?;
        for &weight in self.grams.iter().flat_map(|grams| grams.0.values()) {
            within("a weight in --grams", Some(weight), 0.001..=100.0)?;
        }

        match self.session_cosine {
            Some(SessionCosine::AtLeast(cosine)) => within("--session-cosine", Some(cosine), -1.0..=1.0),
            _ => Ok(()),
        }
    }

    /// How many threads to use.
    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }
}

fn within<T: PartialOrd + Display>(flag: &str, value: Option<T>, range: RangeInclusive<T>) -> Result<()> {
    match value {
        Some(value) if !range.contains(&value) => {
            Err(Error::WrongCall(format!("{flag} must be from {} to {}, not {value}", range.start(), range.end())))
        }
        _ => Ok(()),
    }
}
