//! PLSA (Hofmann, 1999), the session2vec paper's topic baseline: P(w|d) = Σ P(w|z) P(z|d), where a document d is a
//! session's queries and clicked titles. A term's vector is P(z|w).
//!
//! Each epoch takes one EM step on P(z|d) and then one on P(w|z). Neither can lower the likelihood, and in each a row
//! has one writer, so the threads need no locks and their number does not change the result.

use rayon::prelude::*;
use session2vec_kernels::{Matrix, SharedMatrix, add_scaled, add_to_rows, dot, padded, scale};

use super::checkpoint::{Checkpoints, State};
use super::embedding::{Embedding, randomise};
use super::plan::{Defaults, Plan};
use super::save::Learnt;
use super::vocabulary::Vocabulary;
use super::zeros;
use crate::corpus::{Corpus, Session, Terms};
use crate::job::Job;
use crate::store::{FloatFile, Ragged};
use crate::{Error, Event, Info, Result};

/// EM has no rate, and needs its epochs whatever the log's size.
const DEFAULTS: Defaults = Defaults { dim: 100, rate: 0.0, subsample: 0.0, visits: 0, budget: 0, most_min_count: 5 };
const EPOCHS: u32 = 30;
/// Products of smaller probabilities would be subnormal numbers, which are slow.
const LEAST_PROBABILITY: f32 = 1e-15;

/// The documents that are in memory at once have this many values, and one thread reads this many documents at a time.
const CHUNK_VALUES: usize = 1 << 20;
const PIECE: usize = 64;

/// For each row of a sparse table of counts, its columns and their counts.
type Counts = Ragged<(u32, f32)>;

pub(crate) fn train<'a>(
    corpus: &Corpus,
    terms: &'a Terms,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<Learnt<'a>> {
    if corpus.sessions.len() == 0 {
        return Err(Error::Insufficient("plsa learns from sessions, and there is no log".into()));
    }
    let (plan, epochs) = (Plan::new(job.settings, DEFAULTS, &terms.log_counts), job.settings.epochs.unwrap_or(EPOCHS));
    job.tell(Event::Stage { name: "Training PLSA", steps: Some(epochs.into()) })?;
    let cells = corpus.sessions.map_stretches(|stretch| {
        let mut cells = 0;
        stretch.try_for_each(|session| {
            cells += texts(session, terms).map(|(text, _)| text.len()).sum::<usize>();
            Ok(())
        })?;
        Ok(cells)
    })?;
    // Each cell is held by document and by term, and a chunk lists its terms.
    let job = job.holding(cells.iter().sum::<usize>() * 20 + CHUNK_VALUES * size_of::<f32>())?;
    let plan = plan.fitted(&[(&terms.log_counts, 2)], corpus.element_count() + terms.keys.len(), job)?;
    let vocabulary = Vocabulary::new(&terms.log_counts, terms.in_order().iter().copied(), plan.min_count, 0.0);
    let chunks = chunks(corpus, terms, &vocabulary, CHUNK_VALUES / padded(plan.dim))?;
    let mut model = Plsa::new(chunks, vocabulary.len(), plan.dim, job.settings.seed)?;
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
    Ok(Learnt { info: Info { epochs, ..plan.info(losses) }, elements: None, terms })
}

/// The terms of a session's queries and clicked titles, each with how often it stands there.
fn texts<'a>(session: Session<'a>, terms: &'a Terms) -> impl Iterator<Item = (&'a [u32], u32)> {
    let queries = session.searches.iter().map(|search| (&terms.of_query[search.query], search.count));
    queries.chain(session.clicks.iter().map(|click| (&terms.of_doc[click.doc], click.count)))
}

fn chunks(corpus: &Corpus, terms: &Terms, vocabulary: &Vocabulary, most_documents: usize) -> Result<Vec<Chunk>> {
    let stretches = corpus.sessions.map_stretches(|stretch| {
        let (mut chunks, mut documents, mut cells) = (Vec::new(), Counts::default(), Vec::new());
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

/// The counts of some documents.
struct Chunk {
    by_document: Counts,
    /// The terms that they have, and for each its documents.
    terms: Vec<u32>,
    by_term: Counts,
}

impl Chunk {
    fn new(by_document: &Counts) -> Self {
        let mut terms: Vec<u32> = by_document.lists().values.iter().map(|&(term, _)| term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms.shrink_to_fit();
        let by_term = by_document.transposed(|term| terms.partition_point(|&other| other < term) as u32);
        Chunk { by_document: by_document.clone(), terms, by_term }
    }
}

struct Plsa {
    chunks: Vec<Chunk>,
    /// P(z|d): each row adds up to 1.
    documents: FloatFile,
    /// Those of one chunk.
    resident: Matrix,
    /// P(w|z): each column adds up to 1.
    terms: Matrix,
    /// For each term, what [`pull`] gives over all documents.
    pulls: Matrix,
    /// How many occurrences each topic explains.
    topic_sizes: Vec<f64>,
}

impl Plsa {
    fn new(chunks: Vec<Chunk>, terms: usize, topics: usize, seed: u64) -> Result<Self> {
        let sizes = chunks.iter().map(|chunk| chunk.by_document.len());
        let documents = FloatFile::zeros(sizes.clone().sum::<usize>() * padded(topics))?;
        let (resident, pulls) = (zeros(sizes.max().unwrap_or(0), topics)?, zeros(terms, topics)?);
        let mut terms = zeros(terms, topics)?;
        randomise(&mut terms, 1.0, seed);
        for_each_row(&mut terms, |row| row.iter_mut().for_each(|value| *value += 1.01));
        let topic_sizes = normalise_columns(&mut terms);
        Ok(Plsa { chunks, documents, resident, terms, pulls, topic_sizes })
    }

    fn state(&mut self) -> State<'_> {
        State { tables: vec![self.terms.values_mut()], on_disk: Some(&self.documents) }
    }

    /// Improves both tables, and returns the mean of −ln P(w|d) between the two steps.
    fn epoch(&mut self, is_first: bool) -> Result<f64> {
        let Plsa { chunks, documents, resident, terms, pulls, .. } = self;
        let (dim, width, shared) = (terms.dim(), terms.width(), SharedMatrix::new(pulls));
        let (mut first, mut log_likelihood) = (0, 0.0);
        for chunk in chunks {
            let rows = &mut resident.values_mut()[..chunk.by_document.len() * width];
            rows.par_chunks_mut(PIECE * width).enumerate().try_for_each(|(piece, rows)| {
                let (start, mut sum) = ((first + piece * PIECE) * width, vec![0.0; width]);
                documents.read(start, rows)?;
                for (document, row) in (piece * PIECE..).zip(rows.chunks_mut(width)) {
                    if is_first {
                        row[..dim].fill(1.0 / dim as f32);
                    }
                    pull(row, terms, &chunk.by_document[document as u32], &mut sum);
                    row.iter_mut().zip(&sum).for_each(|(value, sum)| *value *= sum);
                    normalise_row(&mut row[..dim]);
                }
                documents.write(start, rows)
            })?;
            // Terms come most frequent first, so small tasks are needed to keep every thread busy.
            let of_term = |sum: &mut Vec<f32>, (at, &term): (usize, &u32)| {
                let log_likelihood = pull(terms.row(term as usize), resident, &chunk.by_term[at as u32], sum);
                add_to_rows(&[shared.row(term as usize)], sum, 1.0);
                log_likelihood
            };
            let each = chunk.terms.par_iter().enumerate().with_max_len(PIECE).map_init(|| vec![0.0; width], of_term);
            log_likelihood += each.collect::<Vec<f64>>().iter().sum::<f64>();
            first += chunk.by_document.len();
        }
        terms
            .values_mut()
            .par_iter_mut()
            .zip(pulls.values_mut())
            .for_each(|(value, pull)| *value *= std::mem::take(pull));
        self.topic_sizes = normalise_columns(&mut self.terms);
        Ok(-log_likelihood / self.topic_sizes.iter().sum::<f64>().max(1.0))
    }

    /// P(z|w), by Bayes' rule.
    fn topics_of_terms(mut self) -> Matrix {
        for_each_row(&mut self.terms, |row| {
            row.iter_mut().zip(&self.topic_sizes).for_each(|(value, &size)| *value *= size as f32);
            normalise_row(row);
        });
        self.terms
    }
}

/// Sets `sum` to what `row` is multiplied by to give its expected count in each topic. Returns its log-likelihood.
///
/// With P(z|d,w) = P(z|d) P(w|z) / P(w|d), the row's own factor comes out of the sum, so no posterior is stored.
fn pull(row: &[f32], others: &Matrix, cells: &[(u32, f32)], sum: &mut [f32]) -> f64 {
    sum.fill(0.0);
    let mut log_likelihood = 0.0;
    for &(other, count) in cells {
        let other = others.row(other as usize);
        let probability = dot(row, other);
        add_scaled(sum, other, count / probability);
        log_likelihood += f64::from(count * probability.ln());
    }
    log_likelihood
}

/// Calls `change` with each row, less its padding.
fn for_each_row(table: &mut Matrix, change: impl Fn(&mut [f32]) + Sync) {
    let (dim, width) = (table.dim(), table.width());
    table.values_mut().par_chunks_mut(width).for_each(|row| change(&mut row[..dim]));
}

fn normalise_row(row: &mut [f32]) {
    scale(row, row.iter().sum::<f32>().recip());
    row.iter_mut().for_each(|value| *value = value.max(LEAST_PROBABILITY));
}

/// Makes each column add up to 1, and returns what they added up to.
fn normalise_columns(table: &mut Matrix) -> Vec<f64> {
    let mut totals = vec![0.0; table.dim()];
    let sum_of = |rows: &[f32]| {
        let mut sums = vec![0.0; table.dim()];
        for row in rows.chunks(table.width()) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums
    };
    for sums in table.values().par_chunks(4096 * table.width()).map(sum_of).collect::<Vec<_>>() {
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    }
    let factors: Vec<f32> = totals.iter().map(|total| total.recip() as f32).collect();
    for_each_row(table, |row| {
        row.iter_mut().zip(&factors).for_each(|(value, factor)| *value = (*value * factor).max(LEAST_PROBABILITY));
    });
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean of −ln P(w|d), from the definition.
    fn loss(model: &Plsa) -> f64 {
        let (mut loss, mut total) = (0.0, 0.0);
        let mut row = vec![0.0; model.terms.width()];
        for (document, cells) in model.chunks.iter().flat_map(|chunk| chunk.by_document.iter()).enumerate() {
            model.documents.read(document * row.len(), &mut row).unwrap();
            for &(term, count) in cells {
                let topics = row.iter().zip(model.terms.row(term as usize));
                loss -= f64::from(count) * topics.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>().ln();
                total += f64::from(count);
            }
        }
        loss / total
    }

    #[test]
    fn the_likelihood_never_falls() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut document =
                |first: u32| [first % 25, rng.u32(..25), rng.u32(..5)].map(|term| (term, rng.u8(1..9).into()));
            let chunks = [0..25, 25..60].map(|documents| Chunk::new(&documents.map(&mut document).collect()));
            let mut model = Plsa::new(chunks.into(), 25, 2 + seed as usize, seed).unwrap();
            let first = model.epoch(true).unwrap();
            for _ in 0..60 {
                let (before, between, after) = (loss(&model), model.epoch(false).unwrap(), loss(&model));
                assert!(between <= before + 1e-6 && after <= between + 1e-6, "{before} {between} {after}");
            }
            assert!(loss(&model) < 0.9 * first);
        }
    }

    #[test]
    fn two_topics_that_share_no_term_are_recovered() {
        let documents = [[(0, 3.0), (1, 1.0)], [(2, 2.0), (3, 2.0)]];
        let mut model = Plsa::new(vec![Chunk::new(&documents.into_iter().collect())], 4, 2, 1).unwrap();
        let loss = (0..50).map(|epoch| model.epoch(epoch == 0).unwrap()).last().unwrap();
        let entropy = -(3.0 * 0.75_f64.ln() + 0.25_f64.ln() + 4.0 * 0.5_f64.ln()) / 8.0;
        assert!((loss - entropy).abs() < 1e-5, "{loss} is not {entropy}");
        let topics = model.topics_of_terms();
        let overlap = |a, b| dot(topics.row(a), topics.row(b));
        assert!(overlap(0, 1) > 0.999 && overlap(2, 3) > 0.999 && overlap(0, 2) < 0.001);
    }
}
