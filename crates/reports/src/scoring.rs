//! Scores the rankings of judged lists.

use std::collections::HashMap;
use std::fmt::Write;

use session2vec_data::Result;

use crate::judged::JudgedSet;
use crate::rankers::{NO_VECTOR, Results, Scorer};
use crate::trec::run_id;
use session2vec_metrics::TTest;
use session2vec_metrics::{DEPTHS, Ndcg, ndcg};

/// A ranking of every list of a judged file.
#[derive(Clone, Debug)]
pub struct Run {
    /// For each list, its results, best first.
    rankings: Vec<Results>,
    pub(crate) ndcgs: Vec<[f64; 3]>,
    without_vector: usize,
}

impl Run {
    /// Ranks the lists. Ties among a list's candidates go to the greater id, as in trec_eval.
    pub fn of(set: &JudgedSet, scorer: Scorer<'_>) -> Result<Self> {
        let mut run = Run { rankings: scorer.results(set)?, ndcgs: Vec::new(), without_vector: 0 };
        for (list, ranking) in set.lists.iter().zip(&mut run.rankings) {
            // Results from among all items are already in the order that a user would see.
            if !list.is_positives_only {
                // Adding zero turns -0 into 0, so that the two tie.
                ranking.iter_mut().for_each(|(_, score)| *score += 0.0);
                ranking.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| run_id(&b.0).cmp(&run_id(&a.0))));
                run.without_vector += list.candidates.len() - ranking.iter().filter(|it| it.1 != NO_VECTOR).count();
            }
            let gains: HashMap<&str, f64> = list.candidates.iter().map(|it| (it.key.as_str(), it.gain)).collect();
            let ranked = ranking.iter().map(|(key, _)| gains.get(key.as_str()).copied().unwrap_or(0.0));
            run.ndcgs.push(DEPTHS.map(|depth| ndcg(ranked.clone(), gains.values().copied(), depth)));
        }
        Ok(run)
    }

    /// The mean over all lists.
    pub fn ndcg(&self) -> Ndcg {
        Ndcg::mean(self.ndcgs.iter())
    }

    /// How many candidates had no vector, or a subject with none.
    pub fn without_vector(&self) -> usize {
        self.without_vector
    }

    /// A paired t-test against another run of the same lists, at each of [`DEPTHS`].
    pub fn against(&self, other: &Run) -> [TTest; 3] {
        std::array::from_fn(|at| TTest::of(self.ndcgs.iter().zip(&other.ndcgs).map(|(own, other)| own[at] - other[at])))
    }

    /// The run in TREC's format, for the set that it was made from.
    pub fn trec(&self, set: &JudgedSet) -> String {
        let mut lines = String::new();
        for (list, ranking) in set.lists.iter().zip(&self.rankings) {
            for (rank, (key, score)) in (1..).zip(ranking) {
                _ = writeln!(lines, "{} Q0 {} {rank} {score} session2vec", list.id, run_id(key));
            }
        }
        lines
    }
}
