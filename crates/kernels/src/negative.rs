//! One whole step of skip-gram with negative sampling.
//!
//! [`crate::logistic_step`] leaves the input's step in a buffer, for inputs that are sums. Here the input is one row,
//! so it is updated in place, from registers, and nothing is copied or cleared.

use pulp::{Simd, WithSimd};

use crate::exp::exp;
use crate::isa::dispatch;
use crate::relaxed::{load, store};
use crate::{SharedMatrix, SharedRow};

/// Rows scored together. Any further ones see the input after its step on these.
const BATCH: usize = 32;
/// Smaller gains would breed subnormal numbers, which are slow.
const MAX_LOGIT: f32 = 20.0;

/// Rows of an output table that an input should tell apart.
#[derive(Clone, Copy, Debug)]
pub struct Contrast<'a> {
    /// The rows that it should predict.
    pub targets: &'a [u32],
    /// The rows that it should not.
    pub negatives: &'a [u32],
    /// How many times each negative counts.
    pub weight: f32,
}

/// Lowers −Σ ln σ(x·target) − weight · Σ ln σ(−x·negative) by one step of `rate` on the input x and on those rows of
/// `outputs`, and returns its value before the step.
pub fn negative_step(input: SharedRow<'_>, outputs: &SharedMatrix<'_>, contrast: Contrast<'_>, rate: f32) -> f32 {
    dispatch(Kernel { input, outputs, contrast, rate })
}

struct Kernel<'a> {
    input: SharedRow<'a>,
    outputs: &'a SharedMatrix<'a>,
    contrast: Contrast<'a>,
    rate: f32,
}

// Plain loops over arrays: a closure here would be compiled without the instruction set's features.

impl WithSimd for Kernel<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let Contrast { mut targets, mut negatives, weight } = self.contrast;
        let vectors = self.input.width() * size_of::<f32>() / size_of::<S::f32s>();
        let input = self.input.vectors::<S>(vectors);
        let outputs = self.outputs;
        let mut losses = [0.0; 8];
        while !(targets.is_empty() && negatives.is_empty()) {
            let (yes, no);
            (yes, targets) = targets.split_at(targets.len().min(BATCH));
            (no, negatives) = negatives.split_at(negatives.len().min(BATCH - yes.len()));
            let count = yes.len() + no.len();
            // Spare places hold the input, which is safe to read, and have no weight.
            let mut rows = [input; BATCH];
            let mut pulls = [0.0; BATCH];
            let mut gains = [0.0; BATCH];
            outputs.gather::<S>(yes, vectors, &mut rows);
            outputs.gather::<S>(no, vectors, &mut rows[yes.len()..]);
            for (at, pull) in (0..).zip(&mut pulls) {
                let of_negative = if at < count as i32 { -weight } else { 0.0 };
                *pull = if at < yes.len() as i32 { 1.0 } else { of_negative };
            }
            for (four, logits) in rows.as_chunks().0.iter().zip(gains.as_chunks_mut().0).take(count.div_ceil(4)) {
                // SAFETY: `vectors` checked the length of every row.
                *logits = unsafe { dots(simd, input, *four, vectors) };
            }
            for (gains, pulls) in gains.as_chunks_mut().0.iter_mut().zip(pulls.as_chunks().0).take(count.div_ceil(8)) {
                to_gains(gains, pulls, self.rate, &mut losses);
            }
            let rows = &rows[..count];
            let gains = &gains[..count];
            let mut column = 0;
            // SAFETY: as above, and each call stays within `vectors`.
            unsafe {
                while column + 6 <= vectors {
                    column += update::<S, 6>(simd, input, rows, gains, column);
                }
                while column + 2 <= vectors {
                    column += update::<S, 2>(simd, input, rows, gains, column);
                }
                if column < vectors {
                    update::<S, 1>(simd, input, rows, gains, column);
                }
            }
        }
        losses.iter().sum()
    }
}

/// # Safety
/// `input` and each of `rows` must point to `vectors` aligned vectors.
#[inline(always)]
unsafe fn dots<S: Simd>(simd: S, input: *mut S::f32s, rows: [*mut S::f32s; 4], vectors: usize) -> [f32; 4] {
    // Two sums for each row hide the latency of the multiply-add.
    let mut sums = [[simd.splat_f32s(0.0); 4]; 2];
    for pair in 0..vectors / 2 {
        for (half, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { add_products(simd, sums, input, rows, 2 * pair + half) };
        }
    }
    if vectors % 2 == 1 {
        // SAFETY: the caller's promise.
        unsafe { add_products(simd, &mut sums[0], input, rows, vectors - 1) };
    }
    let mut dots = [0.0; 4];
    for row in 0..4 {
        dots[row] = simd.reduce_sum_f32s(simd.add_f32s(sums[0][row], sums[1][row]));
    }
    dots
}

/// # Safety
/// `input` and each of `rows` must point to more than `column` aligned vectors.
#[inline(always)]
unsafe fn add_products<S: Simd>(
    simd: S,
    sums: &mut [S::f32s; 4],
    input: *mut S::f32s,
    rows: [*mut S::f32s; 4],
    column: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let x = load::<S>(input, column);
        for row in 0..4 {
            sums[row] = simd.mul_add_e_f32s(x, load::<S>(rows[row], column), sums[row]);
        }
    }
}

/// Turns logits into the factors of their steps, and adds up their losses. A pull is a row's weight, negated for a
/// negative.
#[inline(always)]
fn to_gains(logits: &mut [f32; 8], pulls: &[f32; 8], rate: f32, losses: &mut [f32; 8]) {
    for lane in 0..8 {
        let pull = pulls[lane];
        let logit = logits[lane];
        let error = if pull > 0.0 { -logit } else { logit };
        let odds = exp(-logit.abs().clamp(0.0, MAX_LOGIT));
        logits[lane] = rate * pull * (if error > 0.0 { 1.0 } else { odds }) / (1.0 + odds);
        // ln(1 + odds) = 2 artanh(s), by a series that is within 2e-5 here.
        let s = odds / (2.0 + odds);
        let softplus = s * (2.0 + s * s * (2.0 / 3.0 + s * s * (2.0 / 5.0 + s * s * (2.0 / 7.0))));
        losses[lane] += pull.abs() * (softplus + if error > 0.0 { error } else { 0.0 });
    }
}

/// Steps `N` vectors of the input and of each row, from `column` on, and returns `N`.
///
/// # Safety
/// `input` and each of `rows` must point to at least `column + N` aligned vectors.
#[inline(always)]
unsafe fn update<S: Simd, const N: usize>(
    simd: S,
    input: *mut S::f32s,
    rows: &[*mut S::f32s],
    gains: &[f32],
    column: usize,
) -> usize {
    // SAFETY: the caller's promise.
    unsafe {
        let mut x = [simd.splat_f32s(0.0); N];
        for (i, x) in x.iter_mut().enumerate() {
            *x = load::<S>(input, column + i);
        }
        let mut moved = x;
        for (&row, &gain) in rows.iter().zip(gains) {
            let gain = simd.splat_f32s(gain);
            for i in 0..N {
                let old = load::<S>(row, column + i);
                moved[i] = simd.mul_add_e_f32s(gain, old, moved[i]);
                store::<S>(row, column + i, simd.mul_add_e_f32s(gain, x[i], old));
            }
        }
        for (i, moved) in moved.into_iter().enumerate() {
            store::<S>(input, column + i, moved);
        }
    }
    N
}
