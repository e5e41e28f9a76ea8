//! x
use super::signals::{Parts, Signal, Signals};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use strum::VariantArray;
pub(crate) type Mixes = BTreeMap<crate::Kind, Mix>;
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mix {}
impl Mix {
    pub fn score(&self, signals: &Signals) -> f32 {
        Signal::VARIANTS.iter().map(|&s| s.usual_weight() * signals[s]).sum()
    }
    pub fn parts(&self, signals: &Signals) -> Parts {
        let mut p = Parts::new();
        for &s in Signal::VARIANTS {
            *p.entry(s.part()).or_default() += s.usual_weight() * signals[s];
        }
        p
    }
}
