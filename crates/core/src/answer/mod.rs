//! Answers from a space: vectors, neighbours and rankings.

mod context;
mod embed;
mod inspect;
mod mixed;

use rayon::prelude::*;
use serde::Serialize;
use session2vec_kernels::normalise;

pub use context::Context;
pub use inspect::Item;

use crate::rank::{Part, Parts, Ranker, Reader, steer};
use crate::space::scan::cosine;
use crate::{Kind, Model, Result, Space, Variant};

/// What to find for a text.
#[derive(Clone, Debug)]
pub struct Question {
    /// What the text is.
    pub kind: Kind,
    /// What the results are.
    pub to: Kind,
    /// How many results to give at most.
    pub k: usize,
    /// Which vectors of a paper's model to compare.
    pub variant: Option<Variant>,
    /// Whether to rank by the cosine alone, as the papers' models always do.
    pub vectors_only: bool,
    /// Whether results carry the parts of their scores.
    pub explain: bool,
    /// What came before.
    pub context: Context,
}

impl Question {
    /// The ten best documents for a query.
    pub fn search() -> Self {
        Question::similar(Kind::Query, Kind::Doc)
    }

    /// The ten nearest items of the kind `to`, for a text of the kind `kind`.
    pub fn similar(kind: Kind, to: Kind) -> Self {
        Question { kind, to, k: 10, variant: None, vectors_only: false, explain: false, context: Context::default() }
    }
}

/// One result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The item's text or id.
    pub key: String,
    /// What it is.
    pub kind: Kind,
    /// Higher is better: a cosine, or the default model's mix.
    pub score: f32,
    /// A document's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What the score is made of, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<Parts>,
}

/// A text with its ranking, as the command line and the server write it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Answer<'a, T> {
    /// The text, as it was given.
    pub query: &'a str,
    /// Best first.
    pub results: &'a [T],
}

impl Space {
    /// The results for each of `texts`, best first. Text that the model knows nothing about gets none, and an item
    /// is never its own result. Many texts at once are faster than one at a time.
    pub fn answer(&self, texts: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let variant = question.variant.unwrap_or_else(|| self.usual_variant(question.kind, question.to));
        if self.is_mixed(question) { self.by_mix(texts, question) } else { self.by_cosine(texts, question, variant) }
    }

    /// Whether the model has items of this kind.
    pub fn holds(&self, kind: Kind) -> bool {
        self.info().items.contains_key(&kind)
    }

    /// Works out now what questions would otherwise work out when first asked, and indexes the spellings. This takes
    /// time and memory, which many questions repay. No answer changes.
    pub fn prepare(&self) -> Result<()> {
        for kind in [Kind::Doc, Kind::Site].into_iter().filter(|&kind| self.holds(kind)) {
            self.called("", kind).map(drop)?;
        }
        if self.info().model == Model::Joint {
            Reader::open(self)?.index_spellings();
            for kind in [Kind::Doc, Kind::Query].into_iter().filter(|&kind| self.holds(kind)) {
                Ranker::open(self, kind)?.prepare();
            }
        }
        Ok(())
    }

    fn by_cosine(&self, texts: &[&str], question: &Question, variant: Variant) -> Result<Vec<Vec<Hit>>> {
        let finder = self.finder(question.to, variant)?;
        let (need, profile) = (self.need(&question.context)?, self.profile(&question.context)?);
        let mut plain =
            texts.par_iter().map(|text| self.embed(text, question.kind, Some(variant))).collect::<Result<Vec<_>>>()?;
        plain.iter_mut().flatten().for_each(|vector| _ = normalise(vector));
        let steered: Vec<_> =
            plain.iter().map(|vector| steer(vector.as_ref()?, &need, &profile).or(vector.clone())).collect();
        let found = finder.nearest(&steered, question.k.saturating_add(1));
        let answer = |(at, found): (usize, Vec<(f32, u32)>)| {
            let (text, plain) = (texts[at], &plain[at]);
            let itself = if question.kind == question.to { self.find(text, question.kind)? } else { None };
            let hit = |(score, id): (f32, u32)| {
                let parts = plain.as_ref().filter(|_| question.explain).map(|plain| {
                    let own = cosine(finder.vectors, plain, id).unwrap_or_default();
                    let steering = if need.is_some() { Part::Session } else { Part::User };
                    [(Part::Vector, own), (steering, score - own)]
                        .into_iter()
                        .filter(|&(_, part)| part != 0.0)
                        .collect()
                });
                Ok(Hit { parts, ..self.hit(question.to, (score, id))? })
            };
            found.into_iter().filter(|&(_, id)| Some(id) != itself).take(question.k).map(hit).collect()
        };
        found.into_iter().enumerate().map(answer).collect()
    }

    pub(crate) fn hit(&self, kind: Kind, (score, id): (f32, u32)) -> Result<Hit> {
        let Item { key, title, .. } = self.item_at(kind, id)?;
        Ok(Hit { key, kind, score, title, parts: None })
    }
}
