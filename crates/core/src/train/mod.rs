//! From a corpus to a model file.

mod cbow;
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
mod topics;
mod vocabulary;
mod writer;

use std::fs::File;
use std::path::Path;

use session2vec_kernels::Matrix;
use session2vec_logs as logs;

use crate::corpus::{Corpus, Phrases, Terms};
use crate::space::{FileWriter, is_model};
use crate::store::WholeFile;
use crate::{Error, Event, Inputs, Model, Observer, Result, SessionCosine, Settings, Space};

enum Trained<'a> {
    Joint(Box<joint::Joint<'a>>),
    Paper(Box<save::Learnt<'a>>),
}

/// Trains a model on `inputs` and saves it at `output`, which keeps its old contents unless all goes well.
pub fn train(inputs: &Inputs, settings: &Settings, output: &Path, observer: Observer<'_>) -> Result<Space> {
    settings.check()?;
    if inputs.logs.is_empty() && inputs.texts.is_empty() && inputs.catalog.is_none() {
        return Err(Error::WrongCall("there is nothing to train on: give a LOG, --catalog or --text".into()));
    }
    let whole = claim_output(output)?;
    on_threads(settings, || {
        let space = fit(Corpus::read(inputs, settings, observer)?, settings, whole.file(), output, observer)?;
        whole.commit()?;
        Ok(space)
    })
}

/// Trains on `corpus`, and writes the model to `file`. `path` is what errors call it.
pub(crate) fn fit(
    mut corpus: Corpus,
    settings: &Settings,
    file: &File,
    path: &Path,
    observer: Observer<'_>,
) -> Result<Space> {
    let cut = topics::Cut::wanted(settings);
    let needs_terms = settings.model != Model::S2v || (cut.is_some() && corpus.has_rewrites);
    let phrases = if settings.model == Model::Query2Vec { Phrases::Listed } else { Phrases::Mined };
    let terms = needs_terms.then(|| Terms::of(&corpus, phrases)).transpose()?;
    if let Some((cut, terms)) = cut.zip(terms.as_ref()) {
        cut.apply(&mut corpus, terms, settings, observer)?;
    }
    let trained = match (settings.model, &terms) {
        (Model::Joint, Some(terms)) => Trained::Joint(Box::new(joint::train(&corpus, terms, settings, observer)?)),
        (model, terms) => Trained::Paper(Box::new(match (model, terms) {
            (Model::Query2Vec, Some(terms)) => query2vec::train(&corpus, terms, settings, observer)?,
            (Model::Cbow, Some(terms)) => cbow::train(&corpus, terms, settings, observer)?,
            (Model::Plsa, Some(terms)) => plsa::train(&corpus, terms, settings, observer)?,
            (Model::S2vPlus, terms) => s2v::train(&corpus, terms.as_ref(), settings, observer)?,
            _ => s2v::train(&corpus, None, settings, observer)?,
        })),
    };

    observer(Event::Stage { name: "Saving", steps: None });
    let writer = FileWriter::new(file, path)?;
    match trained {
        Trained::Joint(model) => model.save(writer, settings)?,
        Trained::Paper(model) => model.save(writer, &corpus, settings)?,
    }
    let mut space = Space::map(file, path)?;
    if let Some(classifier) = classifier::Classifier::train(&space, &corpus, observer)? {
        classifier.save(FileWriter::resume(space.file, file, path)?)?;
        space = Space::map(file, path)?;
    }
    Ok(space)
}

/// Calls `each` with the log's sessions as training sees them once they are cut where the topic changes.
pub fn read_sessions_by_topic<E: From<Error>>(
    inputs: &Inputs,
    cosine: f32,
    observer: Observer<'_>,
    each: impl FnMut(&logs::Session<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let settings = Settings { session_cosine: Some(SessionCosine::AtLeast(cosine)), ..Settings::default() };
    settings.check()?;
    let mut corpus = Corpus::read(inputs, &settings, observer)?;
    let terms = Terms::of(&corpus, Phrases::Mined)?;
    topics::Cut { cosine, cuts_own_ids: true }.apply(&mut corpus, &terms, &settings, observer)?;
    corpus.for_each_session_as_text(each)
}

/// Fails now, not after training, if `output` cannot be written or holds something other than a model.
fn claim_output(output: &Path) -> Result<WholeFile> {
    let is_replaceable = |old: std::fs::Metadata| old.is_file() && (old.len() == 0 || is_model(output));
    if !output.metadata().map_or(true, is_replaceable) {
        let path = output.display();
        return Err(Error::WrongCall(format!("{path} exists and is not a model, so it is kept; give -o another path")));
    }
    WholeFile::create(output)
}

pub(crate) fn on_threads<T: Send>(settings: &Settings, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.thread_count()).build();
    let refused = |cause| Error::System { action: "start threads".into(), cause: std::io::Error::other(cause) };
    pool.map_err(refused)?.install(work)
}

fn zeros(rows: usize, dim: usize) -> Result<Matrix> {
    Matrix::zeros(rows, dim).map_err(Error::memory)
}
