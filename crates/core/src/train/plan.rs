//! Settings with the gaps filled, from the model's defaults and the size of its input.

use session2vec_kernels::padded;

use super::driver::Schedule;
use crate::job::Job;
use crate::{Info, Result, Settings};

/// word2vec's number, which only the budget lowers.
const FEWEST_EPOCHS: u64 = 5;
const MOST_EPOCHS: u64 = 100;
/// The memory of the lists beside the tables, in training and saving: for each item, and more for each that has a row.
const ITEM_BYTES: usize = 32;
const ROW_BYTES: usize = 80;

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
        let (examples, items) = (counts.iter().sum::<u64>(), counts.iter().filter(|&&count| count > 0).count() as u64);
        let epochs = (defaults.visits * items).div_ceil(examples.max(1)).max(FEWEST_EPOCHS);
        let epochs = epochs.min(defaults.budget.div_ceil(examples.max(1))).min(MOST_EPOCHS) as u32;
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
                rate: settings.learning_rate.unwrap_or(defaults.rate),
                seed: settings.seed,
            },
        }
    }

    /// Raises the least count until there is room for the rows. Each of `tables` is how often its items occur, and how
    /// many rows each needs. The model will be saved with `items` items.
    pub fn fitted(self, tables: &[(&[u64], usize)], items: usize, job: Job<'_>) -> Result<Self> {
        let row = padded(self.dim) * size_of::<f32>();
        let rows =
            tables.iter().flat_map(|&(counts, rows)| counts.iter().map(move |&count| (count, rows * row + ROW_BYTES)));
        // Each thread has a block's session vectors and the tops of two trees.
        let room = job.holding(ITEM_BYTES * items + 4096 * row * rayon::current_num_threads())?.budget;
        let min_count = room.min_count(self.min_count, rows)?;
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
