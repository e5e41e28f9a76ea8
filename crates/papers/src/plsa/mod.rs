//! PLSA (Hofmann, 1999), the session2vec paper's topic baseline: P(w|d) = Σ P(w|z) P(z|d), where a document d is a
//! session's queries and clicked titles. A term's vector is P(z|w).
//!
//! Each epoch takes one EM step on P(z|d) and then one on P(w|z). Neither can lower the likelihood, and in each a row
//! has one writer, so the threads need no locks and their number does not change the result.

mod em;

use session2vec_corpus::{Corpus, Event, Job, Session, Terms};
use session2vec_data::{Error, Result};
use session2vec_format::{FileWriter, Info};
use session2vec_kernels::padded;
use session2vec_train::{Checkpoints, Needs, Trainer, TrainingInput};

use crate::estimates;
use crate::save::TrainedVectors;
use crate::word2vec::embedding::Embedding;
use crate::word2vec::plan::{Defaults, Plan};
use crate::word2vec::vocabulary::Vocabulary;
use em::{Chunk, Counts, PlsaTables};

/// EM has no rate, and needs its epochs whatever the log's size.
const DEFAULTS: Defaults =
    Defaults { dim: 100, rate: 0.0, most_rate: 0.0, subsample: 0.0, visits: 0, budget: 0, most_min_count: 5 };
const EPOCHS: u32 = 30;
/// The documents that are in memory at once have at most this many values.
const CHUNK_VALUES: usize = 1 << 20;

/// Probabilistic latent semantic analysis of sessions.
#[derive(Debug)]
pub struct Plsa;

impl Trainer for Plsa {
    fn needs(&self) -> Needs {
        Needs { takes_rate: false, ..Needs::TERMS }
    }

    fn train(&self, input: TrainingInput<'_>, file: FileWriter<'_>, job: Job<'_>) -> Result<()> {
        train(input.corpus, input.terms(), input.checkpoints, job)?.save(file, input.corpus, job)
    }
}

fn train<'a>(corpus: &Corpus, terms: &'a Terms, checkpoints: &Checkpoints, job: Job<'_>) -> Result<TrainedVectors<'a>> {
    if corpus.sessions.is_empty() {
        return Err(Error::Insufficient("plsa learns from sessions, and there is no log".into()));
    }
    let plan = Plan::new(job.settings, DEFAULTS, &terms.log_counts);
    let epochs = job.settings.epochs.unwrap_or(EPOCHS);
    job.tell(Event::Stage { name: "Training PLSA", steps: Some(epochs.into()) })?;
    let cells = corpus.sessions.map_stretches(|stretch| {
        let mut cells = 0;
        stretch.try_for_each(|session| {
            cells += texts(session, terms).map(|(text, _)| text.len()).sum::<usize>();
            Ok(())
        })?;
        Ok(cells)
    })?;
    let job = estimates::plsa_counts(job, cells.iter().sum(), CHUNK_VALUES)?;
    let plan = plan.fitted(&[(&terms.log_counts, 2)], corpus.element_count() + terms.keys.len(), job)?;
    let vocabulary = Vocabulary::new(&terms.log_counts, terms.in_order().iter().copied(), plan.min_count, 0.0);
    let chunks = chunks(corpus, terms, &vocabulary, CHUNK_VALUES / padded(plan.dim))?;
    let mut model = PlsaTables::new(chunks, vocabulary.len(), plan.dim, job.settings.seed)?;
    let mut losses: Vec<f64> = checkpoints.resume(model.state(), job)?.unwrap_or_default();
    job.tell(Event::Advanced(losses.len() as u64))?;
    for number in losses.len() as u32 + 1..=epochs {
        let loss = model.epoch(number == 1)?;
        losses.push(loss);
        job.tell(Event::Advanced(1))?;
        job.tell(Event::Epoch { number, of: epochs, loss })?;
        if number < epochs && checkpoints.is_due() {
            checkpoints.save(&losses, model.state(), job)?;
        }
    }
    let terms = Some((terms, Embedding { vocabulary, table: model.topics_of_terms() }));
    Ok(TrainedVectors { info: Info { epochs, ..plan.info(losses) }, elements: None, terms })
}

/// The terms of a session's queries and clicked titles, each with how often it stands there.
fn texts<'a>(session: Session<'a>, terms: &'a Terms) -> impl Iterator<Item = (&'a [u32], u32)> {
    let queries = session.searches.iter().map(|search| (&terms.of_query[search.query], search.count));
    queries.chain(session.clicks.iter().map(|click| (&terms.of_doc[click.doc], click.count)))
}

fn chunks(corpus: &Corpus, terms: &Terms, vocabulary: &Vocabulary, most_documents: usize) -> Result<Vec<Chunk>> {
    let stretches = corpus.sessions.map_stretches(|stretch| {
        let mut chunks = Vec::new();
        let mut documents = Counts::default();
        let mut cells = Vec::new();
        stretch.try_for_each(|session| {
            cells.clear();
            for (text, count) in texts(session, terms) {
                cells.extend(text.iter().filter_map(|&term| Some((vocabulary.row(term)?, count.max(1) as f32))));
            }
            cells.sort_by_key(|&(row, _)| row);
            for same in cells.chunk_by(|a, b| a.0 == b.0) {
                documents.add((same[0].0, same.iter().map(|&(_, count)| count).sum()));
            }
            if !cells.is_empty() {
                documents.close();
            }
            chunks.extend((documents.len() >= most_documents).then(|| Chunk::new(&std::mem::take(&mut documents))));
            Ok(())
        })?;
        chunks.push(Chunk::new(&documents));
        Ok(chunks)
    })?;
    Ok(stretches.into_iter().flatten().collect())
}
