//! Trains the default model from the start.

use session2vec_corpus::Job;
use session2vec_data::{Error, Result};
use session2vec_format::{FileWriter, Info};

use super::optimiser::Optimiser;
use super::run::Run;
use super::save::ModelParts;
use super::shard::JointShards;
use super::training_set::{Hyperparameters, TrainingSet};
use super::trial::{Tuning, tune};
use super::update::JointUpdater;
use super::warm_start;
use crate::{Needs, ShardTrainer, Trainer, TrainingInput, Updater};

/// The default model.
#[derive(Debug)]
pub struct Joint;

impl Trainer for Joint {
    fn needs(&self) -> Needs {
        Needs { takes_profiles: true, ..Needs::TERMS }
    }

    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        if let Some(old) = input.previous {
            return warm_start::train(input, old, file, job);
        }
        let terms = input.terms();
        let TrainingInput { corpus, mut seen, checkpoints, .. } = input;
        if job.settings.user_profiles && corpus.users.is_empty() {
            return Err(Error::Insufficient("--user-profiles needs a log with a user column".into()));
        }
        job.stage("Preparing")?;
        let (set, job) = TrainingSet::of(corpus, terms, Hyperparameters::of(corpus, job), job)?;
        set.check_tokens()?;
        let (run, noted) = rayon::join(|| Run::new(&set), || seen.add_searches(corpus));
        let mut run = run?;
        noted?;
        let Tuning { epochs, rankers, held_back } = tune(corpus, set.hyperparameters, run.epoch_size, job)?;
        let mut optimiser = Optimiser::first(&set)?;
        let losses = run.train(&mut optimiser, epochs, checkpoints, job)?;
        let info = Info { epochs: epochs.ceil() as u32, losses, held_back, ..set.info() };
        job.stage("Saving")?;
        set.save(file, optimiser, ModelParts { info, rankers, seen, stats: &set.stats, earlier: None }, job.settings)
    }

    fn updater(&self) -> Option<&dyn Updater> {
        Some(&JointUpdater)
    }

    fn shards(&self) -> Option<&dyn ShardTrainer> {
        Some(&JointShards)
    }
}
