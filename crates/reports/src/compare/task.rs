//! Click ranking or next-query prediction on held-out searches.

use serde::Serialize;
use session2vec_data::{Kind, Result};
use session2vec_pipeline::{Case, Study};
use session2vec_search::{Question, Space};

use session2vec_metrics::Estimate;
use session2vec_metrics::ndcg;

pub(super) const DEPTH: usize = 10;

/// The groups of queries that are scored. Head queries are the most frequent ones that make up half of the
/// training searches, tail queries are its others, and unseen ones are not in it.
pub const SEGMENTS: [&str; 4] = ["all", "head", "tail", "unseen"];

/// The name of the row that scores the site's own results.
const PRESENT_ORDER: &str = "the site's present order";

/// How one ranker did on one task.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// What it is called.
    pub name: String,
    /// Whether it uses no vectors.
    pub is_baseline: bool,
    /// NDCG@10 on each of [`SEGMENTS`] that has any queries.
    pub scores: [Option<Estimate>; 4],
    /// For each case, its NDCG and the place of its most chosen answer, from 1.
    #[serde(skip)]
    pub(crate) outcomes: Vec<(f64, Option<usize>)>,
}

impl Row {
    /// Whether it is the site's own order. That is scored only on the queries for which the log shows it.
    pub fn is_present_order(&self) -> bool {
        self.name == PRESENT_ORDER
    }
}

/// One task, and every ranker's result.
#[derive(Clone, Debug, Serialize)]
pub struct Task {
    /// What is ranked.
    pub kind: Kind,
    /// Models first, the default one leading, then the baselines, and last the site's present order if it is known.
    pub rows: Vec<Row>,
    /// How many more held-out queries led only to items that no ranker could have known.
    pub unanswerable: usize,
    #[serde(skip)]
    pub(crate) cases: Vec<Case>,
    #[serde(skip)]
    head_from: u64,
}

impl Task {
    pub(crate) fn new(study: &Study, kind: Kind) -> Option<Self> {
        let (cases, unanswerable) = study.cases(kind);
        (!cases.is_empty()).then(|| Task {
            kind,
            rows: Vec::new(),
            unanswerable,
            cases,
            head_from: study.head_searches(),
        })
    }

    /// What people call it.
    pub fn name(&self) -> &'static str {
        if self.kind == Kind::Doc { "Click ranking" } else { "Next query" }
    }

    pub(crate) fn add_model(&mut self, name: &str, space: &Space, question: &Question) -> Result<()> {
        let texts: Vec<&str> = self.cases.iter().map(|case| case.query.as_str()).collect();
        let answers = space.answer(&texts, &Question { to: self.kind, k: DEPTH, ..question.clone() })?;
        let rankings = answers.iter().map(|hits| hits.iter().map(|hit| hit.key.as_str()).collect());
        self.add(name, false, rankings.collect());
        Ok(())
    }

    /// Adds a row for the site's own results, if the log shows any.
    pub(super) fn add_present_order(&mut self) {
        let orders = self.cases.iter().map(|case| case.present_order.iter().flatten().map(String::as_str).collect());
        let outcomes = self.cases.iter().zip(orders).map(|(case, keys)| self.outcome(case, keys)).collect();
        let mut row = Row { name: PRESENT_ORDER.into(), is_baseline: true, scores: [None; 4], outcomes };
        row.scores = self.estimates(true, 1.0, |at| row.outcomes[at].0);
        self.rows.extend(row.scores[0].is_some().then_some(row));
    }

    /// The default model less `other`, on each of [`SEGMENTS`].
    pub(crate) fn lead_over(&self, other: &Row) -> [Option<Estimate>; 4] {
        self.estimates(other.is_present_order(), 2.0, |at| self.rows[0].outcomes[at].0 - other.outcomes[at].0)
    }

    /// The row with the best score over all queries, among those that `is_wanted`. It is never the site's order.
    pub(crate) fn best(&self, is_wanted: impl Fn(&Row) -> bool) -> Option<&Row> {
        self.best_in(0, is_wanted)
    }

    /// The same for one of [`SEGMENTS`].
    pub(crate) fn best_in(&self, segment: usize, is_wanted: impl Fn(&Row) -> bool) -> Option<&Row> {
        let mean = |row: &Row| row.scores[segment].map_or(0.0, |score| score.mean);
        self.rows
            .iter()
            .filter(|row| is_wanted(row) && !row.is_present_order())
            .max_by(|a, b| mean(a).total_cmp(&mean(b)))
    }

    pub(super) fn add(&mut self, name: &str, is_baseline: bool, rankings: Vec<Vec<&str>>) {
        let outcomes: Vec<_> = self.cases.iter().zip(rankings).map(|(case, keys)| self.outcome(case, keys)).collect();
        let scores = self.estimates(false, 1.0, |at| outcomes[at].0);
        self.rows.push(Row { name: name.into(), is_baseline, scores, outcomes });
    }

    /// A ranking's NDCG, and the place in it of the most chosen answer.
    pub(super) fn outcome(&self, case: &Case, ranking: Vec<&str>) -> (f64, Option<usize>) {
        let mut top = Vec::new();
        for key in ranking.into_iter().filter(|&key| self.kind == Kind::Doc || key != case.query) {
            if top.len() < DEPTH && (key.is_empty() || !top.contains(&key)) {
                top.push(key);
            }
        }
        let gain =
            |key: &&str| case.answers.iter().position(|answer| answer.key == *key).map_or(0.0, |at| case.gains[at]);
        let score = ndcg(top.iter().map(gain), case.gains.iter().copied(), DEPTH);
        (score, top.iter().position(|&key| key == case.answers[0].key).map(|place| place + 1))
    }

    /// Each query counts for as many searches as it had. `span` is how far apart values can be.
    fn estimates(&self, needs_present_order: bool, span: f64, value: impl Fn(usize) -> f64) -> [Option<Estimate>; 4] {
        let segment = |case: &Case| match case.training_searches {
            0 => 3,
            searches if searches >= self.head_from => 1,
            _ => 2,
        };
        std::array::from_fn(|wanted| {
            let inside = self.cases.iter().enumerate().filter(|(_, case)| wanted == 0 || segment(case) == wanted);
            let inside = inside.filter(|(_, case)| !needs_present_order || case.present_order.is_some());
            let mut estimate = Estimate::of(inside.map(|(at, case)| (value(at), case.searches as f64)))?;
            // A wider margin says nothing.
            estimate.margin.take_if(|margin| *margin >= span);
            Some(estimate)
        })
    }
}
