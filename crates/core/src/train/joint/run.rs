//! Training on one corpus, which can be paused, looked at and continued.

use session2vec_kernels::Matrix;

use super::batch::{Batch, Batches, Shape};
use super::encoder::Encoder;
use super::evidence::Evidence;
use super::lexicon::Lexicon;
use super::step::Optimiser;
use super::tasks::tasks;
use crate::corpus::{Corpus, Terms};
use crate::train::driver::Tally;
use crate::{Event, Info, Observer, Result};

/// The examples in a batch, and the rivals drawn at random for it.
const MOST_EXAMPLES: usize = 512;
const RIVALS: usize = 128;
/// A tiny log's examples are repeated up to this many an epoch.
const SMALLEST_EPOCH: f64 = 1024.0;

/// The choices that the trial run and the final run share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Design {
    pub dim: usize,
    pub min_count: u32,
    pub rate: f32,
    pub seed: u64,
}

impl Design {
    pub fn info(self) -> Info {
        Info { dim: self.dim, min_count: self.min_count, learning_rate: self.rate, ..Info::default() }
    }
}

#[derive(Debug)]
pub(crate) struct Run<'a> {
    pub corpus: &'a Corpus,
    pub terms: &'a Terms,
    pub evidence: Evidence,
    pub encoder: Encoder,
    /// The examples in an epoch.
    pub epoch_size: f64,
    shape: Shape,
    batches: Batches,
    next: Batch,
    optimiser: Optimiser,
    steps: u64,
}

impl<'a> Run<'a> {
    pub fn new(corpus: &'a Corpus, terms: &'a Terms, design: Design) -> Result<Self> {
        let (lexicon, evidence) = rayon::join(|| Lexicon::of(corpus, terms), || Evidence::of(corpus));
        let (encoder, evidence) = (Encoder::new(lexicon?, corpus, design.min_count), evidence?);
        let tasks = tasks(corpus, &encoder, &evidence);
        let epoch_size =
            tasks.iter().map(|task| task.size).reduce(|a, b| a + b).map_or(0.0, |size| size.max(SMALLEST_EPOCH));
        // A small log gets small batches, so that an epoch is still several steps.
        let examples = (epoch_size as usize / 16).clamp(1, MOST_EXAMPLES);
        let shape = Shape { examples, rivals: RIVALS };
        let mut batches = Batches::new(tasks, &encoder, shape, design.seed);
        let optimiser = Optimiser::new(encoder.first_table(design.dim, !design.seed)?, design.rate)?;
        Ok(Run {
            corpus,
            terms,
            evidence,
            epoch_size,
            shape,
            next: batches.next(&encoder),
            batches,
            encoder,
            optimiser,
            steps: 0,
        })
    }

    pub fn table(&self) -> &Matrix {
        &self.optimiser.table
    }

    /// How many steps that many epochs take.
    pub fn steps_in(&self, epochs: f64) -> u64 {
        (epochs * self.epoch_size / self.shape.examples as f64).ceil() as u64
    }

    /// Goes on until `epochs` have been trained in all, and returns the mean loss on the way.
    pub fn train_to(&mut self, epochs: f64, observer: Observer<'_>) -> Result<Option<f64>> {
        let mut tally = Tally::default();
        while self.steps < self.steps_in(epochs) {
            let (stepped, next) = rayon::join(|| self.optimiser.step(&self.next), || self.batches.next(&self.encoder));
            tally += stepped?;
            self.next = next;
            self.steps += 1;
            observer(Event::Advanced(1));
        }
        (tally.examples > 0).then(|| tally.mean()).transpose()
    }
}
