//! The default model's answers, from the parser, the retriever and the ranker.

use rayon::prelude::*;
use session2vec_data::{Kind, Result, Variant};

use super::parser::QueryParser;
use super::part_numbers::named_docs;
use super::query::Query;
use super::ranker::FittedRanker;
use super::relevance::relevance;
use super::results::Results;
use super::retriever::Retriever;
use crate::model::{Known, Model, Ranker, Relevance};
use crate::space::Allowed;
use crate::{Context, ContextVectors, Hit, Part, Question, Space};

/// The default model.
pub(crate) struct Joint;

impl Model for Joint {
    fn default_variant(&self, _: &Space, _: Kind, _: Kind) -> Variant {
        Variant::A
    }

    fn composes(&self, _: Variant) -> bool {
        true
    }

    fn compose(&self, space: &Space, text: &str) -> Result<Option<Vec<f32>>> {
        Ok(QueryParser::open(space)?.embed(text))
    }

    fn has_unit_vectors(&self) -> bool {
        true
    }

    fn ranker(&self) -> Option<&dyn Ranker> {
        Some(self)
    }
}

impl Ranker for Joint {
    fn by_words(&self, space: &Space, text: &str, kind: Kind, k: usize, allowed: Option<&Allowed>) -> Result<Vec<u32>> {
        let query = Query::new(space, text, &space.context_vectors(&Context::default(), kind)?)?;
        let retriever = Retriever::open(space, kind)?;
        let is_allowed = Allowed::test(allowed);
        Ok(retriever.with_synonyms(&query, &retriever.by_words(&query, k, is_allowed), k, is_allowed))
    }

    fn rank(
        &self,
        space: &Space,
        texts: &[&str],
        question: &Question,
        context: &ContextVectors,
    ) -> Result<Vec<Vec<Hit>>> {
        let retriever = Retriever::open(space, question.to)?;
        let ranker = FittedRanker::saved(space, question.to)?;
        let allowed = space.allowed(&question.filters, question.to)?;
        let is_allowed = Allowed::test(allowed.as_ref());
        // Among queries, the right spelling of a slip is an answer.
        let parse = if question.to == Kind::Doc { Query::corrected } else { Query::new };
        let queries = texts.par_iter().map(|text| parse(space, text, context)).collect::<Result<Vec<_>>>()?;
        let found =
            Results { space, retriever: &retriever, ranker, question, allowed: allowed.as_ref() }.of(&queries)?;
        let results = (texts, &queries, found).into_par_iter().map(|(text, query, hits)| {
            let mut named =
                if question.to == Kind::Doc { named_docs(space, &retriever, text, query)? } else { Vec::new() };
            named.retain(|&doc| is_allowed(doc));
            let confidence = ranker.calibration.map(|_| 1.0 / named.len() as f32);
            let hits = hits
                .into_iter()
                .map(|hit| if named.is_empty() { hit } else { Hit { confidence: confidence.map(|_| 0.0), ..hit } })
                .collect();
            named.into_iter().try_rfold(hits, |hits, doc| led_by(space, doc, confidence, hits, question))
        });
        results.collect()
    }

    fn score(
        &self,
        space: &Space,
        text: &str,
        documents: &[Known<'_>],
        context: &ContextVectors,
    ) -> Result<Vec<Option<f32>>> {
        let parser = QueryParser::open(space)?;
        let mut query = Query::corrected(space, text, context)?;
        for document in documents {
            match *document {
                Known::Held(id) => query.also.push(id),
                Known::New(title) => query.new_titles.push(parser.title(title)),
            }
        }
        let retriever = Retriever::open(space, Kind::Doc)?;
        let ranker = FittedRanker::saved(space, Kind::Doc)?;
        let named = named_docs(space, &retriever, text, &query)?;
        let found = retriever.candidates(std::slice::from_ref(&query)).pop().unwrap_or_default();
        let scores: Vec<f32> = ranker.scores(&found);
        let best = scores.iter().copied().reduce(f32::max).unwrap_or(0.0) + f32::from(!named.is_empty());
        let mut new_places = (found.items.len()..).zip(&query.new_titles);
        let score = |document: &Known<'_>| {
            let place = match *document {
                Known::Held(id) if named.contains(&id) => return Some(best),
                Known::Held(id) => found.items.binary_search(&id).ok()?,
                Known::New(_) => new_places.next().filter(|(_, title)| title.is_understood())?.0,
            };
            scores.get(place).copied()
        };
        Ok(documents.iter().map(score).collect())
    }

    fn relevance(&self, space: &Space, text: &str, documents: &[Known<'_>]) -> Result<Relevance> {
        relevance(space, text, documents)
    }

    fn prepare(&self, space: &Space) -> Result<()> {
        QueryParser::open(space)?.index_spellings();
        for kind in [Kind::Doc, Kind::Query].into_iter().filter(|&kind| space.holds(kind)) {
            Retriever::open(space, kind)?.prepare();
        }
        Ok(())
    }
}

/// Puts `doc` first, a point ahead of the others, as a match of words.
fn led_by(
    space: &Space,
    doc: u32,
    confidence: Option<f32>,
    mut hits: Vec<Hit>,
    question: &Question,
) -> Result<Vec<Hit>> {
    let score = hits.first().map_or(0.0, |first| first.score) + 1.0;
    let lead = space.hits(Kind::Doc)?((score, doc));
    if hits.first().is_none_or(|first| first.key != lead.key) {
        hits.retain(|hit| hit.key != lead.key);
        hits.insert(0, Hit { parts: question.explain.then(|| [(Part::Words, score)].into()), ..lead });
        hits.truncate(question.k);
    }
    hits[0].confidence = confidence;
    Ok(hits)
}
