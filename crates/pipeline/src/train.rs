//! `train`: from files to a saved model.

use std::borrow::BorrowMut;
use std::fs::File;
use std::path::Path;

use session2vec_corpus::{
    Corpus, Event, Footprint, History, Inputs, Job, Notes, Observer, Phrases, SeenLogs, Settings, Terms,
};
use session2vec_data::{Error, Kind, Result};
use session2vec_format::FileWriter;
use session2vec_papers::CosineRule;
use session2vec_search::Space;
use session2vec_train::{Checkpoints, Classifier, TrainingInput, finished};

use crate::estimates;
use crate::output::{Output, Replaced};
use crate::trainers::{trainer, training_job};

/// Trains a model on `inputs` and saves it at `output`, which keeps its old contents unless all goes well.
pub fn train(inputs: &Inputs, settings: &Settings, output: &Path, observer: Observer<'_>) -> Result<Space> {
    let job = training_job(settings, observer)?;
    if inputs.logs.is_empty() && inputs.texts.is_empty() && inputs.catalog.is_none() {
        return Err(Error::WrongCall("there is nothing to train on: give a LOG, --catalog or --text".into()));
    }
    let claimed = Output::claim(output)?;
    job.on_threads(|| {
        let mut seen = SeenLogs::default();
        let mut history = None;
        if trainer(settings.model).updater().is_some() {
            seen.add_files(&inputs.logs)?;
            history = settings.keeps_history.then(|| first_history(&claimed, settings)).transpose()?;
        }
        let mut corpus = Corpus::read_after(inputs, history.as_mut(), None, job)?;
        corpus.apply_catalog(job)?;
        let checkpoints = Checkpoints::beside(output, corpus.digest(), job)?;
        let space = fit(corpus, seen, None, claimed.file(), output, &checkpoints, job)?;
        job.tell(Event::Advanced(0))?;
        claimed.commit(&space, history, Replaced::Removed)?;
        checkpoints.remove();
        Ok(space)
    })
}

/// Trains a model that is only asked and never saved, in a nameless file.
pub fn train_unsaved(corpus: &mut Corpus, job: Job<'_>) -> Result<Space> {
    let file = tempfile::tempfile().map_err(Error::scratch)?;
    fit(corpus, SeenLogs::default(), None, &file, &std::env::temp_dir(), &Checkpoints::none(), job)
}

/// What was forgotten stays so, though the model is trained anew.
pub(crate) fn first_history(output: &Output, settings: &Settings) -> Result<History> {
    let mut notes = Notes::default();
    notes.retained_days = settings.retained_days;
    notes.rows.erasures = output.notes().unwrap_or_default().rows.erasures;
    Ok(History::new(None, notes, output.files.create_history()?))
}

/// Trains on `corpus`, which is from the files in `seen`, from the start or from the `previous` model.
/// It writes the model to `file`, which errors call `path`.
pub(crate) fn fit(
    mut corpus: impl BorrowMut<Corpus>,
    seen: SeenLogs,
    previous: Option<&Space>,
    file: &File,
    path: &Path,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<Space> {
    let corpus: &mut Corpus = corpus.borrow_mut();
    let trainer = trainer(job.settings.model);
    let needs = trainer.needs();
    let job = job.expecting(corpus.bytes()).beside(corpus)?;
    Classifier::check_room(corpus, corpus, job)?;
    let rule = CosineRule::wanted(job.settings, needs);
    let phrases = needs.terms.or((rule.is_some() && corpus.has_rewrites).then_some(Phrases::Mined));

    job.stage("Finding terms")?;
    // Finding terms leaves a thread idle at times, so the keys are sorted meanwhile.
    let sorted = corpus.elements().into_iter().filter(|&(kind, _)| needs.sorted_queries || kind != Kind::Query);
    let while_sorting = estimates::sorting(job, corpus)?;
    let (terms, ()) = rayon::join(
        || phrases.map(|phrases| Terms::of(corpus, phrases, while_sorting)).transpose(),
        || sorted.for_each(|(_, items)| _ = items.in_order()),
    );
    let terms = terms?;
    if let Some((rule, terms)) = rule.zip(terms.as_ref()) {
        rule.apply(corpus, terms, checkpoints, job.beside(terms)?)?;
    }
    let terms = terms.filter(|_| needs.terms.is_some());

    let job = job.beside(&terms)?.beside(checkpoints.cuts.get().map_or(&[][..], Vec::as_slice))?;
    let input = TrainingInput { corpus, terms: terms.as_ref(), seen, previous, checkpoints };
    trainer.train(input, FileWriter::new(file, path)?, job)?;
    drop(terms);
    finished(file, path, job, |space| Classifier::train(space, corpus, job))
}
