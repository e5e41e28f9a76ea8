//! Scores by how often the log has a list's subject and candidates: tables 2 to 4 of the session2vec paper.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;
use session2vec_data::{Kind, Result};
use session2vec_logs::{Audit, ReadOptions, read_sessions};
use session2vec_text::normalise;

use crate::judged::{JudgedSet, List};
use crate::scoring::Run;
use session2vec_metrics::Ndcg;

const BUCKETS: usize = 5;

/// How often a log has each query, document and site.
#[derive(Debug, Default)]
pub struct Frequencies {
    counts: HashMap<Kind, HashMap<String, u64>>,
    query_clicks: HashMap<String, u64>,
    /// What was read and dropped.
    pub audit: Audit,
}

/// A run's scores, split by frequency.
#[derive(Clone, Debug, Serialize)]
pub struct Breakdown {
    /// The lists whose subject is in the log, and their candidates too, unless those are documents.
    pub observed: Ndcg,
    /// The other lists.
    pub unobserved: Ndcg,
    /// The observed lists, in fifths by their subject's frequency (rows) and by the mean log frequency of their
    /// candidates (columns), each from the most frequent.
    pub grid: [[Ndcg; BUCKETS]; BUCKETS],
}

fn add(counts: &mut HashMap<String, u64>, key: &str, count: u32) {
    match counts.get_mut(key) {
        Some(total) => *total += u64::from(count),
        None => _ = counts.insert(key.into(), count.into()),
    }
}

impl Frequencies {
    /// Counts the searches and clicks of a log.
    pub fn read(logs: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let [mut queries, mut docs, mut sites, mut query_clicks] = <[HashMap<String, u64>; 4]>::default();
        let audit = read_sessions(logs, options, |session| -> Result<()> {
            for search in session.searches {
                add(&mut queries, search.query, search.count);
                for click in search.clicks {
                    add(&mut query_clicks, search.query, click.count);
                    add(&mut docs, click.doc, click.count);
                    click.site.inspect(|site| add(&mut sites, &normalise(site), click.count));
                }
            }
            Ok(())
        })?;
        Ok(Frequencies {
            counts: [(Kind::Query, queries), (Kind::Doc, docs), (Kind::Site, sites)].into(),
            query_clicks,
            audit,
        })
    }

    pub(crate) fn clicks_of(&self, query: &str) -> u64 {
        self.query_clicks.get(query).copied().unwrap_or(0)
    }

    fn count(&self, kind: Kind, key: &str) -> f64 {
        let key = if kind == Kind::Site { &normalise(key) } else { key };
        self.counts.get(&kind).and_then(|counts| counts.get(key)).map_or(0.0, |&count| count as f64)
    }

    /// Splits the scores of a run of `set`.
    pub fn breakdown(&self, set: &JudgedSet, run: &Run) -> Breakdown {
        let (from, to) = set.kinds();
        let counts =
            |list: &List| list.candidates.iter().map(|candidate| self.count(to, &candidate.key)).collect::<Vec<_>>();
        let is_observed = |(list, _): &(&List, _)| {
            self.count(from, &list.subject) > 0.0 && (to == Kind::Doc || !counts(list).contains(&0.0))
        };
        let (observed, unobserved): (Vec<_>, Vec<_>) = set.lists.iter().zip(&run.ndcgs).partition(is_observed);
        let mean_log =
            |list: &List| counts(list).into_iter().map(f64::ln_1p).sum::<f64>() / list.candidates.len() as f64;
        let rows = buckets(observed.iter().map(|(list, _)| self.count(from, &list.subject)).collect());
        let columns = buckets(observed.iter().map(|(list, _)| mean_log(list)).collect());
        let cell = |row: usize, column: usize| {
            let inside = (0..observed.len()).filter(|&at| (rows[at], columns[at]) == (row, column));
            Ndcg::mean(inside.map(|at| observed[at].1))
        };
        Breakdown {
            observed: Ndcg::mean(observed.iter().map(|list| list.1)),
            unobserved: Ndcg::mean(unobserved.iter().map(|list| list.1)),
            grid: std::array::from_fn(|row| std::array::from_fn(|column| cell(row, column))),
        }
    }
}

/// Which fifth each value is in, from the highest.
pub(crate) fn buckets(values: Vec<f64>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let mut buckets = vec![0; values.len()];
    order.into_iter().enumerate().for_each(|(place, at)| buckets[at] = place * BUCKETS / values.len());
    buckets
}
