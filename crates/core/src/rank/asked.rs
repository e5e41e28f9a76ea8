//! A query as the ranker takes it.

use session2vec_kernels::{add_scaled, normalise};

use super::reader::{Reading, Title};

/// How far the session, and the user, each turn a query's vector.
const STEERING: f32 = 0.5;

/// A query, and what is known of the person asking.
#[derive(Clone, Debug)]
pub(crate) struct Asked {
    /// `None` if the model knows nothing about it.
    pub reading: Option<Reading>,
    /// Its number, if the model holds this very query.
    pub query: Option<u32>,
    /// The unit vectors of the session so far, and of the user.
    pub need: Option<Vec<f32>>,
    pub profile: Option<Vec<f32>>,
    /// Those of the items being ranked that the session has had already.
    pub seen: Vec<u32>,
    /// Items to score whether or not anything suggests them.
    pub also: Vec<u32>,
    /// Documents to score that the model does not hold.
    pub new_titles: Vec<Title>,
}

impl Asked {
    pub fn vector(&self) -> Option<Vec<f32>> {
        Some(self.reading.as_ref()?.vector.clone())
    }
}

/// A query's unit vector, turned towards the session and the user. `None` if neither is known.
pub(crate) fn steer(query: &[f32], need: &Option<Vec<f32>>, profile: &Option<Vec<f32>>) -> Option<Vec<f32>> {
    need.as_ref().or(profile.as_ref())?;
    let mut vector = query.to_vec();
    need.iter().chain(profile).for_each(|other| add_scaled(&mut vector, other, STEERING));
    (normalise(&mut vector) > 0.0).then_some(vector)
}
