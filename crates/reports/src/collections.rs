//! Cross-validated accuracy of a linear SVM on query vectors: table 3 of the Query2Vec paper.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use session2vec_data::{Error, Kind, Result, Variant};
use session2vec_kernels::normalise;
use session2vec_logs::{Audit, ReadOptions, read_labels};
use session2vec_search::Space;
use session2vec_train::svm::{self, Example};

use crate::frequency::{Frequencies, buckets};

const FOLDS: usize = 5;
/// Each label is an SVM in each fold. More than this are not collections.
const MOST_LABELS: usize = 1000;

/// Queries with their collections.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// In order, each with the label of each of its rows.
    queries: Vec<(String, Vec<u32>)>,
    labels: usize,
    /// What was read and dropped.
    pub audit: Audit,
}

/// How often the first collection is the right one.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Accuracy {
    /// Over five folds.
    pub accuracy: f64,
    /// That of always naming the commonest label.
    pub chance: f64,
    /// How many rows there are.
    pub cases: usize,
}

/// The accuracy on all queries, and on two parts that are each cross-validated alone.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CollectionScores {
    /// On all of them.
    #[serde(flatten)]
    pub all: Accuracy,
    /// On the most clicked fifth. `None` if no query is known to be clicked more than another.
    pub most_clicked: Option<Accuracy>,
    /// On the other four fifths.
    pub rest: Option<Accuracy>,
    /// How many distinct queries had no vector. They count as a vector of zeros.
    pub without_vector: usize,
}

impl Labelled {
    /// Reads a table of `query,label`.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut queries = BTreeMap::<String, Vec<u32>>::new();
        let mut labels = HashMap::new();
        let audit = read_labels(path, options, |row| -> Result<()> {
            let next = labels.len() as u32;
            let label = *labels.entry(session2vec_text::normalise(row.label)).or_insert(next);
            queries.entry(row.query.into()).or_default().push(label);
            Ok(())
        })?;
        if queries.len() < FOLDS || !(2..=MOST_LABELS).contains(&labels.len()) {
            let needs =
                format!("five folds need at least {FOLDS} queries, and from 2 to the limit of {MOST_LABELS} labels");
            return Err(Error::Insufficient(format!(
                "{}: {needs}; it has {} and {}",
                path.display(),
                queries.len(),
                labels.len()
            )));
        }
        Ok(Labelled { queries: queries.into_iter().collect(), labels: labels.len(), audit })
    }

    /// Cross-validates on a model's vectors. Without a log, the model's counts of searches stand in for clicks.
    pub fn score(
        &self,
        space: &Space,
        variant: Option<Variant>,
        log: Option<&Frequencies>,
    ) -> Result<CollectionScores> {
        let dim = space.info().dim;
        let embed = |(query, _): &(String, _)| space.embed(query, Kind::Query, variant);
        let found = self.queries.par_iter().map(embed).collect::<Result<Vec<_>>>()?;
        let without_vector = found.iter().filter(|vector| vector.is_none()).count();
        let mut vectors: Vec<Vec<f32>> = found.into_iter().map(|vector| vector.unwrap_or(vec![0.0; dim])).collect();
        vectors.iter_mut().for_each(|vector| _ = normalise(vector));

        let clicks = |(query, _): &(String, _)| match log {
            Some(log) => Ok(log.clicks_of(query) as f64),
            None => Ok(space.item(query, Kind::Query)?.map_or(0.0, |item| item.count.into())),
        };
        let clicks = self.queries.iter().map(clicks).collect::<Result<Vec<f64>>>()?;
        let can_split = clicks.len() >= FOLDS * FOLDS && clicks.iter().any(|&count| count != clicks[0]);
        let fifths = buckets(clicks);
        let part = |is_inside: fn(usize) -> bool| {
            let inside: Vec<usize> = (0..fifths.len()).filter(|&at| is_inside(fifths[at])).collect();
            self.cross_validate(&inside, &vectors, dim)
        };
        Ok(CollectionScores {
            all: part(|_| true),
            most_clicked: can_split.then(|| part(|fifth| fifth == 0)),
            rest: can_split.then(|| part(|fifth| fifth > 0)),
            without_vector,
        })
    }

    /// The queries take turns in the folds, so all rows of one query are in one fold.
    fn cross_validate(&self, queries: &[usize], vectors: &[Vec<f32>], dim: usize) -> Accuracy {
        let rows = queries.iter().enumerate().flat_map(|(place, &at)| {
            self.queries[at]
                .1
                .iter()
                .map(move |&class| (place % FOLDS, Example { vector: &vectors[at], class, weight: 1.0 }))
        });
        let right_in = |fold: usize| {
            let others: Vec<_> = rows.clone().filter(|row| row.0 != fold).map(|row| row.1).collect();
            let planes = svm::fit(&others, self.labels as u32, dim);
            let best =
                |vector| svm::margins(&planes, vector).zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1);
            rows.clone().filter(|(own, example)| *own == fold && best(example.vector) == Some(example.class)).count()
        };
        let mut sizes = vec![0_usize; self.labels];
        rows.clone().for_each(|(_, example)| sizes[example.class as usize] += 1);
        let cases = sizes.iter().sum::<usize>();
        let right = (0..FOLDS).map(right_in).sum::<usize>();
        let share = |count: usize| count as f64 / cases as f64;
        Accuracy { accuracy: share(right), chance: share(sizes.into_iter().max().unwrap_or(0)), cases }
    }
}
