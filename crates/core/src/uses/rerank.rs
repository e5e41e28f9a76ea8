//! Scores documents that a caller brings, whether or not the model holds them.

use std::cmp::Reverse;

use session2vec_kernels::dot;

use super::unit;
use crate::rank::{Ranker, Reader, steer};
use crate::{Context, Kind, Model, Result, Space};

/// A document to score.
#[derive(Clone, Copy, Debug)]
pub struct Document<'a> {
    /// Its id, if the caller has it.
    pub id: Option<&'a str>,
    /// Its title or other text, or its id.
    pub text: &'a str,
}

impl Space {
    /// A score from 0 to 1 for each of `documents`. With no evidence about the query, all are 0.
    ///
    /// The default model gives a document's chance of being chosen over that of its best result, and takes one that it
    /// does not hold for a title that nobody has clicked. Other models give (1 + cosine) / 2.
    pub fn rerank(&self, query: &str, documents: &[Document<'_>], context: &Context) -> Result<Vec<f32>> {
        let ids = documents.iter().map(|&document| self.recognise(document)).collect::<Result<Vec<_>>>()?;
        if self.info().model != Model::Joint || !self.holds(Kind::Doc) {
            return self.rerank_by_cosine(query, documents, &ids, context);
        }
        let (scores, best) = self.scores_and_best(query, documents, &ids, context)?;
        Ok(scores.into_iter().map(|score| score.map_or(0.0, |score| (score - best).exp())).collect())
    }

    /// The score that the default model's `search` gives each of `documents`. One that it does not hold is a title
    /// that nobody has clicked. There is no score where it knows nothing about the query, or about such a title.
    pub fn mixed_scores(&self, query: &str, documents: &[Document<'_>], context: &Context) -> Result<Vec<Option<f32>>> {
        let ids = documents.iter().map(|&document| self.recognise(document)).collect::<Result<Vec<_>>>()?;
        Ok(self.scores_and_best(query, documents, &ids, context)?.0)
    }

    /// The mix's score for each of `documents`, and for the best of all results.
    fn scores_and_best(
        &self,
        query: &str,
        documents: &[Document<'_>],
        ids: &[Option<u32>],
        context: &Context,
    ) -> Result<(Vec<Option<f32>>, f32)> {
        let reader = Reader::open(self)?;
        let mut asked = self.asked(query, context, Kind::Doc)?;
        for (document, id) in documents.iter().zip(ids) {
            match id {
                Some(id) => asked.also.push(*id),
                None => asked.new_titles.push(reader.title(document.text)),
            }
        }
        let named = self.named_doc(query, &asked)?;
        let (mix, asked) = (self.mix(Kind::Doc)?, [asked]);
        let found = Ranker::open(self, Kind::Doc)?.candidates(&asked, 0).pop().unwrap_or_default();
        let scores: Vec<f32> = found.signals.iter().map(|signals| mix.score(signals)).collect();
        let best = scores.iter().copied().reduce(f32::max).unwrap_or(0.0) + f32::from(named.is_some());
        let mut new_places = (found.items.len()..).zip(&asked[0].new_titles);
        let score = |id: &Option<u32>| {
            let place = match id {
                Some(_) if *id == named => return Some(best),
                Some(id) => found.items.binary_search(id).ok()?,
                None => new_places.next().filter(|(_, title)| title.is_understood())?.0,
            };
            scores.get(place).copied()
        };
        Ok((ids.iter().map(score).collect(), best))
    }

    /// The model's document with this id or, where no id is given, with the text as its id or title.
    fn recognise(&self, document: Document<'_>) -> Result<Option<u32>> {
        /// A title such as "Home" may belong to any number of documents.
        const NAMESAKES: usize = 64;
        if !self.holds(Kind::Doc) {
            return Ok(None);
        }
        let found = self.find(document.id.unwrap_or(document.text), Kind::Doc)?;
        if found.is_some() || document.id.is_some() {
            return Ok(found);
        }
        let clicks = self.items(Kind::Doc)?.counts;
        Ok(self.called(document.text, Kind::Doc)?.take(NAMESAKES).min_by_key(|&doc| Reverse(clicks[doc as usize])))
    }

    fn rerank_by_cosine(
        &self,
        query: &str,
        documents: &[Document<'_>],
        ids: &[Option<u32>],
        context: &Context,
    ) -> Result<Vec<f32>> {
        let variant = self.usual_variant(Kind::Query, Kind::Doc);
        let Some(plain) = self.embed(query, Kind::Query, Some(variant))?.and_then(unit) else {
            return Ok(vec![0.0; documents.len()]);
        };
        let asked = steer(&plain, &self.need(context)?, &self.profile(context)?).unwrap_or(plain);
        let relevance = |(document, id): (&Document<'_>, &Option<u32>)| {
            let vector = match id {
                Some(id) => Some(self.vectors(Kind::Doc, variant)?.get(*id)),
                None => self.embed(document.text, Kind::Doc, Some(variant))?,
            };
            Ok(vector.and_then(unit).map_or(0.0, |vector| dot(&asked, &vector).midpoint(1.0).clamp(0.0, 1.0)))
        };
        documents.iter().zip(ids).map(relevance).collect()
    }
}
