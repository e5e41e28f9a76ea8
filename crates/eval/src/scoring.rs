//! Ranks judged lists with a model or with BM25, and scores the rankings.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use rayon::prelude::*;
use session2vec_core::{Bm25, Context, Kind, Result, Space, Variant};
use session2vec_kernels::{dot, normalise};
use session2vec_text::url_words;

use crate::judged::{Candidate, JudgedSet, List};
use crate::ndcg::{DEPTHS, Ndcg, ndcg};
use crate::statistics::TTest;
use crate::trec::run_id;

/// The score of a candidate with no vector, which ranks it last.
const NO_VECTOR: f32 = -1e9;

/// What ranks the candidates.
#[derive(Clone, Copy, Debug)]
pub enum Scorer<'a> {
    /// A model, by the cosine. The default model ranks documents as `search` does, where it holds all of a list's.
    Model {
        /// The model.
        space: &'a Space,
        /// Which of its vectors to use.
        variant: Option<Variant>,
        /// Whether the default model uses the cosine for every list.
        vectors_only: bool,
    },
    /// The paper's BM25 over all judged candidates. This model cuts the words and has any missing titles.
    Bm25(&'a Space),
}

/// A ranking of every list of a judged file.
#[derive(Clone, Debug)]
pub struct Run {
    /// For each list, its candidates as `(score, place)`, best first.
    rankings: Vec<Vec<(f32, usize)>>,
    pub(crate) ndcgs: Vec<[f64; 3]>,
}

impl Run {
    /// Ranks the lists. Ties go to the greater id, as in trec_eval.
    pub fn of(set: &JudgedSet, scorer: Scorer<'_>) -> Result<Self> {
        let scores = match scorer {
            Scorer::Model { space, variant, vectors_only } => {
                let (from, to) = set.kinds();
                let mixed = if to == Kind::Doc && variant.is_none() && !vectors_only {
                    let keys = set.lists.iter().map(|list| {
                        (list.subject.as_str(), list.candidates.iter().map(|it| it.key.as_str()).collect())
                    });
                    space.mixed_scores(&keys.collect::<Vec<_>>(), &Context::default())?
                } else {
                    vec![None; set.lists.len()]
                };
                let variant = variant.unwrap_or(space.usual_variant(from, to));
                let by_list = |(list, mixed): (&List, Option<_>)| {
                    mixed.map_or_else(|| cosines(space, list, (from, to), variant), Ok)
                };
                set.lists.par_iter().zip(mixed).map(by_list).collect::<Result<Vec<_>>>()?
            }
            Scorer::Bm25(space) => bm25(set, space)?,
        };
        let rank = |(list, scores): (&List, Vec<f32>)| {
            let ids: Vec<String> = list.candidates.iter().map(|candidate| run_id(&candidate.key)).collect();
            // Adding zero turns -0 into 0, so that the two tie.
            let mut ranking: Vec<(f32, usize)> = scores.into_iter().map(|score| score + 0.0).zip(0..).collect();
            ranking.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| ids[b.1].cmp(&ids[a.1])));
            let gains = ranking.iter().map(|&(_, place)| list.candidates[place].gain);
            let ndcgs = DEPTHS.map(|depth| ndcg(gains.clone(), gains.clone(), depth));
            (ranking, ndcgs)
        };
        let (rankings, ndcgs) = set.lists.iter().zip(scores).map(rank).unzip();
        Ok(Run { rankings, ndcgs })
    }

    /// The mean over all lists.
    pub fn ndcg(&self) -> Ndcg {
        Ndcg::mean(self.ndcgs.iter())
    }

    /// How many candidates had no vector, or a subject with none.
    pub fn without_vector(&self) -> usize {
        self.rankings.iter().flatten().filter(|&&(score, _)| score == NO_VECTOR).count()
    }

    /// A paired t-test against another run of the same lists, at each of [`DEPTHS`].
    pub fn against(&self, other: &Run) -> [TTest; 3] {
        std::array::from_fn(|at| TTest::of(self.ndcgs.iter().zip(&other.ndcgs).map(|(own, other)| own[at] - other[at])))
    }

    /// The run in TREC's format, for the set that it was made from.
    pub fn trec(&self, set: &JudgedSet) -> String {
        let mut lines = String::new();
        for (list, ranking) in set.lists.iter().zip(&self.rankings) {
            for (rank, &(score, place)) in (1..).zip(ranking) {
                _ = writeln!(
                    lines,
                    "{} Q0 {} {rank} {score} session2vec",
                    list.id,
                    run_id(&list.candidates[place].key)
                );
            }
        }
        lines
    }
}

fn cosines(space: &Space, list: &List, (from, to): (Kind, Kind), variant: Variant) -> Result<Vec<f32>> {
    let unit = |mut vector: Vec<f32>| {
        normalise(&mut vector);
        vector
    };
    let subject = space.embed(&list.subject, from, Some(variant))?.map(unit);
    let cosine = |candidate: &Candidate| {
        // A document that the model does not hold is its title.
        let is_held = space.item(&candidate.key, to)?.is_some();
        let text = candidate.title.as_ref().filter(|_| !is_held).unwrap_or(&candidate.key);
        let vectors = subject.as_ref().zip(space.embed(text, to, Some(variant))?);
        Ok(vectors.map_or(NO_VECTOR, |(subject, vector)| dot(subject, &unit(vector))))
    };
    list.candidates.iter().map(cosine).collect()
}

fn bm25(set: &JudgedSet, space: &Space) -> Result<Vec<Vec<f32>>> {
    let mut texts = BTreeMap::new();
    for Candidate { key, title, .. } in set.lists.iter().flat_map(|list| &list.candidates) {
        let text = match (title, set.kinds().1) {
            (Some(title), _) => title.clone(),
            (None, Kind::Doc) => {
                space.item(key, Kind::Doc)?.and_then(|item| item.title).unwrap_or_else(|| url_words(key))
            }
            (None, _) => key.clone(),
        };
        texts.entry(key.as_str()).or_insert(text);
    }
    let (index, keys) = (Bm25::new(texts.values(), space.info().word_breaks), Vec::from_iter(texts.keys().copied()));
    let by_list = |list: &List| {
        let found: HashMap<&str, f32> =
            index.rank(&list.subject).into_iter().map(|(at, score)| (keys[at], score)).collect();
        list.candidates.iter().map(|candidate| found.get(candidate.key.as_str()).copied().unwrap_or(0.0)).collect()
    };
    Ok(set.lists.par_iter().map(by_list).collect())
}
