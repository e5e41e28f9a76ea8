//! Negative sampling: equation 4 of the Query2Vec paper.
//!
//! The loss of a pair (w, c) is −ln σ(w·c) − Σ ln σ(−w·n), over k terms n drawn from [`Noise`]. Fetching those rows
//! from memory would be most of the work, so neighbouring pairs share them. The expected gradient stays as it is.

use fastrand::Rng;
use session2vec_kernels::{Contrast, SharedMatrix};

use super::noise::Noise;

/// Pairs with one input score their negatives once, with their number as the weight. More would overshoot.
const MOST_WEIGHT: usize = 10;
const FETCHED_AHEAD: usize = 4;
const DRAWN_TOGETHER: usize = 256;

/// The output layer, shared by all threads.
pub(super) struct Negatives<'a> {
    pub outputs: SharedMatrix<'a>,
    pub noise: Noise,
    /// Negatives for each pair: k.
    pub count: usize,
    /// How many pairs a drawn term serves, on average.
    pub sharing: usize,
}

/// Drawn terms, over which an input's negatives are a window that slides on by k every `sharing` pairs.
#[derive(Default)]
pub(super) struct Draws {
    rows: Vec<u32>,
    /// Where the window starts: a place, and a remainder in parts of `sharing`.
    start: usize,
    remainder: usize,
    fetched: usize,
}

impl Negatives<'_> {
    /// The negatives of the next input, which predicts `targets`.
    #[inline]
    pub fn against<'d>(&self, targets: &'d [u32], draws: &'d mut Draws, rng: &mut Rng) -> Contrast<'d> {
        let wanted = targets.len() * self.count;
        let most_weight = self.sharing.min(MOST_WEIGHT);
        let length = if targets.len() <= most_weight { 1 } else { targets.len().div_ceil(most_weight) } * self.count;
        if draws.start + length + FETCHED_AHEAD > draws.rows.len() {
            draws.rows.drain(..draws.start);
            draws.fetched -= std::mem::take(&mut draws.start);
            draws.rows.resize_with(draws.rows.len().max(length + DRAWN_TOGETHER), || self.noise.draw(rng));
        }
        let window = draws.start..draws.start + length;
        while draws.fetched < window.end + FETCHED_AHEAD {
            self.outputs.row(draws.rows[draws.fetched] as usize).prefetch();
            draws.fetched += 1;
        }
        let parts = draws.remainder + wanted;
        draws.start += parts / self.sharing;
        draws.remainder = parts % self.sharing;
        Contrast { targets, negatives: &draws.rows[window], weight: wanted as f32 / length as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use session2vec_train::zeros;

    #[test]
    fn each_pair_has_its_negatives_and_a_draw_serves_as_many_pairs_as_asked() {
        let mut outputs = zeros(1 << 20, 1).unwrap();
        for sharing in [1, 4, 25] {
            let noise = Noise::new(&vec![1; outputs.rows()]);
            let layer = Negatives { outputs: SharedMatrix::new(&mut outputs), noise, count: 5, sharing };
            let mut draws = Draws::default();
            let mut rng = Rng::with_seed(1);
            let mut pairs = 0;
            let mut drawn = std::collections::HashSet::<u32>::new();
            for input in 0..500 {
                let targets = vec![0; if input == 77 { 90 } else { rng.usize(1..12) }];
                let Contrast { negatives, weight, .. } = layer.against(&targets, &mut draws, &mut rng);
                assert!((weight * negatives.len() as f32 - 5.0 * targets.len() as f32).abs() < 1e-3);
                assert!(weight <= sharing.min(MOST_WEIGHT) as f32);
                pairs += targets.len();
                drawn.extend(negatives);
            }
            let served = (5 * pairs) as f32 / drawn.len() as f32;
            assert!((served / sharing as f32 - 1.0).abs() < 0.03, "{served} is not {sharing}");
        }
    }
}
