//! The default model's ranker: a weighted sum of features.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_data::{Kind, Result};
use session2vec_format::section;
use session2vec_kernels::dot;
use session2vec_store::TopK;
use strum::{EnumCount, VariantArray};

use super::features::{Candidates, Feature, Features};
use crate::space::cached;
use crate::{Parts, Space};

/// The rankers of documents and of queries, where training could fit them.
pub type Rankers = BTreeMap<Kind, LinearRanker>;

/// score = Σ weight · feature. The chance that a candidate is the one chosen is the softmax of the scores.
///
/// Weights are saved by name. One that a model lacks is zero, so it ranks as it was tuned when features are added.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<String, f32>", into = "BTreeMap<String, f32>")]
pub struct LinearRanker(pub [f32; Feature::COUNT]);

impl LinearRanker {
    /// The weights that training starts from.
    pub fn prior() -> Self {
        let weight = |feature: Feature| feature.prior_weight().max(feature.lowest_weight());
        LinearRanker(std::array::from_fn(|at| weight(Feature::VARIANTS[at])))
    }

    /// The weights that the training of this model started from.
    pub(crate) fn saved_prior(space: &Space) -> Result<Self> {
        let weights =
            cached(&space.cache.prior_weights, || Ok(space.file().json::<Self>(section::PRIOR_RANKER)?.0.into()))?;
        Ok(LinearRanker(std::array::from_fn(|at| weights[at])))
    }

    /// This model's ranker of `kind`.
    pub(crate) fn saved(space: &Space, kind: Kind) -> Result<Self> {
        let weights = cached(&space.cache.ranker_weights[kind], || {
            let fitted = space.file().json::<Rankers>(section::RANKERS)?.remove(&kind);
            Ok(fitted.map_or_else(|| LinearRanker::saved_prior(space), Ok)?.0.into())
        })?;
        Ok(LinearRanker(std::array::from_fn(|at| weights[at])))
    }

    /// The score of one candidate.
    #[inline]
    pub fn score(&self, features: &Features) -> f32 {
        dot(&self.0, &features.0)
    }

    /// The `k` best of the candidates, as `(score, place)`.
    pub fn best(&self, candidates: &Candidates, k: usize) -> Vec<(f32, u32)> {
        TopK::of(k, candidates.features.iter().map(|features| self.score(features)).zip(0..))
    }

    /// The score by its sources, for `--explain`.
    pub(crate) fn parts(&self, features: &Features) -> Parts {
        let mut parts = Parts::new();
        for (&feature, weight) in Feature::VARIANTS.iter().zip(self.0) {
            if features[feature] != 0.0 {
                *parts.entry(feature.part()).or_default() += weight * features[feature];
            }
        }
        parts
    }
}

impl TryFrom<BTreeMap<String, f32>> for LinearRanker {
    type Error = String;

    fn try_from(weights: BTreeMap<String, f32>) -> Result<Self, String> {
        let mut ranker = LinearRanker([0.0; Feature::COUNT]);
        // A later version's feature can be passed over only if it has no weight.
        for (name, weight) in weights.into_iter().filter(|&(_, weight)| weight != 0.0) {
            let feature: Feature = name.parse().map_err(|_| format!("it ranks by {name:?}"))?;
            ranker.0[feature as usize] = weight;
        }
        Ok(ranker)
    }
}

impl From<LinearRanker> for BTreeMap<String, f32> {
    fn from(ranker: LinearRanker) -> Self {
        Feature::VARIANTS.iter().map(Feature::to_string).zip(ranker.0).collect()
    }
}
