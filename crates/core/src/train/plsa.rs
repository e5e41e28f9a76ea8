//! PLSA (Hofmann, 1999), the session2vec paper's topic baseline: P(w|d) = Σ P(w|z) P(z|d), where a document d is a
//! session's queries and clicked titles. A term's vector is P(z|w).
//!
//! Each epoch takes one EM step on P(z|d) and then one on P(w|z). Neither can lower the likelihood, and in each a row
//! has one writer, so the threads need no locks and their number does not change the result.

use rayon::prelude::*;
use session2vec_kernels::{Matrix, add_scaled, dot, scale};

use super::embedding::{Embedding, randomise};
use super::plan::{Defaults, Plan};
use super::save::Learnt;
use super::vocabulary::Vocabulary;
use super::zeros;
use crate::corpus::{Corpus, Terms};
use crate::store::Ragged;
use crate::{Error, Event, Info, Observer, Result, Settings};

/// EM has no rate, and needs its epochs whatever the log's size.
const DEFAULTS: Defaults = Defaults { dim: 100, rate: 0.0, subsample: 0.0, visits: 0, budget: 0 };
const EPOCHS: u32 = 30;
/// Products of smaller probabilities would be subnormal numbers, which are slow.
const LEAST_PROBABILITY: f32 = 1e-15;

/// For each row of a sparse table of counts, its columns and their counts.
type Counts = Ragged<(u32, f32)>;

pub(crate) fn train<'a>(
    corpus: &Corpus,
    terms: &'a Terms,
    settings: &Settings,
    observer: Observer<'_>,
) -> Result<Learnt<'a>> {
    if corpus.sessions.len() == 0 {
        return Err(Error::Insufficient("plsa learns from sessions, and there is no log".into()));
    }
    let plan = Plan::new(settings, DEFAULTS, &terms.log_counts);
    let epochs = settings.epochs.unwrap_or(EPOCHS);
    observer(Event::Stage { name: "Training PLSA", steps: Some(epochs.into()) });
    let vocabulary = Vocabulary::new(&terms.log_counts, terms.keys.sorted(|_| true), plan.min_count, 0.0);
    let mut model = Plsa::new(documents(corpus, terms, &vocabulary)?, vocabulary.len(), plan.dim, settings.seed)?;
    let mut losses = Vec::new();
    for number in 1..=epochs {
        let loss = model.epoch();
        losses.push(loss);
        observer(Event::Advanced(1));
        observer(Event::Epoch { number, of: epochs, loss });
    }
    let terms = Some((terms, Embedding { vocabulary, table: model.topics_of_terms() }));
    Ok(Learnt { info: Info { epochs, ..plan.info(losses) }, elements: None, terms })
}

fn documents(corpus: &Corpus, terms: &Terms, vocabulary: &Vocabulary) -> Result<Counts> {
    let (mut documents, mut cells) = (Counts::default(), Vec::new());
    corpus.sessions.for_each(|session| {
        let queries = session.searches.iter().map(|search| (&terms.of_query[search.query], search.count));
        let titles = session.clicks.iter().map(|click| (&terms.of_doc[click.doc], click.count));
        cells.clear();
        for (text, count) in queries.chain(titles) {
            cells.extend(text.iter().filter_map(|&term| Some((vocabulary.row(term)?, count.max(1) as f32))));
        }
        cells.sort_by_key(|&(row, _)| row);
        for same in cells.chunk_by(|a, b| a.0 == b.0) {
            documents.add((same[0].0, same.iter().map(|&(_, count)| count).sum()));
        }
        if !cells.is_empty() {
            documents.close();
        }
    })?;
    Ok(documents)
}

struct Plsa {
    by_document: Counts,
    by_term: Counts,
    /// P(z|d): each row adds up to 1.
    documents: Matrix,
    /// P(w|z): each column adds up to 1.
    terms: Matrix,
    /// How many occurrences each topic explains.
    topic_sizes: Vec<f64>,
}

impl Plsa {
    fn new(by_document: Counts, terms: usize, topics: usize, seed: u64) -> Result<Self> {
        let cells = (0..).zip(by_document.iter());
        let cells =
            cells.flat_map(|(document, cells)| cells.iter().map(move |&(term, count)| (term, (document, count))));
        let by_term = Ragged::grouped(terms, cells);
        let (mut documents, mut terms) = (zeros(by_document.len(), topics)?, zeros(terms, topics)?);
        for_each_row(&mut documents, |row| row.fill(1.0 / topics as f32));
        randomise(&mut terms, 1.0, seed);
        for_each_row(&mut terms, |row| row.iter_mut().for_each(|value| *value += 1.01));
        let topic_sizes = normalise_columns(&mut terms);
        Ok(Plsa { by_document, by_term, documents, terms, topic_sizes })
    }

    /// Improves both tables, and returns the mean of −ln P(w|d) between the two steps.
    fn epoch(&mut self) -> f64 {
        expect(&mut self.documents, &self.terms, &self.by_document);
        for_each_row(&mut self.documents, normalise_row);
        let log_likelihood = expect(&mut self.terms, &self.documents, &self.by_term);
        self.topic_sizes = normalise_columns(&mut self.terms);
        -log_likelihood / self.topic_sizes.iter().sum::<f64>().max(1.0)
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

/// Replaces each of `rows` with its expected count in each topic, and returns the log-likelihood before the change.
///
/// With P(z|d,w) = P(z|d) P(w|z) / P(w|d), the row's own factor comes out of the sum, so no posterior is stored.
fn expect(rows: &mut Matrix, others: &Matrix, counts: &Counts) -> f64 {
    let width = rows.width();
    let expect_row = |sum: &mut Vec<f32>, (number, row): (usize, &mut [f32])| {
        let mut log_likelihood = 0.0;
        sum.fill(0.0);
        for &(other, count) in &counts[number as u32] {
            let other = others.row(other as usize);
            let probability = dot(row, other);
            add_scaled(sum, other, count / probability);
            log_likelihood += f64::from(count * probability.ln());
        }
        row.iter_mut().zip(sum).for_each(|(value, sum)| *value *= *sum);
        log_likelihood
    };
    // Terms come most frequent first, so small tasks are needed to keep every thread busy.
    let rows = rows.values_mut().par_chunks_mut(width).enumerate().with_max_len(64);
    rows.map_init(|| vec![0.0; width], expect_row).collect::<Vec<f64>>().iter().sum()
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
    for row in table.values().chunks(table.width()) {
        totals.iter_mut().zip(row).for_each(|(total, &value)| *total += f64::from(value));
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
        for (document, cells) in model.by_document.iter().enumerate() {
            for &(term, count) in cells {
                let topics = model.documents.row(document).iter().zip(model.terms.row(term as usize));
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
            let mut model = Plsa::new((0..60).map(&mut document).collect(), 25, 2 + seed as usize, seed).unwrap();
            let first = loss(&model);
            for _ in 0..60 {
                let (before, between, after) = (loss(&model), model.epoch(), loss(&model));
                assert!(between <= before + 1e-6 && after <= between + 1e-6, "{before} {between} {after}");
            }
            assert!(loss(&model) < 0.9 * first);
        }
    }

    #[test]
    fn two_topics_that_share_no_term_are_recovered() {
        let documents = [[(0, 3.0), (1, 1.0)], [(2, 2.0), (3, 2.0)]];
        let mut model = Plsa::new(documents.into_iter().collect(), 4, 2, 1).unwrap();
        let loss = (0..50).map(|_| model.epoch()).last().unwrap();
        let entropy = -(3.0 * 0.75_f64.ln() + 0.25_f64.ln() + 4.0 * 0.5_f64.ln()) / 8.0;
        assert!((loss - entropy).abs() < 1e-5, "{loss} is not {entropy}");
        let topics = model.topics_of_terms();
        let overlap = |a, b| dot(topics.row(a), topics.row(b));
        assert!(overlap(0, 1) > 0.999 && overlap(2, 3) > 0.999 && overlap(0, 2) < 0.001);
    }
}
