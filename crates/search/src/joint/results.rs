//! Ranks as deep as a question asks, so that earlier results never depend on how many follow.
//!
//! The first run of results comes from a fixed number of candidates. Each later run comes from more, and has only
//! what the earlier runs did not.

use hashbrown::HashSet;
use rayon::prelude::*;
use session2vec_data::{Kind, Result};
use session2vec_store::TopK;

use super::features::Candidates;
use super::query::Query;
use super::ranker::FittedRanker;
use super::retriever::Retriever;
use crate::space::Allowed;
use crate::{Hit, Part, Question, Space};

pub(super) struct Results<'a> {
    pub space: &'a Space,
    pub retriever: &'a Retriever<'a>,
    pub ranker: &'a FittedRanker,
    pub question: &'a Question,
    pub allowed: Option<&'a Allowed>,
}

/// One query's results so far.
#[derive(Clone, Default)]
struct Ranking {
    hits: Vec<Hit>,
    items: HashSet<u32>,
    /// Whether there are no more.
    is_whole: bool,
}

impl Results<'_> {
    pub fn of(&self, queries: &[Query]) -> Result<Vec<Vec<Hit>>> {
        let k = self.question.k;
        let parameters = self.space.parameters();
        let mut rankings = vec![Ranking::default(); queries.len()];
        let mut depth = if parameters.depth_growth > 1 {
            parameters.candidates
        } else {
            k.saturating_add(1).max(parameters.candidates)
        };
        while rankings.iter().any(|ranking| !ranking.is_whole && ranking.hits.len() < k) {
            let found = self.retriever.candidates_among(queries, depth, self.allowed);
            // Among queries, the one that was asked takes a place among the candidates.
            let length = (depth - usize::from(self.question.to == Kind::Query)).min(k);
            let open = rankings.par_iter_mut().zip(found).filter(|(ranking, _)| !ranking.is_whole);
            open.try_for_each(|(ranking, found)| self.extend(ranking, &found, length))?;
            depth = depth.saturating_mul(parameters.depth_growth.max(2));
        }
        Ok(rankings.into_iter().map(|ranking| ranking.hits).collect())
    }

    /// Adds the best of `candidates`, until `ranking` has this `length`.
    fn extend(&self, ranking: &mut Ranking, candidates: &Candidates, length: usize) -> Result<()> {
        let scores = self.ranker.scores(candidates);
        let confidences = self.ranker.confidences(candidates, &scores);
        let is_first = ranking.hits.is_empty();
        let new = scores
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(_, place)| !ranking.items.contains(&candidates.items[place as usize]));
        let best = TopK::of(length - ranking.hits.len(), new);
        let step_down =
            ranking.hits.last().zip(best.first()).map_or(0.0, |(last, first)| (last.score - first.0).min(0.0));
        let hit_of = self.space.hits(self.question.to)?;
        for (score, place) in best {
            let item = candidates.items[place as usize];
            let mut parts = self.question.explain.then(|| self.ranker.parts(&candidates.features[place as usize]));
            parts.iter_mut().filter(|_| step_down < 0.0).for_each(|parts| _ = parts.insert(Part::Page, step_down));
            // The first run has nearly all of the chance.
            let confidence = confidences.as_ref().map(|chances| if is_first { chances[place as usize] } else { 0.0 });
            let score = ranking.hits.last().map_or(score, |last| last.score.min(score + step_down));
            ranking.hits.push(Hit { parts, confidence, ..hit_of((score, item)) });
            ranking.items.insert(item);
        }
        ranking.is_whole = ranking.hits.len() < length;
        Ok(())
    }
}
