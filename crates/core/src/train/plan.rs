//! Settings with the gaps filled, from the model's defaults and the size of its input.

use super::driver::Schedule;
use crate::{Info, Settings};

/// word2vec's number, which only the budget lowers.
const FEWEST_EPOCHS: u64 = 5;
const MOST_EPOCHS: u64 = 100;

/// What a model uses where the user says nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Defaults {
    pub dim: usize,
    pub rate: f32,
    pub subsample: f64,
    /// Epochs are added until the average item has been seen this often, because small inputs need many passes.
    pub visits: u64,
    /// They stop short of that once this many examples have been seen.
    pub budget: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub dim: usize,
    pub min_count: u32,
    pub subsample: f64,
    pub schedule: Schedule,
}

impl Plan {
    /// `counts` says how often each item occurs in one epoch.
    pub fn new(settings: &Settings, defaults: Defaults, counts: &[u64]) -> Self {
        let (examples, items) = (counts.iter().sum::<u64>(), counts.iter().filter(|&&count| count > 0).count() as u64);
        let epochs = (defaults.visits * items).div_ceil(examples.max(1)).max(FEWEST_EPOCHS);
        let epochs = epochs.min(defaults.budget.div_ceil(examples.max(1))).min(MOST_EPOCHS) as u32;
        let min_count = match examples {
            ..10_000_000 => 1,
            10_000_000..100_000_000 => 2,
            _ => 5,
        };
        Plan {
            dim: settings.dim.unwrap_or(defaults.dim),
            min_count: settings.min_count.unwrap_or(min_count),
            subsample: settings.subsample.unwrap_or(defaults.subsample),
            schedule: Schedule {
                epochs: settings.epochs.unwrap_or(epochs),
                rate: settings.learning_rate.unwrap_or(defaults.rate),
                seed: settings.seed,
            },
        }
    }

    /// The part of a model's description that training decides.
    pub fn info(self, losses: Vec<f64>) -> Info {
        let Plan { dim, min_count, subsample, schedule } = self;
        Info {
            dim,
            min_count,
            subsample,
            epochs: schedule.epochs,
            learning_rate: schedule.rate,
            losses,
            ..Info::default()
        }
    }
}
