//! What is known of the person asking, as vectors: the session so far, and their profile.

use session2vec_data::{Kind, Result};
use session2vec_kernels::{add_scaled, normalise};

use crate::{Context, ContextVectors, Space};

impl Space {
    /// The need of the session so far, as a unit vector, or `None` if the model knows nothing of it.
    ///
    /// It is the direction of Σ decayᵃᵍᵉ · unit vector, over the earlier queries and the clicked documents.
    pub fn need(&self, context: &Context) -> Result<Option<Vec<f32>>> {
        self.need_by(context, |text, kind| self.embed(text, kind, Some(self.default_variant(kind, Kind::Query))))
    }

    /// The same, where `embed` gives each query's and document's vector.
    pub(super) fn need_by(
        &self,
        context: &Context,
        embed: impl Fn(&str, Kind) -> Result<Option<Vec<f32>>>,
    ) -> Result<Option<Vec<f32>>> {
        let mut need = vec![0.0; self.info().dim];
        for (kind, texts) in [(Kind::Query, &context.after), (Kind::Doc, &context.clicked)] {
            for (text, age) in texts.iter().rev().zip(0..) {
                // An id that is not in the model says nothing, whatever words it looks like.
                let is_unknown_id = kind == Kind::Doc && self.find(text, kind)?.is_none();
                if let Some(mut vector) = embed(text, kind)?.filter(|_| !is_unknown_id) {
                    normalise(&mut vector);
                    add_scaled(&mut need, &vector, self.parameters().session_decay.powi(age));
                }
            }
        }
        Ok((normalise(&mut need) > 0.0).then_some(need))
    }

    /// `context` in this model's terms, for ranking items of the kind `to`.
    pub fn context_vectors(&self, context: &Context, to: Kind) -> Result<ContextVectors> {
        let seen = match to {
            Kind::Doc if self.holds(to) => &context.clicked[..],
            Kind::Query if self.holds(to) => &context.after,
            _ => &[],
        };
        Ok(ContextVectors {
            need: self.need(context)?,
            profile: context.user.as_ref().map_or(Ok(None), |user| self.embed(user, Kind::User, None))?,
            seen: seen.iter().filter_map(|item| self.find(item, to).transpose()).collect::<Result<_>>()?,
            weight: self.parameters().context_weight,
        })
    }
}
