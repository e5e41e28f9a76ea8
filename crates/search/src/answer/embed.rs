//! From a text to its vector.

use session2vec_data::{Kind, Result, Variant};
use session2vec_kernels::{add_scaled, normalise};
use session2vec_text::url_words;

use crate::Space;

impl Space {
    /// The vector of `text` as an item of `kind`, or `None` if the model knows nothing about it.
    ///
    /// A document that is not in the model is taken to be a title, or a URL with words in it.
    pub fn embed(&self, text: &str, kind: Kind, variant: Option<Variant>) -> Result<Option<Vec<f32>>> {
        let variant = variant.unwrap_or_else(|| self.default_variant(kind, kind));
        let can_compose = match kind {
            Kind::Term => true,
            Kind::Query | Kind::Doc => self.model().composes(variant),
            Kind::Site | Kind::User => false,
        };
        // A model of `--text` alone holds no queries, and still gives them vectors.
        let mut vector = None;
        if self.holds(kind) || !can_compose {
            let vectors = self.vectors(kind, variant)?;
            vector = self.find(text, kind)?.map(|id| vectors.get(id));
        }
        if vector.is_none() && can_compose {
            let is_id_or_url = !text.contains(' ') && text.contains(|c: char| c.is_ascii_digit() || c == '/');
            let text = if kind == Kind::Doc && is_id_or_url { url_words(text) } else { text.into() };
            vector = self.model().compose(self, &text)?;
        }
        Ok(vector.filter(|vector| vector.iter().any(|&value| value != 0.0)))
    }

    /// The default vector of `text`, at unit length.
    pub fn direction(&self, text: &str, kind: Kind) -> Result<Option<Vec<f32>>> {
        Ok(self.embed(text, kind, None)?.and_then(unit))
    }
}

/// `vector` at unit length, unless it is zero.
pub(crate) fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    (normalise(&mut vector) > 0.0).then_some(vector)
}

/// The direction of `main` plus `weight` times `other`, or whichever of them there is.
pub(crate) fn blend(main: Option<Vec<f32>>, other: Option<&[f32]>, weight: f32) -> Option<Vec<f32>> {
    let Some(other) = other else { return main };
    let mut sum = main.unwrap_or_else(|| vec![0.0; other.len()]);
    add_scaled(&mut sum, other, weight);
    unit(sum)
}
