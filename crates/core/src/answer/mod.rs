//! Answers from a space: vectors, neighbours and rankings.

mod embed;
mod scan;

use serde::Serialize;
use session2vec_kernels::normalise;

use crate::{Kind, Result, Space, Variant};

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
}

impl Question {
    /// The ten best documents for a query.
    pub fn search() -> Self {
        Question::similar(Kind::Query, Kind::Doc)
    }

    /// The ten nearest items of the kind `to`, for a text of the kind `kind`.
    pub fn similar(kind: Kind, to: Kind) -> Self {
        Question { kind, to, k: 10, variant: None }
    }
}

/// One result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The item's text or id.
    pub key: String,
    /// What it is.
    pub kind: Kind,
    /// Higher is better.
    pub score: f32,
    /// A document's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Space {
    /// The results for each of `texts`, best first. Text that the model knows nothing about gets none, and an item
    /// is never its own result. Many texts at once are faster than one at a time.
    pub fn answer(&self, texts: &[&str], question: &Question) -> Result<Vec<Vec<Hit>>> {
        let variant = question.variant.unwrap_or_else(|| self.usual_variant(question.kind, question.to));
        let vectors = self.vectors(question.to, variant)?;
        let mut asked =
            texts.iter().map(|text| self.embed(text, question.kind, Some(variant))).collect::<Result<Vec<_>>>()?;
        for vector in asked.iter_mut().flatten() {
            normalise(vector);
        }
        let nearest = scan::nearest(vectors, &asked, question.k.saturating_add(1));
        let answer = |(text, mut found): (&&str, Vec<(f32, u32)>)| {
            if question.kind == question.to {
                let itself = self.find(text, question.kind)?;
                found.retain(|&(_, id)| Some(id) != itself);
            }
            found.into_iter().take(question.k).map(|(score, id)| self.hit(question.to, id, score)).collect()
        };
        texts.iter().zip(nearest).map(answer).collect()
    }

    fn hit(&self, kind: Kind, id: u32, score: f32) -> Result<Hit> {
        let title = if kind == Kind::Doc { self.titles()?.get(id) } else { "" };
        let title = (!title.is_empty()).then(|| title.to_string());
        Ok(Hit { key: self.items(kind)?.keys.get(id).into(), kind, score, title })
    }
}
