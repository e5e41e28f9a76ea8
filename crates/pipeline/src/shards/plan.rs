//! What all the tasks of a run share, and how it is sent to them.

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Census, Corpus, Inputs, Job, Phrases, Settings, Terms};
use session2vec_data::{Error, Result};
use session2vec_papers::{CosineRule, TermVectors};
use session2vec_train::ShardTrainer;
use session2vec_train::message::decode;

use crate::trainers::trainer;

/// What every task is told, once.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub census: Census,
    /// What the driver chose for the settings that were left open.
    pub dim: usize,
    pub min_count: u32,
    pub cut_to_fit: bool,
    /// The trainer's own.
    pub schedule: Vec<u8>,
    /// For the cosine rule.
    pub term_vectors: Option<TermVectors>,
}

pub(super) fn planned(plan: &[u8], settings: &Settings) -> Result<(Plan, Settings)> {
    let plan: Plan = decode(plan)?;
    let settings = Settings { dim: Some(plan.dim), min_count: Some(plan.min_count), ..settings.clone() };
    Ok((plan, settings))
}

/// The whole log's items and terms, which are the same in every task, with the sessions of `shard`.
pub(super) fn open<'j>(census: Census, shard: &Inputs, job: Job<'j>) -> Result<(Corpus, Terms, Job<'j>)> {
    let mut corpus = census.into_corpus(&Corpus::read(shard, job)?, job.settings)?;
    corpus.apply_catalog(job)?;
    let job = job.beside(&corpus)?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let job = job.beside(&terms)?;
    Ok((corpus, terms, job))
}

pub(super) fn shard_trainer(settings: &Settings) -> Result<&'static dyn ShardTrainer> {
    let refusal = || Error::WrongCall("training on a cluster trains the default model and s2v+".into());
    trainer(settings.model).shards().ok_or_else(refusal)
}

/// Pairs are counted before there are vectors to cut by, so only a model with a rule of its own has one here.
pub(super) fn cosine_rule(settings: &Settings) -> Option<CosineRule> {
    let needs = trainer(settings.model).needs();
    CosineRule::wanted(settings, needs).filter(|_| needs.session_cosine.is_some())
}
