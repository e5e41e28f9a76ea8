//! Training on one corpus, which can be paused, looked at, saved and continued.

use serde::{Deserialize, Serialize};
use session2vec_corpus::{Event, Job};
use session2vec_data::Result;

use super::batch::{BatchPosition, Batches, MOST_EXAMPLES, NEGATIVES, Shape};
use super::optimiser::Optimiser;
use super::tasks::tasks;
use super::training_set::TrainingSet;
use crate::Loss;
use crate::checkpoint::Checkpoints;

/// A tiny log's examples are repeated up to this many an epoch.
const SMALLEST_EPOCH: f64 = 1024.0;

/// The batches of a training set, and how many have been learnt from.
#[derive(Debug)]
pub(crate) struct Run<'a> {
    pub set: &'a TrainingSet<'a>,
    /// The examples in an epoch.
    pub epoch_size: f64,
    shape: Shape,
    batches: Batches,
    steps: u64,
}

/// How far a run has got.
#[derive(Serialize, Deserialize)]
pub(crate) struct Position {
    steps: u64,
    place: BatchPosition,
}

impl<'a> Run<'a> {
    pub fn new(set: &'a TrainingSet<'a>) -> Result<Self> {
        let tasks = tasks(set)?;
        let epoch_size =
            tasks.iter().map(|task| task.size).reduce(|a, b| a + b).map_or(0.0, |size| size.max(SMALLEST_EPOCH));
        // A small log gets small batches, so that an epoch is still several steps.
        let shape = Shape { examples: (epoch_size as usize / 16).clamp(1, MOST_EXAMPLES), negatives: NEGATIVES };
        let batches = Batches::new(tasks, &set.encoder, shape, set.hyperparameters.seed);
        Ok(Run { set, epoch_size, shape, batches, steps: 0 })
    }

    pub fn position(&self) -> Position {
        Position { steps: self.steps, place: self.batches.place() }
    }

    pub fn go_to(&mut self, position: &Position) -> Result<()> {
        self.steps = position.steps;
        self.batches.go_to(&position.place, self.set)
    }

    /// Trains for `epochs`, from a checkpoint if there is one, and returns the mean loss of each.
    pub fn train(
        &mut self,
        optimiser: &mut Optimiser,
        epochs: f64,
        checkpoints: &Checkpoints,
        job: Job<'_>,
    ) -> Result<Vec<f64>> {
        job.tell(Event::Stage { name: "Training", steps: Some(self.steps_in(epochs)) })?;
        // The loss is that of the epoch under way.
        let mut total = Loss::default();
        let mut losses = Vec::new();
        if let Some((position, so_far, ended)) = checkpoints.resume(optimiser.state(), job)? {
            total = so_far;
            losses = ended;
            self.go_to(&position)?;
            job.tell(Event::Advanced(self.steps))?;
        }
        let of = if self.epoch_size > 0.0 { epochs.ceil() as u32 } else { 0 };
        for number in losses.len() as u32 + 1..=of {
            let end = epochs.min(number.into());
            loop {
                total += self.advance(optimiser, end, || checkpoints.is_due(), job)?;
                if self.steps >= self.steps_in(end) {
                    break;
                }
                checkpoints.save(&(self.position(), total, &losses), optimiser.state(), job)?;
            }
            let loss = std::mem::take(&mut total).mean()?;
            job.tell(Event::Epoch { number, of, loss })?;
            losses.push(loss);
        }
        Ok(losses)
    }

    /// Goes on until `epochs` have been trained in all, or it `should_pause`.
    pub fn advance(
        &mut self,
        optimiser: &mut Optimiser,
        epochs: f64,
        should_pause: impl Fn() -> bool,
        job: Job<'_>,
    ) -> Result<Loss> {
        let mut total = Loss::default();
        let end = self.steps_in(epochs);
        let mut next = (self.steps < end).then(|| self.batches.next(self.set)).transpose()?;
        while let Some(batch) = next {
            self.steps += 1;
            // No batch is drawn ahead of a pause, so the place among the batches is that of the steps.
            let goes_on = self.steps < end && !should_pause();
            let (stepped, drawn) =
                rayon::join(|| optimiser.step(&batch), || goes_on.then(|| self.batches.next(self.set)));
            total += stepped?.rounded();
            total.mean()?;
            next = drawn.transpose()?;
            job.tell(Event::Advanced(1))?;
        }
        Ok(total)
    }

    fn steps_in(&self, epochs: f64) -> u64 {
        (epochs * self.epoch_size / self.shape.examples as f64).ceil() as u64
    }
}

/// The most epochs that a run is given: the examples grow as the three-quarter power of an epoch's. With less than
/// half an epoch, whole topics of a large log would go unlearnt.
pub(crate) fn affordable_epochs(epoch_size: f64) -> f64 {
    ((20.0 * epoch_size.powf(0.75)).max(500_000.0) / epoch_size.max(1.0)).max(0.5)
}
