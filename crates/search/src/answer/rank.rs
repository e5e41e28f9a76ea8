//! `search` and `similar`: by the model's ranker, by its probabilities, or by the cosine.

use rayon::prelude::*;
use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::normalise;

use crate::space::{Allowed, NeighbourSearch};
use crate::spelling::Vocabulary;
use crate::{ContextVectors, Directions, Hit, Question, Space, cosine};

/// What the scores of an answer are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// Those of the default model's ranker.
    Ranker,
    /// The log of s2v's probability of each document, given the query.
    Probability,
    /// Cosines.
    Cosine,
}

impl Space {
    /// The results for each of `texts`, best first. Text that the model knows nothing about gets none, and an item
    /// is never its own result. Many texts at once are faster than one at a time.
    pub fn answer(&self, texts: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let context = || self.context_vectors(&question.context, question.to);
        match (self.ranking(question), self.model().ranker()) {
            (Ranking::Ranker, Some(ranker)) => ranker.rank(self, texts, question, &context()?),
            (Ranking::Probability, _) => self.by_probability(texts, question),
            _ => self.by_cosine(texts, question, &context()?),
        }
    }

    /// How this question is answered.
    pub fn ranking(&self, question: &Question) -> Ranking {
        let variant = question.variant.unwrap_or_else(|| self.default_variant(question.kind, question.to));
        match (question.kind, question.to) {
            _ if question.vectors_only || variant != Variant::A => Ranking::Cosine,
            (Kind::Query, Kind::Doc | Kind::Query) if self.has_ranker() => Ranking::Ranker,
            (Kind::Query, Kind::Doc) if self.model().predicts_docs() => Ranking::Probability,
            _ => Ranking::Cosine,
        }
    }

    /// Works out now what questions would otherwise work out when first asked, and indexes the spellings. This takes
    /// time and memory, which many questions repay. No answer changes.
    pub fn prepare(&self) -> Result<()> {
        for kind in [Kind::Doc, Kind::Site].into_iter().filter(|&kind| self.holds(kind)) {
            self.called("", kind).map(drop)?;
        }
        if Vocabulary::is_saved(self) {
            Vocabulary::open(self)?.letters.index();
        }
        self.model().ranker().map_or(Ok(()), |ranker| ranker.prepare(self))
    }

    /// The vectors that an index of `kind` must hold.
    pub fn directions(&self, kind: Kind) -> Result<Directions<'_>> {
        self.vectors(kind, self.default_variant(kind, kind)).map(Directions)
    }

    pub(crate) fn neighbours(&self, kind: Kind, variant: Variant) -> Result<NeighbourSearch<'_>> {
        // Terms have one vector, whatever the variant.
        let is_usual = kind == Kind::Term || variant == self.default_variant(kind, kind);
        Ok(NeighbourSearch { vectors: self.vectors(kind, variant)?, index: self.index(kind)?.filter(|_| is_usual) })
    }

    /// The nearest items to the vectors of `texts`, which a ranker's words help an index to find.
    pub(crate) fn nearest_to_texts(
        &self,
        neighbours: NeighbourSearch<'_>,
        texts: &[&str],
        units: &[Option<Vec<f32>>],
        &Question { kind, to, k, .. }: &Question,
        allowed: Option<&Allowed>,
    ) -> Result<Vec<Vec<(f32, u32)>>> {
        let wanted = neighbours.wanted_by_words();
        let ranker = self.model().ranker().filter(|_| wanted > 0 && self.is_ranked(to));
        let by_words = |&text: &&str| {
            let Some(ranker) = ranker else { return Ok(Vec::new()) };
            let doc = if kind == Kind::Doc { self.find(text, kind)? } else { None };
            let words = doc.map_or(Ok(text), |doc| self.titles().map(|titles| titles.get(doc)))?;
            ranker.by_words(self, words, to, wanted, allowed)
        };
        Ok(neighbours.nearest(units, &texts.par_iter().map(by_words).collect::<Result<Vec<_>>>()?, k, allowed))
    }

    fn by_cosine(&self, texts: &[&str], question: &Question, context: &ContextVectors) -> Result<Vec<Vec<Hit>>> {
        let variant = question.variant.unwrap_or_else(|| self.default_variant(question.kind, question.to));
        let neighbours = self.neighbours(question.to, variant)?;
        let embed = |text: &&str| self.embed(text, question.kind, Some(variant));
        let mut plain = texts.par_iter().map(embed).collect::<Result<Vec<_>>>()?;
        plain.iter_mut().flatten().for_each(|vector| _ = normalise(vector));
        let steered: Vec<_> = plain.iter().map(|vector| context.steer(vector.as_ref()?).or(vector.clone())).collect();
        let allowed = self.allowed(&question.filters, question.to)?;
        let k = question.k.saturating_add(1);
        let found =
            self.nearest_to_texts(neighbours, texts, &steered, &Question { k, ..question.clone() }, allowed.as_ref())?;

        let hit_of = self.hits(question.to)?;
        let answer = |(at, found): (usize, Vec<(f32, u32)>)| {
            let text = texts[at];
            let plain = &plain[at];
            let itself = if question.kind == question.to { self.find(text, question.kind)? } else { None };
            let hit = |(score, id): (f32, u32)| {
                let explained = plain.as_ref().filter(|_| question.explain);
                let own = explained.map(|plain| cosine(neighbours.vectors, plain, id).unwrap_or_default());
                let parts = own.map(|own| context.parts(own, score));
                Ok(Hit { parts, ..hit_of((score, id)) })
            };
            found.into_iter().filter(|&(_, id)| Some(id) != itself).take(question.k).map(hit).collect()
        };
        found.into_iter().enumerate().map(answer).collect()
    }
}
