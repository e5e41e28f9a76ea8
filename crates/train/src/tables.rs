//! Tables of vectors before training.

use fastrand::Rng;
use rayon::prelude::*;
use session2vec_data::{Error, Result};
use session2vec_kernels::Matrix;

/// A table of zeros, or an error that says what to lower.
pub fn zeros(rows: usize, dim: usize) -> Result<Matrix> {
    Matrix::zeros(rows, dim).map_err(Error::memory)
}

/// Fills `table` with values spread evenly over ±`spread`. They depend on the seed and not on the threads.
pub fn randomise(table: &mut Matrix, spread: f32, seed: u64) {
    const ROWS_A_TASK: usize = 4096;
    let dim = table.dim();
    let width = table.width();
    let mut rng = Rng::with_seed(seed);
    let seeds: Vec<u64> = (0..table.rows().div_ceil(ROWS_A_TASK)).map(|_| rng.u64(..)).collect();
    table.values_mut().par_chunks_mut(ROWS_A_TASK * width).zip(seeds).for_each(|(rows, seed)| {
        let mut rng = Rng::with_seed(seed);
        let mut bits = vec![0_i16; dim];
        for row in rows.chunks_mut(width) {
            rng.fill(bytemuck::cast_slice_mut(&mut bits));
            row.iter_mut().zip(&bits).for_each(|(value, &bits)| *value = f32::from(bits) * (spread / 32768.0));
        }
    });
}
