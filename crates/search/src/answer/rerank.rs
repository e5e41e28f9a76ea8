//! Orders documents that a caller brings, whether or not the model holds them.

use std::cmp::Reverse;

use session2vec_data::{Kind, Result};
use session2vec_kernels::dot;

use super::embed::unit;
use crate::model::{Known, Ranker, Relevance};
use crate::{Candidate, Context, Hit, Question, Ranking, Space};

/// Where a paper's model has only a cosine, this puts that on the scale of the ranker's scores.
const COSINE_SCALE: f32 = 10.0;
/// The log of a document's place as it was sent counts against it by this much where the model knows the subject well,
const ORDER_WEIGHT: f32 = 1.0;
/// by this much more where it finds none of the documents relevant,
const ORDER_WEIGHT_IN_DOUBT: f32 = 4.0;
/// and by this much more where it holds none, and so has only their texts.
const ORDER_WEIGHT_IF_NEW: f32 = 1.0;
/// This share of a score follows the order alone, so that no two are the same.
const ORDER_SHARE: f32 = 0.05;

impl Space {
    /// The place of each of `documents` with its relevance from 0 to 1, best first.
    ///
    /// The order joins the model's with that in which they were sent, whose usual weight `order_weight` multiplies.
    /// With no evidence about the query, they stay as they were sent and all score 0.
    pub fn rerank(
        &self,
        query: &str,
        documents: &[Candidate<'_>],
        context: &Context,
        order_weight: f32,
    ) -> Result<Vec<(usize, f32)>> {
        let known = documents.iter().map(|&document| self.recognise(document)).collect::<Result<Vec<_>>>()?;
        let Relevance { each: relevance, confidence } = self.relevance(query, &known)?;
        let scores = match self.ranker_of_docs() {
            Some(ranker) => ranker.score(self, query, &known, &self.context_vectors(context, Kind::Doc)?)?,
            None if self.searches_by_probability() => self.log_probabilities(query, &known, context)?,
            None => {
                self.cosines(query, &known, context)?.into_iter().map(|cosine| Some(COSINE_SCALE * cosine?)).collect()
            }
        };
        let doubt = 1.0 - relevance.iter().copied().fold(0.0, f32::max);
        let new = known.iter().filter(|document| matches!(document, Known::New(_))).count() as f32 / known.len() as f32;
        let weight = ORDER_WEIGHT + ORDER_WEIGHT_IN_DOUBT * doubt + ORDER_WEIGHT_IF_NEW * new;
        let weight = order_weight * (1.0 - confidence) * weight;
        let joined = |place: usize| scores[place].unwrap_or(f32::NEG_INFINITY) - weight * (1.0 + place as f32).ln();
        // A new id with no text says nothing for or against itself, so it keeps its place.
        let (bare, mut order): (Vec<_>, Vec<_>) =
            (0..known.len()).partition(|&place| matches!(known[place], Known::New("")));
        order.sort_by(|&a, &b| joined(b).total_cmp(&joined(a)));
        let scores = falling(order.iter().map(|&place| relevance[place]));
        let distinct = |(rank, score): (usize, f32)| score * (1.0 - ORDER_SHARE * rank as f32 / (1.0 + rank as f32));
        let mut ranked: Vec<(usize, f32)> =
            order.into_iter().zip(scores.into_iter().enumerate().map(distinct)).collect();
        for place in bare {
            ranked.insert(place, (place, ranked.get(place).map_or(0.0, |&(_, next)| next)));
        }
        Ok(ranked)
    }

    /// The score that the model's ranker, or else s2v's tree, gives each of `documents` in `search`. To the ranker, one
    /// that the model does not hold is a title that nobody has clicked. There is no score where it knows nothing about
    /// the query or the document.
    pub fn ranker_scores(
        &self,
        query: &str,
        documents: &[Candidate<'_>],
        context: &Context,
    ) -> Result<Vec<Option<f32>>> {
        let documents = documents.iter().map(|&document| self.recognise(document)).collect::<Result<Vec<_>>>()?;
        match self.ranker_of_docs() {
            Some(ranker) => ranker.score(self, query, &documents, &self.context_vectors(context, Kind::Doc)?),
            None if self.model().predicts_docs() => self.log_probabilities(query, &documents, context),
            None => Ok(vec![None; documents.len()]),
        }
    }

    /// How likely each of a search's results is to be about `query`.
    pub(crate) fn relevance_of_results(&self, query: &str, hits: &[Hit]) -> Result<Vec<f32>> {
        let known = hits.iter().map(|hit| self.recognise(Candidate { id: Some(&hit.key), text: "" }));
        Ok(self.relevance(query, &known.collect::<Result<Vec<_>>>()?)?.each)
    }

    /// The id by which rules know `document`.
    pub(crate) fn key_of<'a>(&'a self, document: Candidate<'a>) -> Result<&'a str> {
        Ok(match self.recognise(document)? {
            Known::Held(id) => self.items(Kind::Doc)?.keys.get(id),
            Known::New(text) => document.id.unwrap_or(text),
        })
    }

    fn ranker_of_docs(&self) -> Option<&'static dyn Ranker> {
        self.model().ranker().filter(|_| self.holds(Kind::Doc))
    }

    fn searches_by_probability(&self) -> bool {
        self.holds(Kind::Doc) && self.ranking(&Question::search()) == Ranking::Probability
    }

    fn relevance(&self, query: &str, documents: &[Known<'_>]) -> Result<Relevance> {
        if let Some(ranker) = self.ranker_of_docs() {
            return ranker.relevance(self, query, documents);
        } else if self.searches_by_probability() {
            return Ok(Relevance { each: self.relative_probabilities(query, documents)?, confidence: 0.0 });
        }
        let cosines = self.cosines(query, documents, &Context::default())?.into_iter();
        Ok(Relevance { each: cosines.map(|cosine| cosine.unwrap_or(0.0).clamp(0.0, 1.0)).collect(), confidence: 0.0 })
    }

    /// The model's document with this id or, where no id is given, with the text as its id or title.
    fn recognise<'a>(&self, document: Candidate<'a>) -> Result<Known<'a>> {
        /// A title such as "Home" may belong to any number of documents.
        const NAMESAKES: usize = 64;
        if !self.holds(Kind::Doc) {
            return Ok(Known::New(document.text));
        }
        let mut found = self.find(document.id.unwrap_or(document.text), Kind::Doc)?;
        if found.is_none() && document.id.is_none() {
            let clicks = self.items(Kind::Doc)?.counts;
            let namesakes = self.called(document.text, Kind::Doc)?.take(NAMESAKES);
            found = namesakes.min_by_key(|&doc| Reverse(clicks[doc as usize]));
        }
        Ok(found.map_or(Known::New(document.text), Known::Held))
    }

    fn cosines(&self, query: &str, documents: &[Known<'_>], context: &Context) -> Result<Vec<Option<f32>>> {
        let variant = self.default_variant(Kind::Query, Kind::Doc);
        let Some(plain) = self.embed(query, Kind::Query, Some(variant))?.and_then(unit) else {
            return Ok(vec![None; documents.len()]);
        };
        let steered = self.context_vectors(context, Kind::Doc)?.steer(&plain).unwrap_or(plain);
        let cosine = |&document: &Known<'_>| {
            let vector = match document {
                Known::Held(id) => Some(self.vectors(Kind::Doc, variant)?.get(id)),
                Known::New(text) => self.embed(text, Kind::Doc, Some(variant))?,
            };
            Ok(vector.and_then(unit).map(|vector| dot(&steered, &vector)))
        };
        documents.iter().map(cosine).collect()
    }
}

/// The nearest values that never rise: isotonic regression, by pooling adjacent violators.
fn falling(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut pools: Vec<(f32, usize)> = Vec::new();
    for mut mean in values {
        let mut count = 1;
        while let Some((before, size)) = pools.pop_if(|&mut (before, _)| before < mean) {
            mean = (mean * count as f32 + before * size as f32) / (count + size) as f32;
            count += size;
        }
        pools.push((mean, count));
    }
    pools.into_iter().flat_map(|(mean, count)| std::iter::repeat_n(mean, count)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_that_rise_are_pooled() {
        assert_eq!(super::falling([1.0, 0.25, 0.5, 0.75, 0.0].into_iter()), [1.0, 0.5, 0.5, 0.5, 0.0]);
    }
}
