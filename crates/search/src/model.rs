//! What differs between models at question time. Nothing else asks which model a space has.

use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::{add_scaled, normalise};

use crate::space::Allowed;
use crate::{Hit, Part, Parts, Question, Space};

/// How a model turns text into vectors, and whether it ranks by more than their cosines.
pub(crate) trait Model: Sync {
    /// The vectors by which an item of the kind `from` is compared with those of the kind `to`.
    fn default_variant(&self, space: &Space, from: Kind, to: Kind) -> Variant;

    /// Whether a query or title that the model does not hold can have a vector of this variant.
    fn composes(&self, variant: Variant) -> bool;

    /// The vector of any text, from its parts. It is `None` or zeros if the model knows none of them.
    fn compose(&self, space: &Space, text: &str) -> Result<Option<Vec<f32>>>;

    /// Whether its vectors have unit length.
    fn has_unit_vectors(&self) -> bool;

    /// Its ranker, unless it ranks by the cosine alone.
    fn ranker(&self) -> Option<&dyn Ranker>;

    /// Whether a query's own vector was trained to predict documents through a tree.
    fn predicts_docs(&self) -> bool {
        false
    }
}

/// Ranks documents or queries for a query.
pub(crate) trait Ranker: Sync {
    /// The `k` of the `allowed` items of a kind that best match the words of `text`, and `k` more for their synonyms.
    fn by_words(&self, space: &Space, text: &str, kind: Kind, k: usize, allowed: Option<&Allowed>) -> Result<Vec<u32>>;

    /// The results for each of `texts`, best first.
    fn rank(
        &self,
        space: &Space,
        texts: &[&str],
        question: &Question,
        context: &ContextVectors,
    ) -> Result<Vec<Vec<Hit>>>;

    /// The scores of the caller's documents, or `None` where it knows nothing about the query or the document.
    fn score(
        &self,
        space: &Space,
        query: &str,
        documents: &[Known<'_>],
        context: &ContextVectors,
    ) -> Result<Vec<Option<f32>>>;

    /// How far the caller's documents are about the query.
    fn relevance(&self, space: &Space, query: &str, documents: &[Known<'_>]) -> Result<Relevance>;

    /// Works out now what the first questions would wait for.
    fn prepare(&self, space: &Space) -> Result<()>;
}

/// A caller's document, as the model knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Known<'a> {
    /// The model holds it, under this number.
    Held(u32),
    /// It has only this text to go by.
    New(&'a str),
}

/// How far some documents are about a query.
pub(crate) struct Relevance {
    /// From 0 to 1, whatever the other documents are. It is 0 where the model has no evidence.
    pub each: Vec<f32>,
    /// How far the query's own clicks settle their order, from 0 to 1.
    pub confidence: f32,
}

/// A [`Context`](crate::Context) in a model's terms.
#[derive(Clone, Debug)]
pub struct ContextVectors {
    /// The unit vector of the session so far: the session2vec paper's information need.
    pub(crate) need: Option<Vec<f32>>,
    /// The unit vector of the user's profile.
    pub(crate) profile: Option<Vec<f32>>,
    /// The items of the kind being ranked that the session has had already.
    pub(crate) seen: Vec<u32>,
    pub(crate) weight: f32,
}

impl ContextVectors {
    /// A query's unit vector, turned towards the session and the user. `None` if neither is known.
    pub(crate) fn steer(&self, query: &[f32]) -> Option<Vec<f32>> {
        self.need.as_ref().or(self.profile.as_ref())?;
        let mut vector = query.to_vec();
        self.need.iter().chain(&self.profile).for_each(|other| add_scaled(&mut vector, other, self.weight));
        (normalise(&mut vector) > 0.0).then_some(vector)
    }

    /// What a steered query's `score` is made of, if the query by itself scores `own`.
    pub(crate) fn parts(&self, own: f32, score: f32) -> Parts {
        let steering = if self.need.is_some() { Part::Session } else { Part::User };
        [(Part::Vector, own), (steering, score - own)].into_iter().filter(|&(_, part)| part != 0.0).collect()
    }
}
