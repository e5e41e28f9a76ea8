//! The default model's ranker: a weighted sum of features, and any trees that did better than that alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_data::{Kind, Result};
use session2vec_format::section;
use session2vec_kernels::softmax;
use session2vec_store::TopK;
use strum::VariantArray;

use super::confidence::Calibration;
use super::features::{Candidates, Feature, Features};
use super::linear::LinearRanker;
use super::trees::{Tree, add_scores};
use crate::space::cached;
use crate::{Part, Parts, Space};

/// The rankers of documents and of queries, where training could fit them.
pub type Rankers = BTreeMap<Kind, FittedRanker>;

/// The chance that a candidate is the one chosen is the softmax of the scores.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FittedRanker {
    /// Added to the linear score.
    #[serde(default)]
    pub trees: Vec<Tree>,
    /// A model of format 1 has none, and gives no confidence.
    #[serde(default)]
    pub calibration: Option<Calibration>,
    /// The weighted sum.
    #[serde(flatten)]
    pub linear: LinearRanker,
}

impl FittedRanker {
    /// The ranker of a model that has nothing to fit one to.
    pub fn prior() -> Self {
        FittedRanker { trees: Vec::new(), calibration: Some(Calibration::PRIOR), linear: LinearRanker::prior() }
    }

    /// This model's ranker of `kind`.
    pub(crate) fn saved(space: &Space, kind: Kind) -> Result<&Self> {
        cached(&space.cache.rankers[kind], || {
            let fitted = space.file().json::<Rankers>(section::RANKERS)?.remove(&kind);
            fitted.map_or_else(|| space.file().json(section::PRIOR_RANKER), Ok)
        })
    }

    /// Goes back to the prior for all that it learnt of fields.
    pub fn forget_fields(&mut self) {
        self.trees.clear();
        for &feature in Feature::VARIANTS.iter().filter(|feature| feature.part() == Part::Fields) {
            self.linear.0[feature as usize] = feature.prior_weight();
        }
    }

    /// The score of each candidate.
    pub fn scores(&self, candidates: &Candidates) -> Vec<f32> {
        let mut scores: Vec<f32> = candidates.features.iter().map(|features| self.linear.score(features)).collect();
        add_scores(&self.trees, &candidates.features, &mut scores);
        scores
    }

    /// The `k` best of the candidates, as `(score, place)`.
    pub fn best(&self, candidates: &Candidates, k: usize) -> Vec<(f32, u32)> {
        TopK::of(k, self.scores(candidates).into_iter().zip(0..))
    }

    /// For each of the candidates, whose `scores` these are, the chance that it is what the person wants.
    pub(crate) fn confidences(&self, candidates: &Candidates, scores: &[f32]) -> Option<Vec<f32>> {
        let among = self.calibration.filter(|_| !scores.is_empty())?.chance(candidates.evidence);
        let mut chances = scores.to_vec();
        softmax(&mut chances);
        chances.iter_mut().for_each(|chance| *chance *= among);
        Some(chances)
    }

    /// The score by its sources, for `--explain`.
    pub(crate) fn parts(&self, features: &Features) -> Parts {
        let weighted = Feature::VARIANTS.iter().zip(self.linear.0).filter(|(feature, _)| features[**feature] != 0.0);
        let weighted = weighted.map(|(&feature, weight)| (feature, weight * features[feature]));
        let mut parts = Parts::new();
        for (feature, part) in weighted.chain(self.trees.iter().flat_map(|tree| tree.steps(features))) {
            *parts.entry(feature.part()).or_default() += part;
        }
        parts
    }
}
