//! Runs lock-free stochastic gradient descent: threads, the falling rate, progress, loss and checkpoints.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use session2vec_corpus::{Event, Job};
use session2vec_data::Result;
use session2vec_train::{Checkpoints, Loss, State};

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

    fn learn(&self, worker: &mut Self::Worker, step: BlockStep, rng: &mut Rng) -> Result<Loss>;

    /// Hands back what the worker learnt and has not shared yet.
    fn retire(&self, worker: Self::Worker);

    /// All that it has learnt, while no worker is out.
    fn state(&mut self) -> State<'_>;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub epochs: u32,
    pub rate: f32,
    pub seed: u64,
}

/// A block to learn from, and how.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockStep {
    pub block: usize,
    pub rate: f32,
    pub is_first_epoch: bool,
    pub is_last_epoch: bool,
    seed: u64,
}

impl Schedule {
    /// The turns of each epoch.
    pub fn turns(self, blocks: usize) -> impl Iterator<Item = Vec<BlockStep>> {
        let mut rng = Rng::with_seed(self.seed);
        let mut order = Vec::from_iter(0..blocks);
        (0..self.epochs as usize).map(move |epoch| {
            rng.shuffle(&mut order);
            let turn = |(at, &block)| {
                let done = (epoch * blocks + at) as f64 / (blocks * self.epochs as usize) as f64;
                BlockStep {
                    block,
                    rate: self.rate * (1.0 - done).max(LAST_RATE) as f32,
                    is_first_epoch: epoch == 0,
                    is_last_epoch: epoch + 1 == self.epochs as usize,
                    seed: rng.u64(..),
                }
            };
            order.iter().enumerate().map(turn).collect()
        })
    }
}

/// All that a checkpoint holds besides the learner's state.
#[derive(Default, Serialize, Deserialize)]
struct Position {
    losses: Vec<f64>,
    /// Of the epoch under way.
    turns: usize,
    total: Loss,
}

/// Trains on the current thread pool, from a checkpoint if there is one, and returns each epoch's mean loss.
pub(crate) fn run(
    learner: &mut impl Learner,
    schedule: Schedule,
    name: &str,
    checkpoints: &Checkpoints,
    job: Job<'_>,
) -> Result<Vec<f64>> {
    let blocks = learner.blocks();
    job.tell(Event::Stage { name, steps: Some(blocks as u64 * u64::from(schedule.epochs)) })?;
    let mut at: Position = checkpoints.resume(learner.state(), job)?.unwrap_or_default();
    job.tell(Event::Advanced((at.losses.len() * blocks + at.turns) as u64))?;
    for (number, turns) in (1..).zip(schedule.turns(blocks)).skip(at.losses.len()) {
        while at.turns < blocks {
            let (taken, total) = take_turns(learner, &turns[at.turns..], || checkpoints.is_due(), job)?;
            at.turns += taken;
            at.total += total;
            if checkpoints.is_due() && (number, at.turns) != (schedule.epochs, blocks) {
                checkpoints.save(&at, learner.state(), job)?;
            }
        }
        let loss = at.total.mean()?;
        at = Position { losses: [at.losses, vec![loss]].concat(), ..Position::default() };
        job.tell(Event::Epoch { number, of: schedule.epochs, loss })?;
    }
    Ok(at.losses)
}

/// Takes `turns` until they end or it `should_pause`, and says how many it took.
pub(crate) fn take_turns(
    learner: &impl Learner,
    turns: &[BlockStep],
    should_pause: impl Fn() -> bool + Sync,
    job: Job<'_>,
) -> Result<(usize, Loss)> {
    let threads = rayon::current_num_threads().min(learner.blocks() / BLOCKS_PER_THREAD).max(1);
    let next = AtomicUsize::new(0);
    let work = || -> Result<Loss> {
        let mut worker = learner.worker(threads)?;
        let mut total = Loss::default();
        while let Some(&step) = turns.get(next.fetch_add(1, Ordering::Relaxed)) {
            total += learner.learn(&mut worker, step, &mut Rng::with_seed(step.seed))?.rounded();
            total.mean()?;
            job.tell(Event::Advanced(1))?;
            if should_pause() {
                break;
            }
        }
        learner.retire(worker);
        Ok(total)
    };
    // One thread's failure leaves the others no turns.
    let work = |_| work().inspect_err(|_| next.store(turns.len(), Ordering::Relaxed));
    let mut total = Loss::default();
    for part in (0..threads).into_par_iter().with_max_len(1).map(work).collect::<Result<Vec<_>>>()? {
        total += part;
    }
    Ok((next.into_inner().min(turns.len()), total))
}
