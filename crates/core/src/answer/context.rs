//! What is known of the person asking: the session so far, and their profile.

use session2vec_kernels::{add_scaled, normalise};

use crate::{Kind, Result, Space};

/// Each step back in a session counts for this share of the one after it.
const DECAY: f32 = 0.6;

/// What came before a query.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// Earlier queries of the session, oldest first.
    pub after: Vec<String>,
    /// Documents clicked earlier in it, oldest first.
    pub clicked: Vec<String>,
    /// The user's id, for a model with profiles.
    pub user: Option<String>,
}

impl Space {
    /// The need of the session so far, as a unit vector, or `None` if the model knows nothing of it.
    pub fn need(&self, context: &Context) -> Result<Option<Vec<f32>>> {
        let mut need = vec![0.0; self.info().dim];
        for (kind, texts) in [(Kind::Query, &context.after), (Kind::Doc, &context.clicked)] {
            let variant = Some(self.usual_variant(kind, Kind::Query));
            for (text, age) in texts.iter().rev().zip(0..) {
                // An id that is not in the model says nothing, whatever words it looks like.
                let is_unknown_id = kind == Kind::Doc && self.find(text, kind)?.is_none();
                if let Some(mut vector) = self.embed(text, kind, variant)?.filter(|_| !is_unknown_id) {
                    normalise(&mut vector);
                    add_scaled(&mut need, &vector, DECAY.powi(age));
                }
            }
        }
        Ok((normalise(&mut need) > 0.0).then_some(need))
    }

    /// The user's unit vector, or `None` for no user or a new one.
    pub(crate) fn profile(&self, context: &Context) -> Result<Option<Vec<f32>>> {
        context.user.as_ref().map_or(Ok(None), |user| self.embed(user, Kind::User, None))
    }
}
