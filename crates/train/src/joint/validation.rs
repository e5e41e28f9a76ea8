//! Fits a ranker to the trial's cases, and chooses by cross-validation whether it has trees.

use std::array::from_fn;

use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_format::{HeldBack, Split};
use session2vec_metrics::{Baselines, Boostable};
use session2vec_search::Space;
use session2vec_search::joint::{Candidates, Feature, FittedRanker, LinearRanker, Retriever, Tree};

use super::cases::{Case, DEPTH, is_clear_gain, mean};
use super::fit_confidence::fit_confidence;
use super::fit_ranker::{after_turn, fit_ranker, has_taste_turned};
use super::fit_trees::fit_trees;

/// With fewer cases, differences between rankers are mostly chance.
pub(super) const FEWEST_CASES: usize = 100;
const FOLDS: usize = 3;
/// Where a log says what was shown, the linear ranker has click rates that are free of position bias. Held-back clicks
/// are not, so trees gain a little by learning that bias again, and must gain more than this.
const MARGIN_WITH_IMPRESSIONS: f64 = 0.005;

/// Held-back searches, and what trial models made of them.
#[derive(Default)]
pub(super) struct Tested {
    pub cases: Vec<Case>,
    candidates: Vec<Candidates>,
    /// Each one's NDCG by the vectors alone, and by the four baselines.
    scores: Vec<[f64; 5]>,
}

impl Tested {
    /// `vector_scores` are the cases' NDCGs by the vectors of `space` alone.
    pub fn of(space: &Space, kind: Kind, cases: Vec<Case>, vector_scores: &[f64]) -> Result<Self> {
        let retriever = Retriever::open(space, kind)?;
        let candidates = retriever.candidates(&Vec::from_iter(cases.iter().map(|case| case.query.clone())));
        let boostable: Vec<_> =
            cases.iter().zip(&candidates).map(|(case, found)| boostable(&retriever, case, found)).collect();
        let ndcg = |at: usize, ranking: &[u32]| cases[at].ndcg(kind, ranking.iter().copied());
        let weighted = |at: usize, ranking: &[u32]| f64::from(cases[at].searches) * ndcg(at, ranking);
        let baselines = Baselines::of(&boostable, &retriever.most_popular(DEPTH + 1), DEPTH, weighted);
        let scores = |(at, it): (usize, &Baselines)| {
            [
                vector_scores[at],
                ndcg(at, &it.bm25),
                ndcg(at, &it.clicks),
                ndcg(at, &it.bm25_with_clicks),
                ndcg(at, &it.bm25_with_boosts),
            ]
        };
        Ok(Tested { scores: baselines.iter().enumerate().map(scores).collect(), cases, candidates })
    }

    pub fn add(&mut self, other: Tested) {
        self.cases.extend(other.cases);
        self.candidates.extend(other.candidates);
        self.scores.extend(other.scores);
    }

    /// Fits the ranker, and scores it beside the baselines.
    pub fn fit(&self, kind: Kind, split: Split) -> (FittedRanker, HeldBack) {
        let Validated { ranker, score, linear_score } = validated(&self.cases, &self.candidates, kind, split);
        let [vectors, bm25, clicks, bm25_with_clicks, boosts] =
            from_fn(|of| mean(&self.cases, |at, _| self.scores[at][of]));
        let scores = HeldBack {
            split,
            cases: self.cases.len(),
            too_few: self.cases.len() < FEWEST_CASES,
            model: score,
            linear: Some(linear_score),
            trees: ranker.trees.len(),
            vectors,
            bm25,
            clicks,
            bm25_with_clicks,
            bm25_with_boosts: Some(boosts),
        };
        (ranker, scores)
    }
}

/// The candidates that a search engine would find too, by their words or the query's own clicks.
fn boostable(retriever: &Retriever<'_>, case: &Case, candidates: &Candidates) -> Vec<Boostable> {
    let links = retriever.links(&case.query);
    let results = candidates.items.iter().zip(&candidates.features).map(|(&item, features)| Boostable {
        item,
        title: features[Feature::Bm25],
        past_queries: 0.0,
        popularity: features[Feature::Popularity],
        clicks: links.iter().find(|link| link.item == item).map_or(0.0, |link| link.strength.total.ln_1p()),
    });
    results.filter(|result| result.title > 0.0 || result.clicks > 0.0).collect()
}

/// A ranker, with its NDCG and that of its linear part alone.
struct Validated {
    ranker: FittedRanker,
    score: f64,
    linear_score: f64,
}

/// `candidates` has those of each of `cases`.
fn validated(cases: &[Case], candidates: &[Candidates], kind: Kind, split: Split) -> Validated {
    let examples: Vec<_> =
        cases.iter().zip(candidates).map(|(case, candidates)| case.example(candidates, split)).collect();
    let fit = |left_out: Option<usize>, start: LinearRanker| {
        let used = examples.iter().enumerate().filter(|&(at, _)| Some(at % FOLDS) != left_out);
        fit_ranker(&used.filter_map(|(_, example)| example.as_ref()).collect::<Vec<_>>(), start, kind)
    };
    let fitted = (cases.len() >= FEWEST_CASES).then(|| fit(None, LinearRanker::prior()));
    let turned = fitted.filter(|&fitted| has_taste_turned(fitted, kind));
    let fitted = fitted.filter(|_| turned.is_none());
    let linear = fitted.or(turned.map(after_turn)).unwrap_or_else(LinearRanker::prior);
    // Each case is scored by a ranker that was fitted without it.
    let starts: [LinearRanker; FOLDS] = from_fn(|fold| fitted.map_or(linear, |fitted| fit(Some(fold), fitted)));
    let in_folds: Vec<_> =
        (0..FOLDS).cycle().zip(&examples).filter_map(|(fold, it)| Some((fold, it.as_ref()?))).collect();
    let boosted = if fitted.is_none() { vec![Vec::new(); FOLDS] } else { fit_trees(&in_folds, &starts) };
    let score_with = |trees: &[Vec<Tree>]| {
        let ranker = |(linear, trees): (&LinearRanker, &Vec<Tree>)| FittedRanker {
            linear: *linear,
            trees: trees.clone(),
            calibration: None,
        };
        let rankers: Vec<FittedRanker> = starts.iter().zip(trees).map(ranker).collect();
        let best: Vec<_> =
            candidates.par_iter().enumerate().map(|(at, found)| rankers[at % FOLDS].best(found, DEPTH)).collect();
        let score = |(at, case): (usize, &Case)| {
            case.ndcg(kind, best[at].iter().map(|&(_, place)| candidates[at].items[place as usize]))
        };
        Vec::from_iter(cases.iter().enumerate().map(score))
    };
    let linear_scores = score_with(&vec![Vec::new(); FOLDS]);
    let boosted_scores = score_with(&boosted);
    let margin = if cases.iter().any(|case| !case.priors.is_empty()) { MARGIN_WITH_IMPRESSIONS } else { 0.0 };
    let has_trees = is_clear_gain(cases, |at| boosted_scores[at] - linear_scores[at] - margin);
    let mut trees = if has_trees { boosted.concat() } else { Vec::new() };
    trees.iter_mut().flat_map(|tree| &mut tree.0).for_each(|node| node.step /= FOLDS as f32);
    let found = cases.iter().zip(candidates).filter(|(_, found)| !found.items.is_empty());
    let found: Vec<_> =
        found.map(|(case, found)| (found.evidence, case.share_among(&found.items), case.searches)).collect();
    let ranker = FittedRanker { linear, trees, calibration: Some(fit_confidence(&found)) };
    let scores = if has_trees { &boosted_scores } else { &linear_scores };
    Validated { ranker, score: mean(cases, |at, _| scores[at]), linear_score: mean(cases, |at, _| linear_scores[at]) }
}
