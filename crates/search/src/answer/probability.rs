//! Ranks documents by s2v's own probability of each, given the query's own vector.
//!
//! The cosine cannot do that. A query's vector is learnt by predicting documents and a document's by predicting
//! queries, so nothing draws the two together.

use rayon::prelude::*;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::{normalise, scale};

use crate::doc_tree::DocTree;
use crate::model::Known;
use crate::{Context, ContextVectors, Hit, Question, Space};

impl Space {
    pub(super) fn by_probability(&self, queries: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let tree = self.doc_tree()?;
        let context = self.tree_context(tree, &question.context)?;
        let allowed = self.allowed(&question.filters, Kind::Doc)?;
        let hit_of = self.hits(Kind::Doc)?;
        let answer = |query: &&str| {
            let Some(plain) = self.embed(query, Kind::Query, Some(Variant::A))? else { return Ok(Vec::new()) };
            let hit = |(score, doc): (f32, u32)| {
                let own = question.explain.then(|| tree.log_probability(&plain, doc)).flatten();
                Hit { parts: own.map(|own| context.parts(own, score)), ..hit_of((score, doc)) }
            };
            Ok(tree.likeliest(&steered(&plain, &context), question.k, allowed.as_ref()).into_iter().map(hit).collect())
        };
        queries.par_iter().map(answer).collect()
    }

    /// ln P(document | query) for each of `documents`, where training saw both.
    pub(super) fn log_probabilities(
        &self,
        query: &str,
        documents: &[Known<'_>],
        context: &Context,
    ) -> Result<Vec<Option<f32>>> {
        let tree = self.doc_tree()?;
        let context = self.tree_context(tree, context)?;
        let x = self.embed(query, Kind::Query, Some(Variant::A))?.map(|plain| steered(&plain, &context));
        let score = |document: &Known<'_>| match *document {
            Known::Held(doc) => tree.log_probability(x.as_ref()?, doc),
            Known::New(_) => None,
        };
        Ok(documents.iter().map(score).collect())
    }

    /// The probability of each of `documents`, as a share of that of the query's likeliest document.
    pub(super) fn relative_probabilities(&self, query: &str, documents: &[Known<'_>]) -> Result<Vec<f32>> {
        let best = self.by_probability(&[query], &Question { k: 1, ..Question::search() })?.concat();
        let share = |own: Option<f32>| Some((own? - best.first()?.score).exp());
        let each = self.log_probabilities(query, documents, &Context::default())?;
        Ok(each.into_iter().map(|own| share(own).unwrap_or(0.0)).collect())
    }

    fn doc_tree(&self) -> Result<DocTree<'_>> {
        // A model with no documents has a better reason to give.
        self.items(Kind::Doc)?;
        DocTree::open(self)
    }

    /// The session so far, in the vectors that predict documents. A clicked document's own vector is not one of those.
    fn tree_context(&self, tree: DocTree<'_>, context: &Context) -> Result<ContextVectors> {
        let need = self.need_by(context, |text, kind| match kind {
            Kind::Doc => Ok(self.find(text, kind)?.map(|doc| tree.towards(doc, self.info().dim))),
            _ => self.embed(text, kind, Some(Variant::A)),
        })?;
        Ok(ContextVectors { need, profile: None, seen: Vec::new(), weight: self.parameters().context_weight })
    }
}

/// A query's vector, turned towards the session. It keeps its length, which is how sure the model is.
fn steered(plain: &[f32], context: &ContextVectors) -> Vec<f32> {
    let mut direction = plain.to_vec();
    let length = normalise(&mut direction);
    let Some(mut turned) = context.steer(&direction) else { return plain.to_vec() };
    scale(&mut turned, length);
    turned
}
