//! Chooses how widely an index is searched, by measuring it against the exact scan. Spaces differ too much for a constant.

use fastrand::Rng;
use rayon::prelude::*;
use session2vec_data::{Kind, Result};

use crate::joint::{FittedRanker, Query, Retriever};
use crate::space::{NeighbourIndex, Tuning};
use crate::{Context, Space, nearest};

/// Of the first ten results.
const WANTED_RECALL: f32 = 0.985;
const DEPTH: usize = 10;
const SAMPLES: usize = 200;
/// The fewest lists that are searched for an answer, and for the ranker's candidates. A new query is harder than most
/// that can be tried here.
const FEWEST_LISTS: usize = 256;
const FEWEST_LISTS_OF_CANDIDATES: usize = 32;
/// With more than one list in this many, an index would save little.
const LISTS_A_SEARCHED: usize = 4;
/// A few words of a title stand for a query that nobody has typed yet.
const EXCERPT_WORDS: usize = 3;

type Results = Vec<Vec<(f32, u32)>>;

pub(super) fn tune(index: NeighbourIndex<'_>, space: &Space, kind: Kind) -> Result<Tuning> {
    let mut rng = Rng::with_seed(1);
    let vectors = space.directions(kind)?;
    let queries = space.directions(Kind::Query).ok().filter(|queries| kind != Kind::Query && queries.count() > 0);
    let mut trials = Vec::new();
    // An item is its own nearest, which does not count.
    for (source, skipped) in [(vectors, 1)].into_iter().chain(queries.map(|queries| (queries, 0))) {
        let asked: Vec<_> = (0..SAMPLES).map(|_| source.unit(rng.u32(..source.count()))).collect();
        trials.push((nearest(vectors.0, &asked, DEPTH + skipped), asked, skipped));
    }
    let (breadth, recall) = narrowest(index, FEWEST_LISTS, |breadth| {
        let recalls = trials.iter().map(|(exact, asked, skipped)| {
            recall(&index.searched(breadth).nearest(vectors.0, asked, DEPTH + skipped, None), exact, *skipped)
        });
        recalls.fold(1.0, f32::min)
    });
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
    let recall_at = |breadth| recall(&results(Some(index.searched(breadth))), &exact, 0);
    Ok(narrowest(index, FEWEST_LISTS_OF_CANDIDATES, recall_at).0)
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

/// The first breadth from `fewest` on that reaches the wanted recall, or else the widest, with its recall.
fn narrowest(index: NeighbourIndex<'_>, fewest: usize, recall_at: impl Fn(usize) -> f32) -> (usize, f32) {
    let mut breadth = fewest;
    loop {
        let recall = recall_at(breadth);
        if recall >= WANTED_RECALL || breadth * LISTS_A_SEARCHED >= index.lists() {
            return (breadth, recall);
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
