//! Scores documents that a caller brings, whether or not the model holds them.

use std::cmp::Reverse;

use session2vec_data::{Kind, Result};
use session2vec_kernels::dot;

use super::embed::unit;
use crate::model::{Known, Scores};
use crate::{Candidate, Context, Space};

impl Space {
    /// A score from 0 to 1 for each of `documents`. With no evidence about the query, all are 0.
    ///
    /// The default model gives a document's chance of being chosen over that of its best result, and takes one that it
    /// does not hold for a title that nobody has clicked. Other models give (1 + cosine) / 2.
    pub fn rerank(&self, query: &str, documents: &[Candidate<'_>], context: &Context) -> Result<Vec<f32>> {
        match self.scores(query, documents, context)? {
            Some(Scores { each, best }) => {
                Ok(each.into_iter().map(|it| it.map_or(0.0, |score| (score - best).exp())).collect())
            }
            None => self.rerank_by_cosine(query, documents, context),
        }
    }

    /// The score that the model's ranker gives each of `documents` in `search`. One that it does not hold is a title
    /// that nobody has clicked. There is no score where it knows nothing about the query, or about such a title.
    pub fn ranker_scores(
        &self,
        query: &str,
        documents: &[Candidate<'_>],
        context: &Context,
    ) -> Result<Vec<Option<f32>>> {
        Ok(self.scores(query, documents, context)?.map_or_else(|| vec![None; documents.len()], |scores| scores.each))
    }

    /// `None` if the model has no ranker of documents.
    fn scores(&self, query: &str, documents: &[Candidate<'_>], context: &Context) -> Result<Option<Scores>> {
        let Some(ranker) = self.model().ranker().filter(|_| self.holds(Kind::Doc)) else { return Ok(None) };
        let documents = documents.iter().map(|&document| self.recognise(document)).collect::<Result<Vec<_>>>()?;
        ranker.score(self, query, &documents, &self.context_vectors(context, Kind::Doc)?).map(Some)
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

    fn rerank_by_cosine(&self, query: &str, documents: &[Candidate<'_>], context: &Context) -> Result<Vec<f32>> {
        let variant = self.default_variant(Kind::Query, Kind::Doc);
        let Some(plain) = self.embed(query, Kind::Query, Some(variant))?.and_then(unit) else {
            return Ok(vec![0.0; documents.len()]);
        };
        let steered = self.context_vectors(context, Kind::Doc)?.steer(&plain).unwrap_or(plain);
        let relevance = |&document: &Candidate<'_>| {
            let vector = match self.recognise(document)? {
                Known::Held(id) => Some(self.vectors(Kind::Doc, variant)?.get(id)),
                Known::New(text) => self.embed(text, Kind::Doc, Some(variant))?,
            };
            Ok(vector.and_then(unit).map_or(0.0, |vector| dot(&steered, &vector).midpoint(1.0).clamp(0.0, 1.0)))
        };
        documents.iter().map(relevance).collect()
    }
}
