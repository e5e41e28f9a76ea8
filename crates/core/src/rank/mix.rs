//! How much each signal counts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use session2vec_kernels::dot;
use strum::{EnumCount, VariantArray};

use super::signals::{Candidates, Parts, Signal, Signals};
use crate::Kind;
use crate::space::scan::Best;

/// The mix for documents and the mix for queries, where training could choose them.
pub(crate) type Mixes = BTreeMap<Kind, Mix>;

/// A weight for each signal. A score is their weighted sum, and its exponential is in proportion to the chance
/// that the item is the one chosen.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "BTreeMap<Signal, f32>", into = "BTreeMap<Signal, f32>")]
pub(crate) struct Mix(pub [f32; Signal::COUNT]);

impl Default for Mix {
    fn default() -> Self {
        Mix(std::array::from_fn(|at| Signal::VARIANTS[at].usual_weight()))
    }
}

impl Mix {
    pub fn score(&self, signals: &Signals) -> f32 {
        dot(&self.0, &signals.0)
    }

    /// The `k` best of the candidates, as `(score, place)`.
    pub fn best(&self, candidates: &Candidates, k: usize) -> Vec<(f32, u32)> {
        let mut best = Best::new(k);
        (0..).zip(&candidates.signals).for_each(|(place, signals)| best.offer(self.score(signals), place));
        best.into_sorted()
    }

    pub fn parts(&self, signals: &Signals) -> Parts {
        let mut parts = Parts::new();
        for (&signal, weight) in Signal::VARIANTS.iter().zip(self.0).filter(|&(&signal, _)| signals[signal] != 0.0) {
            *parts.entry(signal.part()).or_default() += weight * signals[signal];
        }
        parts
    }
}

// Weights are saved by name, so a later version can add a signal and still rank an older model as it was tuned.
impl From<BTreeMap<Signal, f32>> for Mix {
    fn from(weights: BTreeMap<Signal, f32>) -> Self {
        Mix(std::array::from_fn(|at| weights.get(&Signal::VARIANTS[at]).copied().unwrap_or(0.0)))
    }
}

impl From<Mix> for BTreeMap<Signal, f32> {
    fn from(mix: Mix) -> Self {
        Signal::VARIANTS.iter().copied().zip(mix.0).collect()
    }
}
