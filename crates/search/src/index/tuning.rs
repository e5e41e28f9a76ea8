//! Chooses how widely an index is searched, by measuring it against the exact scan. Spaces differ too much for a constant.

use fastrand::Rng;
use rayon::prelude::*;
use session2vec_data::{Kind, Result};

use crate::joint::{FittedRanker, Query, Retriever};
use crate::space::{NeighbourIndex, NeighbourSearch, Tuning};
use crate::{Context, Question, Space, nearest};

/// The recall of the first ten results, by the ranker and by the cosine alone.
const WANTED_BY_RANKER: f32 = 0.985;
const WANTED_BY_COSINE: f32 = 0.96;
const DEPTH: usize = 10;
const SAMPLES: usize = 200;
/// The fewest lists that are searched for an answer, and for the ranker's candidates. A new query is harder than most
/// that can be tried here.
const FEWEST_LISTS: usize = 128;
const FEWEST_LISTS_OF_CANDIDATES: usize = 16;
/// With more than one list in this many, an index would save little.
const LISTS_A_SEARCHED: usize = 4;
/// A few words of a title stand for a query that nobody has typed yet.
const EXCERPT_WORDS: usize = 3;

type Results = Vec<Vec<(f32, u32)>>;

pub(super) fn tune(index: NeighbourIndex<'_>, space: &Space, kind: Kind) -> Result<Tuning> {
    let mut rng = Rng::with_seed(1);
    let vectors = space.directions(kind)?;
    let has_queries = kind != Kind::Query && space.directions(Kind::Query).is_ok_and(|queries| queries.count() > 0);
    let mut trials = Vec::new();
    for from in [kind].into_iter().chain(has_queries.then_some(Kind::Query)) {
        let keys = space.items(from)?.keys;
        let source = space.directions(from)?;
        let ids = (0..SAMPLES).map(|_| rng.u32(..source.count()));
        let (texts, units): (Vec<_>, Vec<_>) = ids.map(|id| (keys.get(id), source.unit(id))).unzip();
        // An item is its own nearest, which does not count.
        let question = Question { k: DEPTH + usize::from(from == kind), ..Question::similar(from, kind) };
        trials.push((nearest(vectors.0, &units, question.k), texts, units, question));
    }
    let (breadth, recall) = narrowest(index, FEWEST_LISTS, WANTED_BY_COSINE, |breadth| {
        let neighbours = NeighbourSearch { vectors: vectors.0, index: Some(index.searched(breadth)) };
        trials.iter().try_fold(1.0, |least, (exact, texts, units, question)| {
            let found = space.nearest_to_texts(neighbours, texts, units, question, None)?;
            Ok(recall(&found, exact, question.k - DEPTH).min(least))
        })
    })?;
    let candidates_breadth =
        if space.is_ranked(kind) { tune_candidates(index, space, kind, &mut rng)? } else { breadth };
    Ok(Tuning { breadth, recall, candidates_breadth })
}

/// The ranker has other sources, so it is its own results that are compared.
fn tune_candidates(index: NeighbourIndex<'_>, space: &Space, kind: Kind, rng: &mut Rng) -> Result<usize> {
    let ranker = FittedRanker::saved(space, kind)?;
    let context = space.context_vectors(&Context::default(), kind)?;
    let parse = |text: &String| Query::new(space, text, &context);
    let mut queries = sample_queries(space, rng)?.par_iter().map(parse).collect::<Result<Vec<_>>>()?;
    // A query's own clicks would find its results with no index at all.
    queries.iter_mut().filter(|_| kind == Kind::Doc).for_each(|query| query.id = None);
    let retriever = Retriever::open(space, kind)?;
    let results = |index: Option<NeighbourIndex<'_>>| -> Results {
        let candidates = retriever.through(index).candidates(&queries).into_par_iter();
        let best = candidates.map(|found| {
            let best = ranker.best(&found, DEPTH).into_iter();
            // Scores depend on the other candidates, so they show no ties.
            best.map(|(_, place)| (f32::NAN, found.items[place as usize])).collect()
        });
        best.collect()
    };
    let exact = results(None);
    let recall_at = |breadth| Ok(recall(&results(Some(index.searched(breadth))), &exact, 0));
    Ok(narrowest(index, FEWEST_LISTS_OF_CANDIDATES, WANTED_BY_RANKER, recall_at)?.0)
}

/// Held queries and excerpts of titles, as far as the model has them.
fn sample_queries(space: &Space, rng: &mut Rng) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    if space.holds(Kind::Query) {
        let queries = space.items(Kind::Query)?.keys;
        let sample = rng.choose_multiple(0..queries.len() as u32, SAMPLES.min(queries.len()));
        texts.extend(sample.into_iter().map(|query| queries.get(query).to_owned()));
    }
    let titles = space.holds(Kind::Doc).then(|| space.titles()).transpose()?.filter(|titles| !titles.is_empty());
    for titles in titles.into_iter().cycle().take(SAMPLES - texts.len()) {
        let words: Vec<&str> = titles.get(rng.u32(..titles.len() as u32)).split_whitespace().collect();
        let first = rng.usize(..=words.len().saturating_sub(EXCERPT_WORDS));
        texts.push(words[first..words.len().min(first + EXCERPT_WORDS)].join(" "));
    }
    Ok(texts)
}

/// The first breadth from `fewest` on that reaches the `wanted` recall, or else the widest, with its recall.
fn narrowest(
    index: NeighbourIndex<'_>,
    fewest: usize,
    wanted: f32,
    recall_at: impl Fn(usize) -> Result<f32>,
) -> Result<(usize, f32)> {
    let mut breadth = fewest;
    loop {
        let recall = recall_at(breadth)?;
        if recall >= wanted || breadth * LISTS_A_SEARCHED >= index.lists() {
            return Ok((breadth, recall));
        }
        breadth *= 2;
    }
}

/// An item that ties with the last of the exact ones is as good as it.
fn recall(found: &Results, exact: &Results, skipped: usize) -> f32 {
    let mut right = 0;
    let mut all = 0;
    for (found, exact) in found.iter().zip(exact) {
        let Some(&(least, _)) = exact.last() else { continue };
        let is_right = |&&(score, item): &&(f32, u32)| score >= least || exact.iter().any(|&(_, other)| other == item);
        right += found.iter().skip(skipped).filter(is_right).count();
        all += exact.len().saturating_sub(skipped);
    }
    if all == 0 { 1.0 } else { right as f32 / all as f32 }
}
