//! Negative sampling: equation 4 of the Query2Vec paper.
//!
//! The loss of a pair (w, c) is −ln σ(w·c) − Σ ln σ(−w·n), over k terms n drawn by their count to the power ¾.
//! Pairs with one input share a draw, whose loss then counts once for each of them. The expected gradient is the
//! same, and far fewer rows are touched.

use fastrand::Rng;
use session2vec_kernels::{SharedMatrix, Target, logistic_step};

use crate::train::driver::Tally;

/// Draws rows in constant time, by Walker's alias method.
pub(super) struct Noise {
    /// For each row, the chance out of 2³² that it stands, and the row that is drawn in its place if not.
    slots: Vec<(u32, u32)>,
}

impl Noise {
    pub fn new(counts: &[u64]) -> Self {
        let mut shares: Vec<f64> = counts.iter().map(|&count| (count as f64).powf(0.75)).collect();
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        shares.iter_mut().for_each(|share| *share /= mean);
        let rows = 0..shares.len() as u32;
        let mut slots: Vec<(u32, u32)> = rows.clone().map(|row| (u32::MAX, row)).collect();
        let (mut light, mut heavy): (Vec<u32>, Vec<u32>) = rows.partition(|&row| shares[row as usize] < 1.0);
        while let (Some(row), Some(&alias)) = (light.pop(), heavy.last()) {
            let share = shares[row as usize];
            slots[row as usize] = ((share * f64::from(u32::MAX)) as u32, alias);
            shares[alias as usize] -= 1.0 - share;
            if shares[alias as usize] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Noise { slots }
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> u32 {
        let bits = rng.u64(..);
        let row = ((bits >> 32) * self.slots.len() as u64) >> 32;
        let (chance, alias) = self.slots[row as usize];
        std::hint::select_unpredictable((bits as u32) < chance, row as u32, alias)
    }
}

/// The output layer, shared by all threads.
pub(super) struct Negatives<'a> {
    pub outputs: SharedMatrix<'a>,
    pub noise: Noise,
    /// Negatives in a draw.
    pub count: usize,
    /// The most pairs that share a draw.
    pub sharing: usize,
}

impl<'a> Negatives<'a> {
    /// How many negatives an input with so many pairs takes.
    pub fn wanted(&self, pairs: usize) -> usize {
        pairs.div_ceil(self.sharing) * self.count
    }

    #[inline]
    pub fn prefetch(&self, rows: &[u32]) {
        rows.iter().for_each(|&row| self.outputs.row(row as usize).prefetch());
    }

    /// Learns to tell `targets` from `negatives` by `x`, and adds the step for `x` to `step`.
    #[inline]
    pub fn learn(
        &self,
        x: &[f32],
        [targets, negatives]: [&[u32]; 2],
        rate: f32,
        step: &mut [f32],
        scratch: &mut Vec<Target<'a>>,
    ) -> Tally {
        let mut climb = |rows: &[u32], label: f32, weight: f32| {
            scratch.clear();
            scratch.extend(rows.iter().map(|&row| Target { row: self.outputs.row(row as usize), label }));
            f64::from(weight) * logistic_step(x, scratch, rate * weight, step)
        };
        let weight = (targets.len() * self.count) as f32 / negatives.len() as f32;
        Tally { loss: climb(targets, 1.0, 1.0) + climb(negatives, 0.0, weight), examples: targets.len() as u64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::zeros;

    #[test]
    fn rows_are_drawn_by_their_count_to_the_power_of_three_quarters() {
        let (noise, mut rng, mut drawn) = (Noise::new(&[256, 81, 16, 16, 1]), Rng::with_seed(1), [0.0_f64; 5]);
        (0..108_000).for_each(|_| drawn[noise.draw(&mut rng) as usize] += 1.0);
        for (drawn, expected) in drawn.into_iter().zip([64e3_f64, 27e3, 8e3, 8e3, 1e3]) {
            assert!((drawn - expected).abs() < 4.0 * expected.sqrt(), "{drawn} is not {expected}");
        }
    }

    #[test]
    fn a_shared_draw_counts_once_for_each_pair() {
        let mut outputs = zeros(3, 1).unwrap();
        (0..3).for_each(|row| outputs.row_mut(row)[0] = [1.0, 2.0, -1.0][row]);
        let (mut x, mut step) = (vec![0.0; outputs.width()], vec![0.0; outputs.width()]);
        x[0] = 0.5;
        let layer =
            Negatives { outputs: SharedMatrix::new(&mut outputs), noise: Noise::new(&[1]), count: 1, sharing: 2 };
        assert_eq!([1, 2, 3].map(|pairs| layer.wanted(pairs)), [1, 1, 2]);
        let tally = layer.learn(&x, [&[0, 1], &[2]], 1.0, &mut step, &mut Vec::new());

        let loss = |x: f64| [x, 2.0 * x, x, x].map(|logit| (1.0 + (-logit).exp()).ln()).iter().sum::<f64>();
        assert!((tally.loss - loss(0.5)).abs() < 1e-4 && tally.examples == 2, "{tally:?}");
        assert!((f64::from(step[0]) - (loss(0.5) - loss(0.500_001)) / 1e-6).abs() < 1e-4, "{step:?}");
    }
}
