//! What a model, or BM25, gives for each list of a judged file.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::{dot, normalise};
use session2vec_metrics::Bm25;
use session2vec_search::{Context, Item, Question, Ranking, Space};
use session2vec_text::{Analyser, url_words};

use crate::judged::{Candidate, JudgedSet, List};

/// The score of a candidate with no vector, which ranks it last.
pub(crate) const NO_VECTOR: f32 = -1e9;
/// A list of good answers is looked for in this many results.
const RESULTS: usize = 10;

/// Keys with their scores, in any order. A candidate that is not among them was not found.
pub(crate) type Results = Vec<(String, f32)>;

/// What ranks the candidates.
#[derive(Clone, Copy, Debug)]
pub enum Scorer<'a> {
    /// A model, by the cosine. Documents are ranked as `search` ranks them.
    Model {
        /// The model.
        space: &'a Space,
        /// Which of its vectors to use.
        variant: Option<Variant>,
        /// Whether the cosine ranks documents too, whatever else the model has.
        vectors_only: bool,
    },
    /// The paper's BM25 over all judged candidates. This model cuts the words and has any missing titles.
    Bm25(&'a Space),
    /// The same with a search engine's stemming and typo tolerance.
    StemmedBm25(&'a Space),
}

impl Scorer<'_> {
    /// The results for each list of `set`.
    pub(crate) fn results(self, set: &JudgedSet) -> Result<Vec<Results>> {
        match self {
            Scorer::Model { space, variant, vectors_only } => {
                let (from, to) = set.kinds();
                let vectors_only = vectors_only || to != Kind::Doc;
                let question = Question { variant, vectors_only, k: RESULTS, ..Question::similar(from, to) };
                set.lists.par_iter().map(|list| by_model(space, list, &question)).collect()
            }
            Scorer::Bm25(space) => by_bm25(set, space, Bm25::new),
            Scorer::StemmedBm25(space) => by_bm25(set, space, Bm25::stemmed),
        }
    }
}

fn by_model(space: &Space, list: &List, question: &Question) -> Result<Results> {
    let is_held = space.holds(question.to);
    if list.is_positives_only {
        let hits = if is_held { space.answer(&[&list.subject], question)?.concat() } else { Vec::new() };
        return as_judged(hits.into_iter().map(|hit| (hit.key, hit.score)).collect(), list, space, question.to);
    }
    let scores = if is_held && space.ranking(question) != Ranking::Cosine {
        let documents = list.candidates.iter().map(|candidate| session2vec_search::Candidate {
            id: Some(&candidate.key),
            text: candidate.title.as_deref().unwrap_or_default(),
        });
        space.ranker_scores(&list.subject, &documents.collect::<Vec<_>>(), &Context::default())?
    } else {
        cosines(space, list, question)?.into_iter().map(Some).collect()
    };
    Ok(list
        .candidates
        .iter()
        .zip(scores)
        .filter_map(|(candidate, score)| Some((candidate.key.clone(), score?)))
        .collect())
}

/// Spells the model's keys as the list does.
fn as_judged(mut results: Results, list: &List, space: &Space, kind: Kind) -> Result<Results> {
    for candidate in &list.candidates {
        let Some(item) = space.item(&candidate.key, kind)? else { continue };
        results.iter_mut().filter(|(key, _)| *key == item.key).for_each(|(key, _)| key.clone_from(&candidate.key));
    }
    Ok(results)
}

fn cosines(space: &Space, list: &List, question: &Question) -> Result<Vec<f32>> {
    let variant = question.variant.unwrap_or(space.default_variant(question.kind, question.to));
    let unit = |mut vector: Vec<f32>| {
        normalise(&mut vector);
        vector
    };
    let subject = space.embed(&list.subject, question.kind, Some(variant))?.map(unit);
    let cosine = |candidate: &Candidate| {
        // A document that the model does not hold is its title.
        let is_held = space.item(&candidate.key, question.to)?.is_some();
        let text = candidate.title.as_ref().filter(|_| !is_held).unwrap_or(&candidate.key);
        let vectors = subject.as_ref().zip(space.embed(text, question.to, Some(variant))?);
        Ok(vectors.map_or(NO_VECTOR, |(subject, vector)| dot(subject, &unit(vector))))
    };
    list.candidates.iter().map(cosine).collect()
}

fn by_bm25(set: &JudgedSet, space: &Space, index: fn(Vec<String>, Analyser) -> Bm25) -> Result<Vec<Results>> {
    let kind = set.kinds().1;
    let text = |key: &str, title: Option<String>| {
        title.unwrap_or_else(|| if kind == Kind::Doc { url_words(key) } else { key.into() })
    };
    let mut judged = BTreeMap::new();
    for Candidate { key, title, .. } in set.lists.iter().flat_map(|list| &list.candidates) {
        let title = title.clone().or(space.item(key, kind)?.and_then(|item| item.title));
        judged.entry(key.as_str()).or_insert_with(|| text(key, title));
    }
    let (keys, texts): (Vec<&str>, Vec<String>) = judged.into_iter().unzip();
    let of_judged = index(texts, space.info().analyser);

    let held: Vec<Item> = match space.info().items.get(&kind) {
        Some(&count) if set.positives_only() > 0 => space.most_frequent(kind, count)?,
        _ => Vec::new(),
    };
    let of_held = index(held.iter().map(|item| text(&item.key, item.title.clone())).collect(), space.info().analyser);

    let by_list = |list: &List| {
        if list.is_positives_only {
            let found = of_held.rank(&list.subject).into_iter().map(|(at, score)| (held[at].key.clone(), score));
            let others = found.filter(|(key, _)| kind == Kind::Doc || *key != list.subject);
            return as_judged(others.take(RESULTS).collect(), list, space, kind);
        }
        let found: HashMap<&str, f32> =
            of_judged.rank(&list.subject).into_iter().map(|(at, score)| (keys[at], score)).collect();
        let score = |key: &str| found.get(key).copied().unwrap_or(0.0);
        Ok(list.candidates.iter().map(|candidate| (candidate.key.clone(), score(&candidate.key))).collect())
    };
    set.lists.par_iter().map(by_list).collect()
}
