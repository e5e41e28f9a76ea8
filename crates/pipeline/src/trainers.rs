//! The trainer of each model.

use session2vec_corpus::{Job, Observer, Settings};
use session2vec_data::{Error, ModelKind, Result};
use session2vec_papers::{Cbow, Plsa, Query2Vec, S2v};
use session2vec_train::{Joint, Trainer};

pub(crate) fn trainer(model: ModelKind) -> &'static dyn Trainer {
    match model {
        ModelKind::Joint => &Joint,
        ModelKind::S2v => &S2v { has_terms: false },
        ModelKind::S2vPlus => &S2v { has_terms: true },
        ModelKind::Query2Vec => &Query2Vec,
        ModelKind::Cbow => &Cbow,
        ModelKind::Plsa => &Plsa,
    }
}

/// A job that trains a model, unless the settings are wrong for it.
pub(crate) fn training_job<'a>(settings: &'a Settings, observer: Observer<'a>) -> Result<Job<'a>> {
    let job = Job::new(settings, observer)?;
    trainer(settings.model).needs().check(settings)?;
    if settings.retained_days.is_some() && !(settings.keeps_history && trainer(settings.model).updater().is_some()) {
        return Err(Error::WrongCall("--retain needs a history, which only the default model has".into()));
    }
    Ok(job)
}
