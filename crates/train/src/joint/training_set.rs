//! What a run learns from, laid out to fit the memory that it has.

use session2vec_corpus::{Corpus, Job, Terms};
use session2vec_data::{Error, Result};
use session2vec_format::Info;
use session2vec_search::Space;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::encoder::Encoder;
use super::estimates;
use super::lexicon::{Lexicon, PreviousTokens};
use super::replay::Replay;
use crate::stats::{LogStats, PairCounts, Recency};

/// A space of more queries and documents than this gets shorter vectors, which halves the time and the file.
const LARGE_SPACE: usize = 200_000;

/// The choices that every run on the way to one model shares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hyperparameters {
    pub dim: usize,
    pub min_count: u32,
    pub rate: f32,
    pub seed: u64,
}

impl Hyperparameters {
    pub fn of(corpus: &Corpus, job: Job<'_>) -> Self {
        let settings = job.settings;
        Hyperparameters {
            dim: settings.dim.unwrap_or(if corpus.queries.len() + corpus.docs.len() > LARGE_SPACE { 128 } else { 256 }),
            min_count: settings.min_count.unwrap_or(1),
            rate: settings.learning_rate.unwrap_or(0.3),
            seed: settings.seed,
        }
    }

    /// Those of an update of `old`. A new row must not start as the noise that an old one did.
    pub fn after(old: &Space, corpus: &Corpus, job: Job<'_>) -> Self {
        let seed = xxh3_64_with_seed(&(old.info().updates + 1).to_le_bytes(), old.info().seed);
        Hyperparameters { seed, ..Hyperparameters::of(corpus, job) }
    }
}

/// What is known besides the corpus.
#[derive(Default)]
pub(crate) struct Carryover<'a> {
    pub tokens: Option<PreviousTokens<'a>>,
    /// Pairs to learn from beside those of the sessions.
    pub pairs: PairCounts,
    pub recency: Option<Recency>,
    pub replay: Replay,
}

/// The counts that examples are drawn from, and the layout of the table that they train.
#[derive(Debug)]
pub(crate) struct TrainingSet<'a> {
    pub corpus: &'a Corpus,
    pub terms: &'a Terms,
    pub hyperparameters: Hyperparameters,
    pub stats: LogStats,
    pub encoder: Encoder,
    pub replay: Replay,
}

impl<'a> TrainingSet<'a> {
    /// The training set of a corpus alone.
    pub fn of<'j>(
        corpus: &'a Corpus,
        terms: &'a Terms,
        hyperparameters: Hyperparameters,
        job: Job<'j>,
    ) -> Result<(Self, Job<'j>)> {
        let carryover = Carryover { recency: Recency::of(corpus)?, ..Carryover::default() };
        TrainingSet::with(corpus, terms, hyperparameters, carryover, job)
    }

    /// The training set of a corpus whose sessions are elsewhere, and left these `pairs`.
    pub fn counted(
        corpus: &'a Corpus,
        terms: &'a Terms,
        pairs: PairCounts,
        recency: Option<Recency>,
        job: Job<'_>,
    ) -> Result<Self> {
        let carryover = Carryover { pairs, recency, ..Carryover::default() };
        Ok(TrainingSet::with(corpus, terms, Hyperparameters::of(corpus, job), carryover, job)?.0)
    }

    /// Refuses unless there is room to train and to save. The job that comes second holds all but the table.
    pub fn with<'j>(
        corpus: &'a Corpus,
        terms: &'a Terms,
        hyperparameters: Hyperparameters,
        Carryover { tokens, pairs, recency, replay }: Carryover<'_>,
        job: Job<'j>,
    ) -> Result<(Self, Job<'j>)> {
        estimates::counting(job, corpus, terms)?;
        let (lexicon, stats) =
            rayon::join(|| Lexicon::of(corpus, terms, tokens), || LogStats::of(corpus, recency, &pairs));
        let lexicon = lexicon?;
        let stats = stats?;

        let job = estimates::training(job, corpus, terms, &lexicon, &stats)?;
        let min_count = estimates::min_count(job, corpus, &lexicon, hyperparameters.dim, hyperparameters.min_count)?;
        let encoder = Encoder::new(lexicon, corpus, min_count);
        Ok((TrainingSet { corpus, terms, hyperparameters, stats, encoder, replay }, job))
    }

    pub fn check_tokens(&self) -> Result<()> {
        if self.encoder.lexicon.tokens.is_empty() {
            let people = self.corpus.min_users;
            let cause =
                format!("no word is in a catalogue or --text, or was typed or opened by {people} people (--min-users)");
            return Err(Error::Insufficient(format!("there is nothing that a model could hold: {cause}")));
        }
        Ok(())
    }

    /// The part of a model's description that the training set decides.
    pub fn info(&self) -> Info {
        let Encoder { min_count, ref too_rare, .. } = self.encoder;
        let Hyperparameters { dim, rate, .. } = self.hyperparameters;
        let cut_to_fit = min_count > self.hyperparameters.min_count;
        Info { dim, min_count, cut_to_fit, too_rare: too_rare.clone(), learning_rate: rate, ..Info::default() }
    }
}
