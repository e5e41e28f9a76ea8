//! Settings with the gaps filled, from the model's defaults and the size of its input.

use session2vec_corpus::{Job, Settings};
use session2vec_data::Result;
use session2vec_format::Info;

use super::driver::Schedule;
use crate::estimates;

/// word2vec's number, which only the budget lowers.
const FEWEST_EPOCHS: u64 = 5;
const MOST_EPOCHS: u64 = 100;

/// What a model uses where the user says nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Defaults {
    pub dim: usize,
    pub rate: f32,
    /// Where the budget cuts the epochs, the rate makes up for them, as far as this.
    pub most_rate: f32,
    pub subsample: f64,
    /// Epochs are added until the average item has been seen this often, because small inputs need many passes.
    pub visits: u64,
    /// They stop short of that once this many examples have been seen.
    pub budget: u64,
    /// The least count of an item with a vector, in the largest inputs.
    pub most_min_count: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub dim: usize,
    pub min_count: u32,
    cut_to_fit: bool,
    pub subsample: f64,
    pub schedule: Schedule,
}

impl Plan {
    /// `counts` says how often each item occurs in one epoch.
    pub fn new(settings: &Settings, defaults: Defaults, counts: &[u64]) -> Self {
        let examples = counts.iter().sum::<u64>();
        let items = counts.iter().filter(|&&count| count > 0).count() as u64;
        let wanted = (defaults.visits * items).div_ceil(examples.max(1)).clamp(FEWEST_EPOCHS, MOST_EPOCHS);
        let epochs = wanted.min(defaults.budget.div_ceil(examples.max(1))) as u32;
        let shortfall = if settings.epochs.is_some() { 1.0 } else { wanted as f32 / epochs.max(1) as f32 };
        let rate = (defaults.rate * shortfall).min(defaults.most_rate);
        let min_count = match examples {
            ..10_000_000 => 1,
            10_000_000..100_000_000 => 2,
            _ => defaults.most_min_count,
        };
        Plan {
            dim: settings.dim.unwrap_or(defaults.dim),
            min_count: settings.min_count.unwrap_or(min_count),
            cut_to_fit: false,
            subsample: settings.subsample.unwrap_or(defaults.subsample),
            schedule: Schedule {
                epochs: settings.epochs.unwrap_or(epochs),
                rate: settings.learning_rate.unwrap_or(rate),
                seed: settings.seed,
            },
        }
    }

    /// Raises the least count until there is room for the rows. Each of `tables` is how often its items occur, and how
    /// many rows each needs. The model will be saved with `items` items.
    pub fn fitted(self, tables: &[(&[u64], usize)], items: usize, job: Job<'_>) -> Result<Self> {
        let min_count = estimates::min_count(job, tables, items, self.dim, self.min_count)?;
        Ok(Plan { min_count, cut_to_fit: min_count > self.min_count, ..self })
    }

    /// The part of a model's description that training decides.
    pub fn info(self, losses: Vec<f64>) -> Info {
        let Plan { dim, min_count, cut_to_fit, subsample, schedule } = self;
        Info {
            dim,
            min_count,
            cut_to_fit,
            subsample,
            epochs: schedule.epochs,
            learning_rate: schedule.rate,
            losses,
            ..Info::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_makes_up_for_epochs_that_the_budget_cuts() {
        let defaults = Defaults {
            dim: 8,
            rate: 0.25,
            most_rate: 1.0,
            subsample: 0.0,
            visits: 100,
            budget: 1000,
            most_min_count: 2,
        };
        let schedule = |settings: &Settings, items: usize| {
            let Schedule { epochs, rate, .. } = Plan::new(settings, defaults, &vec![10; items]).schedule;
            (epochs, rate)
        };
        assert_eq!([10, 20, 100].map(|items| schedule(&Settings::default(), items)), [(10, 0.25), (5, 0.5), (1, 1.0)]);
        assert_eq!(schedule(&Settings { epochs: Some(2), ..Settings::default() }, 100), (2, 0.25));
        assert_eq!(schedule(&Settings { learning_rate: Some(0.125), ..Settings::default() }, 100), (1, 0.125));
    }
}
