//! One gradient step on a set of yes-or-no predictions: the inner loop of hierarchical softmax and negative sampling.

use pulp::{Simd, WithSimd};

use crate::SharedRow;
use crate::exp::exp;
use crate::isa::dispatch;
use crate::relaxed::{load, store};

/// Targets scored together. Their likelihoods' product must fit an `f64`, given [`MAX_LOGIT`].
const BATCH: usize = 32;
const MAX_LOGIT: f32 = 20.0;

/// An output row γ, and the value that σ(x·γ) should have.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The output row.
    pub row: SharedRow<'a>,
    /// 1 or 0.
    pub label: f32,
}

/// Climbs the log-likelihood of `targets` given the input `x`, and returns the loss (its negative) before the step.
///
/// With g = rate · (label − σ(x·γ)) for each target, it adds g·γ to `step` and then g·x to γ: equations 9 to 11 of
/// the session2vec paper. `x` and `step` have the rows' padded length.
///
/// The `upcoming` rows are fetched a few at a time between the arithmetic. Asked for all at once, they would stall it.
pub fn logistic_step(
    x: &[f32],
    targets: &[Target<'_>],
    rate: f32,
    step: &mut [f32],
    upcoming: &[SharedRow<'_>],
) -> f64 {
    assert_eq!(x.len(), step.len());
    dispatch(Kernel { x, targets, rate, step, upcoming })
}

struct Kernel<'a> {
    x: &'a [f32],
    targets: &'a [Target<'a>],
    upcoming: &'a [SharedRow<'a>],
    rate: f32,
    step: &'a mut [f32],
}

impl WithSimd for Kernel<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let x = S::as_simd_f32s(self.x).0;
        let step = S::as_mut_simd_f32s(self.step).0;
        let mut loss = 0.0;
        let mut upcoming = self.upcoming.iter();
        for targets in self.targets.chunks(BATCH) {
            // Four rows at a time share each load of x.
            let (fours, ones) = targets.as_chunks::<4>();
            let grouped = fours.len() * 4;
            let mut values = [0.0; BATCH];
            for (four, values) in fours.iter().zip(values.as_chunks_mut().0) {
                upcoming.next().inspect(|row| row.prefetch());
                *values = dots(simd, x, four);
            }
            for (one, value) in ones.iter().zip(&mut values[grouped..]) {
                [*value] = dots(simd, x, &[*one]);
            }

            for eight in values.as_chunks_mut::<8>().0.iter_mut().take(targets.len().div_ceil(8)) {
                for value in eight {
                    *value = exp(-value.clamp(-MAX_LOGIT, MAX_LOGIT));
                }
            }
            let mut odds = 1.0;
            let mut total = 1.0;
            for (target, value) in targets.iter().zip(&mut values) {
                odds *= f64::from(target.label + (1.0 - target.label) * *value);
                total *= f64::from(1.0 + *value);
                *value = self.rate * (target.label - 1.0 / (1.0 + *value));
            }
            loss += (total / odds).ln();

            for (four, gains) in fours.iter().zip(values.as_chunks().0) {
                upcoming.by_ref().take(2).for_each(|row| row.prefetch());
                update(simd, x, step, four, gains);
            }
            for (one, gain) in ones.iter().zip(&values[grouped..]) {
                update(simd, x, step, &[*one], &[*gain]);
            }
        }
        upcoming.for_each(|row| row.prefetch());
        loss
    }
}

// Plain loops over arrays: a closure here would be compiled without the instruction set's features.

#[inline(always)]
fn rows_of<S: Simd, const N: usize>(targets: &[Target<'_>; N], vectors: usize) -> [*mut S::f32s; N] {
    let mut rows = [std::ptr::null_mut(); N];
    for (row, target) in rows.iter_mut().zip(targets) {
        *row = target.row.vectors::<S>(vectors);
    }
    rows
}

#[inline(always)]
fn dots<S: Simd, const N: usize>(simd: S, x: &[S::f32s], targets: &[Target<'_>; N]) -> [f32; N] {
    let rows = rows_of::<S, N>(targets, x.len());
    let mut sums = [simd.splat_f32s(0.0); N];
    for (i, &x) in x.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(rows) {
            // SAFETY: `vectors` checked the row's length, and rows start on cache lines.
            *sum = simd.mul_add_e_f32s(x, unsafe { load::<S>(row, i) }, *sum);
        }
    }
    let mut dots = [0.0; N];
    for (dot, sum) in dots.iter_mut().zip(sums) {
        *dot = simd.reduce_sum_f32s(sum);
    }
    dots
}

#[inline(always)]
fn update<S: Simd, const N: usize>(
    simd: S,
    x: &[S::f32s],
    step: &mut [S::f32s],
    targets: &[Target<'_>; N],
    gains: &[f32; N],
) {
    let rows = rows_of::<S, N>(targets, x.len());
    let mut wide = [simd.splat_f32s(0.0); N];
    for (wide, &gain) in wide.iter_mut().zip(gains) {
        *wide = simd.splat_f32s(gain);
    }
    for (i, (&x, step)) in x.iter().zip(step).enumerate() {
        let mut sum = *step;
        for (row, gain) in rows.into_iter().zip(wide) {
            // SAFETY: `vectors` checked the row's length, and rows start on cache lines.
            unsafe {
                let old = load::<S>(row, i);
                sum = simd.mul_add_e_f32s(gain, old, sum);
                store::<S>(row, i, simd.mul_add_e_f32s(gain, x, old));
            }
        }
        *step = sum;
    }
}
