//! PLSA's two tables, and a round of EM on them. The documents' is on disk, with one chunk of it in memory.

use rayon::prelude::*;
use session2vec_data::Result;
use session2vec_kernels::{Matrix, SharedMatrix, add_scaled, add_to_rows, dot, padded, scale};
use session2vec_store::{FloatFile, Ragged};
use session2vec_train::{State, randomise, zeros};

/// Products of smaller probabilities would be subnormal numbers, which are slow.
const LEAST_PROBABILITY: f32 = 1e-15;
/// The rows that one thread takes at a time.
const PIECE: usize = 64;

/// For each row of a sparse table of counts, its columns and their counts.
pub(super) type Counts = Ragged<(u32, f32)>;

/// The counts of some documents.
pub(super) struct Chunk {
    by_document: Counts,
    /// The terms that they have, and for each its documents.
    terms: Vec<u32>,
    by_term: Counts,
}

impl Chunk {
    pub fn new(by_document: &Counts) -> Self {
        let mut terms: Vec<u32> = by_document.lists().values.iter().map(|&(term, _)| term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms.shrink_to_fit();
        let by_term = by_document.transposed(|term| terms.partition_point(|&other| other < term) as u32);
        Chunk { by_document: by_document.clone(), terms, by_term }
    }
}

pub(super) struct PlsaTables {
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

impl PlsaTables {
    pub fn new(chunks: Vec<Chunk>, terms: usize, topics: usize, seed: u64) -> Result<Self> {
        let sizes = chunks.iter().map(|chunk| chunk.by_document.len());
        let documents = FloatFile::zeros(sizes.clone().sum::<usize>() * padded(topics))?;
        let resident = zeros(sizes.max().unwrap_or(0), topics)?;
        let pulls = zeros(terms, topics)?;
        let mut terms = zeros(terms, topics)?;
        randomise(&mut terms, 1.0, seed);
        for_each_row(&mut terms, |row| row.iter_mut().for_each(|value| *value += 1.01));
        let topic_sizes = normalise_columns(&mut terms);
        Ok(PlsaTables { chunks, documents, resident, terms, pulls, topic_sizes })
    }

    pub fn state(&mut self) -> State<'_> {
        State { tables: vec![self.terms.values_mut()], on_disk: Some(&self.documents) }
    }

    /// Improves both tables, and returns the mean of −ln P(w|d) between the two steps.
    pub fn epoch(&mut self, is_first: bool) -> Result<f64> {
        let PlsaTables { chunks, documents, resident, terms, pulls, .. } = self;
        let dim = terms.dim();
        let width = terms.width();
        let shared = SharedMatrix::new(pulls);
        let mut first = 0;
        let mut log_likelihood = 0.0;
        for chunk in chunks {
            let rows = &mut resident.values_mut()[..chunk.by_document.len() * width];
            rows.par_chunks_mut(PIECE * width).enumerate().try_for_each(|(piece, rows)| {
                let start = (first + piece * PIECE) * width;
                let mut sum = vec![0.0; width];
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
    pub fn topics_of_terms(mut self) -> Matrix {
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
    let dim = table.dim();
    let width = table.width();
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
    fn loss(model: &PlsaTables) -> f64 {
        let mut loss = 0.0;
        let mut total = 0.0;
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
            let mut model = PlsaTables::new(chunks.into(), 25, 2 + seed as usize, seed).unwrap();
            let first = model.epoch(true).unwrap();
            for _ in 0..60 {
                let before = loss(&model);
                let between = model.epoch(false).unwrap();
                let after = loss(&model);
                assert!(between <= before + 1e-6 && after <= between + 1e-6, "{before} {between} {after}");
            }
            assert!(loss(&model) < 0.9 * first);
        }
    }

    #[test]
    fn two_topics_that_share_no_term_are_recovered() {
        let documents = [[(0, 3.0), (1, 1.0)], [(2, 2.0), (3, 2.0)]];
        let mut model = PlsaTables::new(vec![Chunk::new(&documents.into_iter().collect())], 4, 2, 1).unwrap();
        let loss = (0..50).map(|epoch| model.epoch(epoch == 0).unwrap()).last().unwrap();
        let entropy = -(3.0 * 0.75_f64.ln() + 0.25_f64.ln() + 4.0 * 0.5_f64.ln()) / 8.0;
        assert!((loss - entropy).abs() < 1e-5, "{loss} is not {entropy}");
        let topics = model.topics_of_terms();
        let overlap = |a, b| dot(topics.row(a), topics.row(b));
        assert!(overlap(0, 1) > 0.999 && overlap(2, 3) > 0.999 && overlap(0, 2) < 0.001);
    }
}
