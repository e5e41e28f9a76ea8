//! Runs lock-free stochastic gradient descent: threads, the falling rate, progress and loss.

use std::ops::AddAssign;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use rayon::prelude::*;

use crate::{Error, Event, Observer, Result};

/// The rate falls in a line to this share of where it starts, as in word2vec.
const LAST_RATE: f64 = 1e-4;
/// With fewer blocks each, threads would mostly overwrite one another's work.
const BLOCKS_PER_THREAD: usize = 4;

/// A model's examples, in blocks, and what one thread does with a block.
pub(crate) trait Learner: Sync {
    /// A thread's own scratch space.
    type Worker;

    fn blocks(&self) -> usize;

    /// The scratch space for one of `threads` threads.
    fn worker(&self, threads: usize) -> Result<Self::Worker>;

    fn learn(&self, worker: &mut Self::Worker, block: usize, rate: f32, rng: &mut Rng) -> Result<Tally>;

    /// Hands back what the worker learnt and has not shared yet.
    fn retire(&self, worker: Self::Worker);
}

/// Loss, summed in `f64` so that it does not stall on a long run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub loss: f64,
    pub examples: u64,
}

impl Tally {
    pub fn of(loss: f64) -> Self {
        Tally { loss, examples: 1 }
    }

    /// The mean loss of an example, unless training has diverged.
    pub fn mean(self) -> Result<f64> {
        Some(self.loss / self.examples.max(1) as f64).filter(|mean| mean.is_finite()).ok_or(Error::Diverged)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.loss += other.loss;
        self.examples += other.examples;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub epochs: u32,
    pub rate: f32,
    pub seed: u64,
}

/// Trains on the current thread pool, and returns each epoch's mean loss.
pub(crate) fn run(learner: &impl Learner, schedule: Schedule, name: &str, observer: Observer<'_>) -> Result<Vec<f64>> {
    let threads = rayon::current_num_threads().min(learner.blocks() / BLOCKS_PER_THREAD).max(1);
    let steps = learner.blocks() as u64 * u64::from(schedule.epochs);
    observer(Event::Stage { name, steps: Some(steps) });
    let mut rng = Rng::with_seed(schedule.seed);
    let mut order: Vec<(usize, u64)> = (0..learner.blocks()).map(|block| (block, 0)).collect();
    let mut losses = Vec::new();
    for epoch in 0..schedule.epochs {
        rng.shuffle(&mut order);
        order.iter_mut().for_each(|(_, seed)| *seed = rng.u64(..));
        let next = AtomicUsize::new(0);
        let work = |_| -> Result<Tally> {
            let (mut worker, mut tally) = (learner.worker(threads)?, Tally::default());
            loop {
                let turn = next.fetch_add(1, Ordering::Relaxed);
                let Some(&(block, seed)) = order.get(turn) else { break };
                let done = (epoch as usize * order.len() + turn) as f64 / steps as f64;
                let rate = schedule.rate * (1.0 - done).max(LAST_RATE) as f32;
                tally += learner.learn(&mut worker, block, rate, &mut Rng::with_seed(seed))?;
                tally.mean()?;
                observer(Event::Advanced(1));
            }
            learner.retire(worker);
            Ok(tally)
        };
        let mut total = Tally::default();
        for tally in (0..threads).into_par_iter().with_max_len(1).map(work).collect::<Result<Vec<_>>>()? {
            total += tally;
        }
        let loss = total.mean()?;
        losses.push(loss);
        observer(Event::Epoch { number: epoch + 1, of: schedule.epochs, loss });
    }
    Ok(losses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_tally_still_moves() {
        let mut tally = Tally::of(2_f64.powi(27));
        tally += Tally::of(0.5);
        assert_eq!(tally.mean().unwrap(), 2_f64.powi(26) + 0.25);
    }
}
