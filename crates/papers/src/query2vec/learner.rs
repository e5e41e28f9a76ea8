//! One thread's pass over a block of Query2Vec's examples.

use fastrand::Rng;
use session2vec_data::Result;
use session2vec_kernels::{SharedMatrix, SharedRow, add_to_rows, negative_step, sum_rows};
use session2vec_train::{Loss, State};

use super::examples::{Example, Examples, Input, Pairing};
use super::negatives::{Draws, Negatives};
use super::passages::{Passages, Scratch};
use crate::word2vec::driver::{BlockStep, Learner};
use crate::word2vec::hierarchical::{Hierarchical, TreeTop};

/// How an input predicts a term.
pub(super) enum Output<'a> {
    Negatives(Negatives<'a>),
    Tree(Hierarchical<'a>),
}

pub(super) struct Query2VecLearner<'a> {
    pub passages: Passages<'a>,
    pub pairing: Pairing<'a>,
    /// By gram.
    pub weights: [f32; 4],
    pub terms: SharedMatrix<'a>,
    pub queries: SharedMatrix<'a>,
    pub output: Output<'a>,
    pub width: usize,
}

#[derive(Default)]
pub(super) struct Worker {
    scratch: Scratch,
    examples: Examples,
    top: Option<TreeTop>,
}

impl Query2VecLearner<'_> {
    #[inline]
    fn row(&self, input: Input) -> SharedRow<'_> {
        match input {
            Input::Term(row) => self.terms.row(row as usize),
            Input::Query(row) => self.queries.row(row as usize),
        }
    }

    fn rate(&self, example: &Example, rate: f32) -> f32 {
        rate * self.weights[example.gram as usize]
    }

    fn by_negatives(&self, layer: &Negatives<'_>, examples: &Examples, rate: f32, rng: &mut Rng) -> Loss {
        let mut draws = Draws::default();
        let mut total = Loss::default();
        for (at, example) in examples.list.iter().enumerate() {
            // A word is a target of the words before it, so its rows are fetched more than a window ahead.
            if let Some(ahead) = examples.list.get(at + self.pairing.window + 2) {
                self.row(ahead.input).prefetch();
                if let Input::Term(row) = ahead.input {
                    layer.outputs.row(row as usize).prefetch();
                }
            }
            let contrast = layer.against(examples.targets_of(example), &mut draws, rng);
            let loss = negative_step(self.row(example.input), &layer.outputs, contrast, self.rate(example, rate));
            total += Loss { loss: loss.into(), examples: contrast.targets.len() as u64 };
        }
        total
    }

    fn by_tree(&self, tree: &Hierarchical<'_>, top: &mut TreeTop, examples: &Examples, rate: f32) -> Loss {
        let mut x = vec![0.0; self.width];
        let mut step = vec![0.0; self.width];
        let mut total = Loss::default();
        for example in &examples.list {
            let input = [self.row(example.input)];
            x.fill(0.0);
            step.fill(0.0);
            sum_rows(&mut x, &input, 1.0);
            for &target in examples.targets_of(example) {
                total += tree.learn(top, &x, target, self.rate(example, rate), &mut step);
            }
            add_to_rows(&input, &step, 1.0);
        }
        total
    }
}

impl Learner for Query2VecLearner<'_> {
    type Worker = Worker;

    fn blocks(&self) -> usize {
        self.passages.blocks()
    }

    fn worker(&self, threads: usize) -> Result<Worker> {
        let top = if let Output::Tree(tree) = &self.output { Some(tree.top(threads)?) } else { None };
        Ok(Worker { top, ..Worker::default() })
    }

    fn learn(
        &self,
        Worker { scratch, examples, top }: &mut Worker,
        BlockStep { block, rate, .. }: BlockStep,
        rng: &mut Rng,
    ) -> Result<Loss> {
        examples.clear();
        self.passages.for_each(block, scratch, |passage| examples.add(passage, self.pairing, rng))?;
        Ok(match (&self.output, top) {
            (Output::Negatives(layer), _) => self.by_negatives(layer, examples, rate, rng),
            (Output::Tree(tree), Some(top)) => self.by_tree(tree, top, examples, rate),
            (Output::Tree(_), None) => unreachable!("a tree's worker has its top"),
        })
    }

    fn retire(&self, worker: Worker) {
        if let (Output::Tree(tree), Some(mut top)) = (&self.output, worker.top) {
            tree.merge(&mut top);
        }
    }

    fn state(&mut self) -> State<'_> {
        let outputs = match &mut self.output {
            Output::Negatives(layer) => layer.outputs.values_mut(),
            Output::Tree(tree) => tree.values_mut(),
        };
        State { tables: vec![self.terms.values_mut(), self.queries.values_mut(), outputs], on_disk: None }
    }
}
