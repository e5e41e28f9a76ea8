//! One step of training: a sampled softmax over scaled cosines, descended by row-wise Adagrad (Duchi et al., 2011).
//!
//! loss = −ln softmax(cos(left, right) / τ − ln Q(right))\[answer\], over the batch's right texts. Each row then takes
//! the step −rate · gradient / √(Σ |gradient|²).
//!
//! Work is cut into pieces that depend on the batch alone, and each number is summed by one thread in one order,
//! so the result is the same on any number of threads.

use rayon::prelude::*;
use session2vec_data::Result;
use session2vec_kernels::{
    Matrix, SharedMatrix, View, add_scaled, add_to_rows, dot, multiply, normalise, scale, softmax, weighted_sum,
};
use session2vec_store::{Ragged, some};

use super::batch::Batch;
use super::training_set::TrainingSet;
use crate::checkpoint::State;
use crate::{Loss, zeros};

/// Adagrad starts its accumulators here, or a row's first faint gradient would move it a full step.
pub(super) const INITIAL_ACCUMULATOR: f32 = 10.0;
/// Texts to a piece of a matrix product.
const PIECE: usize = 128;

/// The table being trained, and the optimiser's state.
#[derive(Debug)]
pub(crate) struct Optimiser {
    pub table: Matrix,
    /// Each row's sum of squared gradients.
    pub accumulators: Vec<f32>,
    rate: f32,
    /// The batch's units: first their vectors, then their gradients.
    units: Matrix,
    texts: Matrix,
    text_gradients: Matrix,
    /// For each left and right text, the gradient of the loss by their logit.
    errors: Vec<f32>,
}

impl Optimiser {
    /// The optimiser before training.
    pub fn first(TrainingSet { encoder, hyperparameters, .. }: &TrainingSet<'_>) -> Result<Self> {
        Optimiser::new(encoder.first_table(hyperparameters.dim, !hyperparameters.seed)?, hyperparameters.rate)
    }

    fn new(table: Matrix, rate: f32) -> Result<Self> {
        let empty = || zeros(0, table.dim());
        let units = empty()?;
        let texts = empty()?;
        let text_gradients = empty()?;
        let accumulators = vec![INITIAL_ACCUMULATOR; table.rows()];
        Ok(Optimiser { accumulators, rate, units, texts, text_gradients, errors: Vec::new(), table })
    }

    pub fn state(&mut self) -> State<'_> {
        State { tables: vec![self.table.values_mut(), &mut self.accumulators], on_disk: None }
    }

    pub fn step(&mut self, batch: &Batch) -> Result<Loss> {
        let total = self.unit_gradients(batch)?;
        let units = &self.units;
        let rate = self.rate * batch.rate_share;
        let width = self.table.width();
        let mut accumulators: Vec<f32> = batch.rows.iter().map(|&row| self.accumulators[row as usize]).collect();
        // The batch's rows are distinct, so no two threads meet.
        let table = SharedMatrix::new(&mut self.table);
        accumulators.par_chunks_mut(PIECE).enumerate().for_each(|(piece, accumulators)| {
            let mut gradient = vec![0.0; width];
            for (slot, accumulator) in (piece * PIECE..).zip(accumulators) {
                if let Some(&ahead) = batch.rows.get(slot + 2) {
                    table.row(ahead as usize).prefetch();
                }
                weighted_sum(&mut gradient, units, &batch.units_of_row[slot as u32]);
                *accumulator += dot(&gradient, &gradient);
                add_to_rows(&[table.row(batch.rows[slot] as usize)], &gradient, -rate / accumulator.sqrt());
            }
        });
        batch
            .rows
            .iter()
            .zip(accumulators)
            .for_each(|(&row, accumulator)| self.accumulators[row as usize] = accumulator);
        Ok(total)
    }

    /// Leaves the gradient of the batch's summed loss by each unit in `self.units`.
    fn unit_gradients(&mut self, batch: &Batch) -> Result<Loss> {
        let lefts = batch.answers.len();
        let rights = batch.corrections.len();
        let inverse_temperature = batch.inverse_temperature;
        let width = self.table.width();
        compose(&mut self.units, &self.table, &batch.units, |_| ())?;
        let lengths = compose(&mut self.texts, &self.units, &batch.texts, normalise)?;
        grow(&mut self.text_gradients, lefts + rights)?;
        self.errors.resize(lefts * rights, 0.0);

        let (left, right) = self.texts.values()[..(lefts + rights) * width].split_at(lefts * width);
        let gradients = &mut self.text_gradients.values_mut()[..(lefts + rights) * width];
        let (left_gradients, right_gradients) = gradients.split_at_mut(lefts * width);
        let pieces = self.errors.par_chunks_mut(PIECE * rights).zip(left_gradients.par_chunks_mut(PIECE * width));
        let losses =
            pieces.zip(left.par_chunks(PIECE * width)).enumerate().map(|(piece, ((errors, gradients), left))| {
                multiply(errors, View::new(left, width), View::new(right, width).transposed(), inverse_temperature);
                let examples = (piece * PIECE..).zip(errors.chunks_mut(rights));
                let loss: f64 = examples.map(|(example, logits)| into_errors(logits, batch, example)).sum();
                multiply(gradients, View::new(errors, rights), View::new(right, width), inverse_temperature);
                through_normalising(gradients, left, &lengths[piece * PIECE..], width);
                loss
            });
        let loss = losses.collect::<Vec<f64>>().into_iter().sum();
        let errors = View::new(&self.errors, rights).transposed();
        let pieces = right_gradients.par_chunks_mut(PIECE * width).zip(right.par_chunks(PIECE * width));
        pieces.enumerate().for_each(|(piece, (gradients, right))| {
            multiply(
                gradients,
                errors.rows(piece * PIECE, right.len() / width),
                View::new(left, width),
                inverse_temperature,
            );
            through_normalising(gradients, right, &lengths[lefts + piece * PIECE..], width);
        });
        compose(&mut self.units, &self.text_gradients, &batch.texts_of_unit, |_| ())?;
        Ok(Loss { loss, examples: lefts as u64 })
    }
}

/// Turns one example's logits into their gradients, and returns its loss.
fn into_errors(logits: &mut [f32], batch: &Batch, example: usize) -> f64 {
    add_scaled(logits, &batch.corrections, 1.0);
    if let Some(itself) = some(batch.selves[example]) {
        logits[itself as usize] = f32::MIN;
    }
    softmax(logits);
    let answer = &mut logits[batch.answers[example] as usize];
    let loss = -f64::from(*answer).ln();
    *answer -= 1.0;
    loss
}

/// From gradients by unit vectors to gradients by the vectors of these `lengths` that they were scaled from.
fn through_normalising(gradients: &mut [f32], units: &[f32], lengths: &[f32], width: usize) {
    for ((gradient, unit), &length) in gradients.chunks_mut(width).zip(units.chunks(width)).zip(lengths) {
        let along = dot(gradient, unit);
        add_scaled(gradient, unit, -along);
        scale(gradient, if length > 0.0 { length.recip() } else { 0.0 });
    }
}

/// Sets a row of `out` to each list's weighted sum of rows of `table`, and returns what `finish` makes of each.
fn compose<T: Send>(
    out: &mut Matrix,
    table: &Matrix,
    lists: &Ragged<(u32, f32)>,
    finish: impl Fn(&mut [f32]) -> T + Sync,
) -> Result<Vec<T>> {
    grow(out, lists.len())?;
    let rows = out.values_mut().par_chunks_mut(table.width()).take(lists.len()).enumerate().with_min_len(64);
    let sum = |(list, row): (usize, &mut [f32])| {
        weighted_sum(row, table, &lists[list as u32]);
        finish(row)
    };
    Ok(rows.map(sum).collect())
}

fn grow(scratch: &mut Matrix, rows: usize) -> Result<()> {
    if scratch.rows() < rows {
        *scratch = zeros(rows + rows / 2, scratch.dim())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::randomise;
    use session2vec_store::NONE;

    #[test]
    fn gradients_match_finite_differences() {
        let texts: Ragged<(u32, f32)> = [
            vec![(0, 0.7), (1, 0.7)],
            vec![(2, 1.0)],
            vec![(1, 0.5), (3, 1.0)],
            vec![(0, 1.0)],
            vec![(2, 0.3), (3, 0.9)],
        ]
        .into_iter()
        .collect();
        let batch = Batch {
            inverse_temperature: 10.0,
            answers: vec![2, 0],
            selves: vec![NONE, 2],
            corrections: vec![0.3, 0.0, 1.0],
            units: (0..4).map(|row| [(row, 1.0)]).collect(),
            texts_of_unit: texts.transposed(|unit| unit),
            texts,
            ..Batch::default()
        };
        let mut table = zeros(4, 6).unwrap();
        randomise(&mut table, 1.0, 1);
        let mut optimiser = Optimiser::new(table, 0.1).unwrap();
        optimiser.unit_gradients(&batch).unwrap();
        let gradients = optimiser.units.values().to_vec();
        assert!(gradients.iter().any(|gradient| gradient.abs() > 1.0));
        for at in (0..4).flat_map(|row| (0..6).map(move |column| row * 16 + column)) {
            let mut loss_after = |change: f32| {
                optimiser.table.values_mut()[at] += change;
                optimiser.unit_gradients(&batch).unwrap().loss
            };
            let [above, below, _] = [0.005, -0.01, 0.005].map(&mut loss_after);
            let slope = ((above - below) / 0.01) as f32;
            assert!((slope - gradients[at]).abs() < 0.01 * (1.0 + slope.abs()), "{slope} is not {}", gradients[at]);
        }
    }
}
