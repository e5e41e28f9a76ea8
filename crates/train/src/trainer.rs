//! What differs between models in training. Nothing else asks which model it has.

use std::fs::File;
use std::path::Path;

use session2vec_corpus::{Corpus, Job, Phrases, SeenLogs, Settings, Terms};
use session2vec_data::{Error, Result};
use session2vec_format::{FileWriter, Info};
use session2vec_search::Space;

use crate::{Checkpoints, Loss, PairCounts, Recency, ShardRound, State};

/// Fits one kind of model to a corpus.
pub trait Trainer: Sync {
    /// What it needs of the corpus, and which settings it takes.
    fn needs(&self) -> Needs;

    /// Trains, and writes the model to `file`.
    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()>;

    /// How it adds to a saved model, if it can.
    fn updater(&self) -> Option<&dyn Updater> {
        None
    }

    /// How it trains on a cluster, if it can.
    fn shards(&self) -> Option<&dyn ShardTrainer> {
        None
    }
}

/// What a [`Trainer`] needs of the corpus, and which settings it takes.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Which phrases are among its terms, or `None` if it learns no terms.
    pub terms: Option<Phrases>,
    /// The cosine below which its sessions are cut, unless the user says otherwise.
    pub session_cosine: Option<f32>,
    /// Whether it goes through every query in the order of its text, and not only those that it saves.
    pub sorted_queries: bool,
    /// Whether it takes `--user-profiles`.
    pub takes_profiles: bool,
    /// Whether it takes `--grams`, and the settings of negative sampling.
    pub takes_grams: bool,
    /// Whether it takes `--learning-rate` and `--subsample`.
    pub takes_rate: bool,
}

impl Needs {
    /// Those of a model of terms that is fitted by gradient descent.
    pub const TERMS: Needs = Needs {
        terms: Some(Phrases::Mined),
        session_cosine: None,
        sorted_queries: false,
        takes_profiles: false,
        takes_grams: false,
        takes_rate: true,
    };

    /// Refuses settings that the model would ignore.
    pub fn check(self, settings: &Settings) -> Result<()> {
        let sets_negatives = settings.negative.is_some() || settings.share_negatives.is_some();
        let problem = if settings.user_profiles && !self.takes_profiles {
            "--user-profiles needs the default model, joint".into()
        } else if (settings.grams.is_some() || sets_negatives || settings.hierarchical) && !self.takes_grams {
            "--grams, --negative, --share-negatives and --hierarchical need --model query2vec".into()
        } else if settings.hierarchical && sets_negatives {
            "--hierarchical draws no negatives, so it takes neither --negative nor --share-negatives".into()
        } else if !self.takes_rate && (settings.learning_rate.is_some() || settings.subsample > Some(0.0)) {
            format!(
                "{} is fitted by EM on every word, so it takes neither --learning-rate nor --subsample",
                settings.model
            )
        } else {
            return Ok(());
        };
        Err(Error::WrongCall(problem))
    }
}

/// What a [`Trainer`] learns from.
pub struct TrainingInput<'a> {
    /// The items and sessions.
    pub corpus: &'a Corpus,
    /// Its terms, if the trainer's [`Needs`] ask for them.
    pub terms: Option<&'a Terms>,
    /// The files that the corpus was read from, if the trainer has an [`Updater`].
    pub seen: SeenLogs,
    /// The model to start from. The corpus has its input too.
    pub previous: Option<&'a Space>,
    /// Where to save the run's state, and to go on from.
    pub checkpoints: &'a Checkpoints,
}

impl<'a> TrainingInput<'a> {
    /// The terms, for a trainer that asks for them.
    pub fn terms(&self) -> &'a Terms {
        self.terms.expect("the trainer's needs ask for terms")
    }
}

/// What a model that can be updated adds to its [`Trainer`], which must then heed [`TrainingInput::previous`].
pub trait Updater: Sync {
    /// The logs that `old` has learnt from.
    fn seen(&self, old: &Space) -> Result<SeenLogs>;

    /// For a model with no history: writes `old` and `new` as one model to `file`. `path` is what errors call it.
    fn merge(&self, old: &Space, new: &Corpus, seen: SeenLogs, file: &File, path: &Path, job: Job<'_>)
    -> Result<Merge>;
}

/// What adding a corpus to a model gave.
pub struct Merge {
    /// The new model and its run's checkpoints, unless nothing was new.
    pub model: Option<(Space, Checkpoints)>,
    /// The new searches.
    pub searches: u64,
    /// Those that the model had learnt from.
    pub repeated_searches: u64,
}

/// A model's part in training on a log that is cut by person into shards.
///
/// The corpus that each method is given has the whole log's items. A schedule and a position are the trainer's own
/// bytes, which are only passed from task to task.
pub trait ShardTrainer: Sync {
    /// The pairs of one shard that the finished model must know of.
    fn count(&self, _shard: &Corpus, _recency: Option<Recency>) -> Result<PairCounts> {
        Ok(PairCounts::default())
    }

    /// What the driver starts from.
    fn start(&self, corpus: &Corpus, terms: &Terms, pairs: PairCounts, job: Job<'_>) -> Result<ShardStart>;

    /// The schedule once it is tuned on a sample of the sessions.
    fn tune(&self, schedule: &[u8], _sample: &Corpus, _job: Job<'_>) -> Result<Vec<u8>> {
        Ok(schedule.into())
    }

    /// Trains one shard for one round, and hands the tables that result to `learnt`.
    fn learn(
        &self,
        task: ShardTask<'_>,
        job: Job<'_>,
        learnt: &mut dyn FnMut(ShardResult<'_>) -> Result<()>,
    ) -> Result<()>;

    /// Writes the model that the rounds gave.
    fn finish(&self, end: ShardEnd<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()>;
}

/// The start of training in shards.
pub struct ShardStart {
    /// The dimension and the least count that were chosen.
    pub info: Info,
    /// The tables before training.
    pub tables: Vec<Vec<f32>>,
    /// How long to train.
    pub schedule: Vec<u8>,
}

/// One shard's work in one round.
pub struct ShardTask<'a> {
    /// The whole log's items, with this shard's sessions.
    pub corpus: &'a Corpus,
    /// Its terms.
    pub terms: &'a Terms,
    /// Which shard and round it is.
    pub round: ShardRound,
    /// The tables at the start of the round.
    pub tables: &'a [Vec<f32>],
    /// How long to train.
    pub schedule: &'a [u8],
    /// Where the shard had got; empty at first.
    pub position: &'a [u8],
}

/// What one shard learnt in one round.
pub struct ShardResult<'a> {
    /// The tables now.
    pub state: State<'a>,
    /// The length of a row in each table. The list is repeated if there are more tables.
    pub widths: &'a [usize],
    /// The round's loss.
    pub loss: Loss,
    /// Where the shard has got.
    pub position: Vec<u8>,
}

/// The end of training in shards.
pub struct ShardEnd<'a> {
    /// The whole log's items.
    pub corpus: &'a Corpus,
    /// Its terms.
    pub terms: &'a Terms,
    /// The sum of what [`ShardTrainer::count`] gave.
    pub pairs: PairCounts,
    /// The times that the log spans.
    pub recency: Option<Recency>,
    /// The tables after the last round.
    pub tables: &'a [Vec<f32>],
    /// How long it was trained.
    pub schedule: &'a [u8],
    /// The sessions of all shards.
    pub sessions: u64,
    /// The mean loss of each round that had examples.
    pub losses: Vec<f64>,
    /// Whether the least count was raised to fit memory.
    pub cut_to_fit: bool,
}

impl ShardEnd<'_> {
    /// `info` with what only the rounds know.
    pub fn describe(&self, info: Info) -> Info {
        Info { sessions: self.sessions, losses: self.losses.clone(), cut_to_fit: self.cut_to_fit, ..info }
    }
}
