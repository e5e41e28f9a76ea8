//! Arithmetic on plain slices.

use pulp::{Simd, WithSimd};

use crate::Matrix;
use crate::exp::exp;
use crate::isa::{dispatch, prefetch, vectorised};

/// The dot product of two vectors of one length.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    struct Kernel<'a>(&'a [f32], &'a [f32]);
    impl WithSimd for Kernel<'_> {
        type Output = f32;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            dot_with(simd, self.0, self.1)
        }
    }
    assert_eq!(a.len(), b.len());
    dispatch(Kernel(a, b))
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let (a, a_tail) = S::as_simd_f32s(a);
    let (b, b_tail) = S::as_simd_f32s(b);
    let (a_fours, a_ones) = a.as_chunks::<4>();
    let (b_fours, b_ones) = b.as_chunks::<4>();
    // Four sums hide the latency of the multiply-add.
    let mut sums = [simd.splat_f32s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f32s(a[lane], b[lane], sums[lane]);
        }
    }
    let mut sum = simd.add_f32s(simd.add_f32s(sums[0], sums[1]), simd.add_f32s(sums[2], sums[3]));
    for (&a, &b) in a_ones.iter().zip(b_ones) {
        sum = simd.mul_add_e_f32s(a, b, sum);
    }
    simd.reduce_sum_f32s(sum) + a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum::<f32>()
}

/// Sets `out` to a row for each of `vectors`, with its cosine with each of a few `units`. A zero vector gets NaN.
pub fn cosines_with(units: &[f32], vectors: &[f32], dim: usize, out: &mut [f32]) {
    struct Kernel<'a>(&'a [f32], &'a [f32], usize, &'a mut [f32]);
    impl WithSimd for Kernel<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Kernel(units, vectors, dim, out) = self;
            for (vector, out) in vectors.chunks_exact(dim).zip(out.chunks_exact_mut(units.len() / dim)) {
                let length = dot_with(simd, vector, vector).sqrt();
                for (cosine, unit) in out.iter_mut().zip(units.chunks_exact(dim)) {
                    *cosine = dot_with(simd, vector, unit) / length;
                }
            }
        }
    }
    assert_eq!(out.len() * dim * dim, units.len() * vectors.len());
    dispatch(Kernel(units, vectors, dim, out));
}

/// `out += weight * step`.
pub fn add_scaled(out: &mut [f32], step: &[f32], weight: f32) {
    assert_eq!(out.len(), step.len());
    vectorised(
        #[inline(always)]
        || {
            for (out, step) in out.iter_mut().zip(step) {
                *out += weight * step;
            }
        },
    );
}

/// `vector *= factor`.
pub fn scale(vector: &mut [f32], factor: f32) {
    vectorised(
        #[inline(always)]
        || {
            for value in vector {
                *value *= factor;
            }
        },
    );
}

/// Scales `vector` to unit length, and returns the length that it had. A zero vector stays as it is.
pub fn normalise(vector: &mut [f32]) -> f32 {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        scale(vector, length.recip());
    }
    length
}

/// Turns logits into probabilities, in place.
pub fn softmax(logits: &mut [f32]) {
    struct Kernel<'a>(&'a mut [f32]);
    impl WithSimd for Kernel<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            // Smaller probabilities would breed subnormal numbers, which are slow, in the products that follow.
            const SMALLEST_LOGIT: f32 = -40.0;
            let (vectors, tail) = S::as_simd_f32s(self.0);
            let mut most = simd.splat_f32s(f32::MIN);
            for &vector in vectors {
                most = simd.max_f32s(most, vector);
            }
            let most = tail.iter().fold(simd.reduce_max_f32s(most), |most, &value| most.max(value));
            for value in self.0.iter_mut() {
                *value = exp((*value - most).max(SMALLEST_LOGIT));
            }
            let (vectors, tail) = S::as_simd_f32s(self.0);
            let mut sum = simd.splat_f32s(0.0);
            for &vector in vectors {
                sum = simd.add_f32s(sum, vector);
            }
            let factor = (simd.reduce_sum_f32s(sum) + tail.iter().sum::<f32>()).recip();
            for value in self.0.iter_mut() {
                *value *= factor;
            }
        }
    }
    dispatch(Kernel(logits));
}

/// `out = Σ weight * table[row]` over the `(row, weight)` pairs of `parts`. `out` has the table's padded width.
pub fn weighted_sum(out: &mut [f32], table: &Matrix, parts: &[(u32, f32)]) {
    struct Kernel<'a>(&'a mut [f32], &'a [f32], &'a [(u32, f32)]);
    impl WithSimd for Kernel<'_> {
        type Output = ();
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Kernel(out, table, parts) = self;
            for &(row, _) in parts {
                prefetch(table.as_ptr().wrapping_add(row as usize * out.len()), out.len().min(128));
            }
            let out = S::as_mut_simd_f32s(out).0;
            let table = S::as_simd_f32s(table).0;
            let width = out.len();
            // Eight sums stay in registers while the rows pass, so each is stored once.
            let (eights, ones) = out.as_chunks_mut::<8>();
            for (block, out) in eights.iter_mut().enumerate() {
                *out = columns(simd, &table[(block * 8).min(table.len())..], width, parts);
            }
            for (column, out) in (eights.len() * 8..).zip(ones) {
                [*out] = columns(simd, &table[column.min(table.len())..], width, parts);
            }
        }
    }
    assert_eq!(out.len(), table.width());
    dispatch(Kernel(out, table.values(), parts));
}

#[inline(always)]
fn columns<S: Simd, const N: usize>(simd: S, table: &[S::f32s], width: usize, parts: &[(u32, f32)]) -> [S::f32s; N] {
    let mut sums = [simd.splat_f32s(0.0); N];
    for &(row, weight) in parts {
        let weight = simd.splat_f32s(weight);
        for (sum, &value) in sums.iter_mut().zip(&table[row as usize * width..][..N]) {
            *sum = simd.mul_add_e_f32s(weight, value, *sum);
        }
    }
    sums
}
