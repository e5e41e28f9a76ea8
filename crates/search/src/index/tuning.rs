//! Chooses how widely an index is searched, by measuring it against the exact scan. Spaces differ too much for a constant.

use fastrand::Rng;
use rayon::prelude::*;
use session2vec_data::{Kind, Result};

use crate::joint::{FittedRanker, Query, Retriever};
use crate::space::{Effort, NeighbourIndex, NeighbourSearch, Tuning};
use crate::{Context, Question, Space, nearest};

/// The recall of the first ten results, by the ranker and by the cosine alone.
const WANTED_BY_RANKER: f32 = 0.985;
const WANTED_BY_COSINE: f32 = 0.98;
const DEPTH: usize = 10;
const SAMPLES: usize = 200;
/// The least that is done for an answer, and for the ranker's candidates. A new query is harder than most that can be
/// tried here.
const LEAST: Effort = Effort { centroids: 4096, breadth: 256, by_words: 256 };
const LEAST_FOR_CANDIDATES: Effort = Effort { centroids: 512, breadth: 16, by_words: 64 };
const MOST_BY_WORDS: usize = 2048;
/// The time that a list takes, and an item that is found by words, in comparisons with a centroid.
const LIST_TIME: usize = 48;
const BY_WORDS_TIME: usize = 24;
/// A gain in recall that chance can hide. Among steps that gain no more, the cheaper is taken.
const NOISE: f32 = 0.001;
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
    let by_words = if space.is_ranked(kind) { LEAST.by_words } else { 0 };
    let (effort, recall) = least_effort(index, Effort { by_words, ..LEAST }, WANTED_BY_COSINE, |effort| {
        let neighbours = NeighbourSearch { vectors: vectors.0, index: Some(index.searched(effort)) };
        trials.iter().try_fold(1.0, |least, (exact, texts, units, question)| {
            let found = space.nearest_to_texts(neighbours, texts, units, question, None)?;
            Ok(recall(&found, exact, question.k - DEPTH).min(least))
        })
    })?;
    let candidates = if space.is_ranked(kind) { tune_candidates(index, space, kind, &mut rng)? } else { effort };
    Ok(Tuning { effort, recall, candidates })
}

/// The ranker has other sources, so it is its own results that are compared.
fn tune_candidates(index: NeighbourIndex<'_>, space: &Space, kind: Kind, rng: &mut Rng) -> Result<Effort> {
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
    let recall_at = |effort| Ok(recall(&results(Some(index.searched(effort))), &exact, 0));
    Ok(least_effort(index, LEAST_FOR_CANDIDATES, WANTED_BY_RANKER, recall_at)?.0)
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

/// Doubles the centroids, the lists or the items by words, whichever finds most for its time, until the `wanted` recall
/// is reached or none can grow. It gives that effort with its recall.
fn least_effort(
    index: NeighbourIndex<'_>,
    mut effort: Effort,
    wanted: f32,
    recall_at: impl Fn(Effort) -> Result<f32>,
) -> Result<(Effort, f32)> {
    let time =
        |effort: Effort| (effort.centroids + LIST_TIME * effort.breadth + BY_WORDS_TIME * effort.by_words) as f32;
    let mut recall = recall_at(effort)?;
    while recall < wanted {
        let Effort { centroids, breadth, by_words } = effort;
        let steps = [
            (centroids < index.lists()).then_some(Effort { centroids: 2 * centroids, ..effort }),
            (breadth < index.lists()).then_some(Effort { breadth: 2 * breadth, ..effort }),
            (1..MOST_BY_WORDS).contains(&by_words).then_some(Effort { by_words: 2 * by_words, ..effort }),
        ];
        let tried = steps.into_iter().flatten().map(|more| Ok((more, recall_at(more)?)));
        let gain = |&(more, found): &(Effort, f32)| (found - recall + NOISE) / (time(more) - time(effort));
        let best = tried.collect::<Result<Vec<_>>>()?.into_iter().max_by(|a, b| gain(a).total_cmp(&gain(b)));
        let Some(best) = best else { break };
        (effort, recall) = best;
    }
    Ok((effort, recall))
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
