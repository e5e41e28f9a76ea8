//! One thread's pass over a block of Query2Vec's examples.

use fastrand::Rng;
use session2vec_kernels::{SharedMatrix, SharedRow, add_to_rows, sum_rows};

use super::examples::{Example, Examples, Input, Pairing};
use super::negatives::Negatives;
use super::passages::{Passages, Scratch};
use crate::Result;
use crate::train::driver::{Learner, Tally};
use crate::train::hierarchical::{Hierarchical, TreeTop};

/// How an input predicts a term.
pub(super) enum Output<'a> {
    Negatives(Negatives<'a>),
    Tree(Hierarchical<'a>),
}

pub(super) struct Query2Vec<'a> {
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

impl Query2Vec<'_> {
    #[inline]
    fn row(&self, input: Input) -> SharedRow<'_> {
        match input {
            Input::Term(row) => self.terms.row(row as usize),
            Input::Query(row) => self.queries.row(row as usize),
        }
    }

    /// Takes a step for each example. `predict` gets its place, its input vector, its rate and the step to add to.
    #[inline]
    fn descend(
        &self,
        examples: &[Example],
        rate: f32,
        mut predict: impl FnMut(usize, &[f32], f32, &mut [f32]) -> Tally,
    ) -> Tally {
        let (mut x, mut step, mut tally) = (vec![0.0; self.width], vec![0.0; self.width], Tally::default());
        for (at, example) in examples.iter().enumerate() {
            if let Some(next) = examples.get(at + 1) {
                self.row(next.input).prefetch();
            }
            let input = [self.row(example.input)];
            x.fill(0.0);
            step.fill(0.0);
            sum_rows(&mut x, &input, 1.0);
            tally += predict(at, &x, rate * self.weights[example.gram as usize], &mut step);
            add_to_rows(&input, &step, 1.0);
        }
        tally
    }
}

impl Learner for Query2Vec<'_> {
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
        block: usize,
        rate: f32,
        rng: &mut Rng,
    ) -> Result<Tally> {
        examples.clear();
        self.passages.for_each(block, scratch, |passage| examples.add(passage, self.pairing, rng))?;
        let targets = |at: usize| examples.list.get(at).map_or(&[][..], |it| &examples.targets[it.targets.clone()]);
        Ok(match (&self.output, top) {
            (Output::Tree(tree), Some(top)) => self.descend(&examples.list, rate, |at, x, rate, step| {
                let mut tally = Tally::default();
                targets(at + 1).last().inspect(|&&new| tree.prefetch(new));
                targets(at).iter().for_each(|&target| tally += tree.learn(top, x, target, rate, step));
                tally
            }),
            (Output::Negatives(layer), _) => {
                let mut draw = |at: usize, rows: &mut Vec<u32>| {
                    rows.clear();
                    rows.extend((0..layer.wanted(targets(at).len())).map(|_| layer.noise.draw(rng)));
                    layer.prefetch(rows);
                };
                let (mut negatives, mut next, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
                draw(0, &mut next);
                self.descend(&examples.list, rate, |at, x, rate, step| {
                    std::mem::swap(&mut negatives, &mut next);
                    draw(at + 1, &mut next);
                    layer.learn(x, [targets(at), &negatives], rate, step, &mut scratch)
                })
            }
            (Output::Tree(_), None) => unreachable!("a tree's worker has its top"),
        })
    }

    fn retire(&self, worker: Worker) {
        if let (Output::Tree(tree), Some(mut top)) = (&self.output, worker.top) {
            tree.merge(&mut top);
        }
    }
}
