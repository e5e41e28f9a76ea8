//! From a corpus to a model file.

mod cbow;
mod checkpoint;
mod classifier;
mod driver;
mod elements;
mod embedding;
mod graph;
mod hierarchical;
mod huffman;
mod instances;
mod joint;
mod plan;
mod plsa;
mod query2vec;
mod s2v;
mod save;
pub mod shards;
mod stint;
mod topics;
mod update;
mod vocabulary;
mod writer;

use std::fs::File;
use std::path::Path;

use session2vec_kernels::Matrix;
use session2vec_logs as logs;
pub use update::{Drift, Update, update};

use crate::corpus::{Corpus, Phrases, Seen, Terms};
use crate::job::Job;
use crate::space::{FileWriter, claim_output};
use crate::store::WholeFile;
use crate::{Error, Event, Inputs, Kind, Model, Observer, Result, SessionCosine, Settings, Space};
pub(crate) use checkpoint::Checkpoints;
use classifier::Classifier;

/// Trains a model on `inputs` and saves it at `output`, which keeps its old contents unless all goes well.
pub fn train(inputs: &Inputs, settings: &Settings, output: &Path, observer: Observer<'_>) -> Result<Space> {
    let job = Job::new(settings, observer)?;
    if inputs.logs.is_empty() && inputs.texts.is_empty() && inputs.catalog.is_none() {
        return Err(Error::WrongCall("there is nothing to train on: give a LOG, --catalog or --text".into()));
    }
    let whole = claim_output(output)?;
    job.on_threads(|| {
        let mut seen = Seen::default();
        if settings.model == Model::Joint {
            seen.add_files(&inputs.logs)?;
        }
        let corpus = Corpus::read(inputs, job)?;
        let checkpoints = Checkpoints::beside(output, corpus.digest(), job)?;
        let space = fit(corpus, seen, whole.file(), output, &checkpoints, job)?;
        commit(whole, checkpoints, job)?;
        Ok(space)
    })
}

/// Trains on `corpus`, which is from the files in `seen`, and writes the model to `file`. `path` is what errors call it.
pub(crate) fn fit(
    mut corpus: Corpus,
    seen: Seen,
    file: &File,
    path: &Path,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<Space> {
    let (settings, budget) = (job.settings, job.budget.expecting(corpus.bytes()));
    let with_corpus = Job { budget, ..job }.holding(corpus.bytes())?;
    Classifier::check_room(&corpus, &corpus, with_corpus)?;
    let cut = topics::Cut::wanted(settings);
    let needs_terms = settings.model != Model::S2v || (cut.is_some() && corpus.has_rewrites);
    let phrases = if settings.model == Model::Query2Vec { Phrases::Listed } else { Phrases::Mined };
    job.stage("Finding terms")?;
    // Finding terms leaves a thread idle at times, so the keys are sorted meanwhile.
    let is_graph = matches!(settings.model, Model::S2v | Model::S2vPlus);
    let sorted = corpus.elements().into_iter().filter(|&(kind, _)| is_graph || kind != Kind::Query);
    let while_sorting = with_corpus.holding(16 * corpus.queries.len().max(corpus.docs.len()))?;
    let (terms, ()) = rayon::join(
        || needs_terms.then(|| Terms::of(&corpus, phrases, while_sorting)).transpose(),
        || sorted.for_each(|(_, items)| _ = items.in_order()),
    );
    let mut terms = terms?;
    if let Some((cut, terms)) = cut.zip(terms.as_ref()) {
        cut.apply(&mut corpus, terms, checkpoints, with_corpus.holding(terms.bytes())?)?;
    }
    terms.take_if(|_| settings.model == Model::S2v);
    let job =
        with_corpus.holding(terms.as_ref().map_or(0, Terms::bytes) + checkpoints.cuts.get().map_or(0, Vec::len))?;

    let writer = FileWriter::new(file, path)?;
    if let (Model::Joint, Some(terms)) = (settings.model, &terms) {
        joint::train(&corpus, terms, seen, writer, checkpoints, job)?;
    } else {
        let learnt = match (settings.model, &terms) {
            (Model::Query2Vec, Some(terms)) => query2vec::train(&corpus, terms, checkpoints, job)?,
            (Model::Cbow, Some(terms)) => {
                let (info, vectors) = cbow::train(&corpus, terms, usize::MAX, checkpoints, job)?;
                save::Learnt { info, elements: None, terms: Some((terms, vectors)) }
            }
            (Model::Plsa, Some(terms)) => plsa::train(&corpus, terms, checkpoints, job)?,
            (model, terms) => s2v::train(&corpus, terms.as_ref(), job, |learner, schedule| {
                learner.check_linked(&corpus, model)?;
                driver::run(learner, schedule, &format!("Training {model}"), checkpoints, job)
            })?,
        };
        job.stage("Saving")?;
        learnt.save(writer, &corpus, settings)?;
    }
    drop(terms);
    with_classifier(file, path, |space| Classifier::train(space, &corpus, job))
}

/// Puts a finished model in its place, unless the run has been stopped meanwhile.
fn commit(whole: WholeFile, checkpoints: Checkpoints, job: Job<'_>) -> Result<()> {
    job.tell(Event::Advanced(0))?;
    whole.commit().map(|()| checkpoints.remove())
}

/// The model in `file`, with the classifier that `train` makes of it added.
#[expect(unsafe_code)]
fn with_classifier(
    file: &File,
    path: &Path,
    train: impl FnOnce(&Space) -> Result<Option<Classifier>>,
) -> Result<Space> {
    // SAFETY: the file is this run's own, and its only later writer, `resume`, ends the map first.
    let map = || unsafe { Space::map(file, path) };
    let space = map()?;
    let Some(classifier) = train(&space)? else { return Ok(space) };
    classifier.save(FileWriter::resume(space.file, file, path)?)?;
    map()
}

/// Calls `each` with the log's sessions as training sees them once they are cut where the topic changes.
pub fn read_sessions_by_topic<E: From<Error>>(
    inputs: &Inputs,
    cosine: f32,
    observer: Observer<'_>,
    each: impl FnMut(&logs::Session<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let settings = Settings { session_cosine: Some(SessionCosine::AtLeast(cosine)), ..Settings::default() };
    let job = Job::new(&settings, observer)?;
    let mut corpus = Corpus::read(inputs, job)?;
    let job = job.holding(corpus.bytes())?;
    let terms = Terms::of(&corpus, Phrases::Mined, job)?;
    let cut = topics::Cut { cosine, cuts_own_ids: true };
    cut.apply(&mut corpus, &terms, &Checkpoints::none(), job.holding(terms.bytes())?)?;
    corpus.for_each_session_as_text(each)
}

fn zeros(rows: usize, dim: usize) -> Result<Matrix> {
    Matrix::zeros(rows, dim).map_err(Error::memory)
}
