//! `update`: folds new searches and documents into a saved model.

use std::path::Path;

use session2vec_corpus::{Inputs, Observer, Settings};
use session2vec_data::{Error, Kind, Result};
use session2vec_format::claim_output;
use session2vec_search::Space;
use session2vec_train::Update;

use crate::trainers::{trainer, training_job};

/// Folds `inputs` into the default model at `model` and saves it at `output`, which may be the same path.
///
/// Of `settings` it takes the threads, the memory and the time between checkpoints. The rest is the model's.
pub fn update(
    model: &Path,
    inputs: &Inputs,
    settings: &Settings,
    output: &Path,
    observer: Observer<'_>,
) -> Result<(Space, Update)> {
    if inputs.logs.is_empty() && inputs.catalog.is_none() && inputs.labels.is_none() {
        return Err(Error::WrongCall("there is nothing to add: give a LOG, --catalog or --labels".into()));
    }
    // The output is claimed first, or two runs could start from one model and the second lose the first one's work.
    let whole = claim_output(output)?;
    let old = Space::open(model)?;
    let Some(updater) = trainer(old.info().model).updater() else {
        let problem = format!("only the default model can be updated, and this is {}", old.info().model);
        return Err(Error::WrongCall(format!("{problem}; train it again on the whole log")));
    };
    let settings = settings_of(&old, settings);
    let job = training_job(&settings, observer)?;
    job.on_threads(|| {
        old.verify()?;
        updater.update(&old, inputs, whole, output, job)
    })
}

fn settings_of(old: &Space, given: &Settings) -> Settings {
    let info = old.info();
    Settings {
        model: info.model,
        dim: Some(info.dim),
        min_count: Some(info.min_count),
        learning_rate: Some(info.learning_rate),
        seed: info.seed,
        min_users: info.min_users,
        user_profiles: old.holds(Kind::User),
        analyser: info.analyser,
        threads: given.threads,
        memory: given.memory,
        checkpoint_every: given.checkpoint_every,
        ..Settings::default()
    }
}
