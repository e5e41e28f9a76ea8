//! What all the tasks of a run share, and how it is sent to them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::corpus::{Census, Corpus, Phrases, Terms};
use crate::job::Job;
use crate::train::joint::shard::Course;
use crate::train::topics::TermVectors;
use crate::{Error, Inputs, Result, Settings};

/// What every task is told, once.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub census: Census,
    /// What the driver chose for the settings that were left open.
    pub dim: usize,
    pub min_count: u32,
    pub cut_to_fit: bool,
    /// For the default model.
    pub course: Course,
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
    let corpus = census.into_corpus(&Corpus::read(shard, job)?, job.settings)?;
    let job = job.holding(corpus.bytes())?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let job = job.holding(terms.bytes())?;
    Ok((corpus, terms, job))
}

pub(super) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_extend(value, Vec::new()).map_err(garbled)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(garbled)
}

fn garbled(cause: postcard::Error) -> Error {
    Error::WrongCall(format!(
        "a task's message cannot be read ({cause}); run one version of session2vec on every machine"
    ))
}
