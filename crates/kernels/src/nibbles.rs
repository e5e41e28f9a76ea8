//! Products with rows of four-bit numbers.

use crate::isa::vectorised;

/// The bytes of one cache line.
const BYTES: usize = 64;
/// The numbers in it. The length of a row is a multiple of this.
pub const NIBBLE_BLOCK: usize = 2 * BYTES;

/// Packs `values`, each under 16, two to a byte. Those of one byte are half a block apart.
pub fn pack_nibbles(values: &[u8], row: &mut [u8]) {
    assert!(values.len().is_multiple_of(NIBBLE_BLOCK) && values.len() == 2 * row.len());
    for (values, bytes) in values.as_chunks::<NIBBLE_BLOCK>().0.iter().zip(row.as_chunks_mut::<BYTES>().0) {
        *bytes = std::array::from_fn(|at| values[at] | values[BYTES + at] << 4);
    }
}

/// Sets `out` to the product of `question` and each of the packed `rows`.
pub fn nibble_products(question: &[i8], rows: &[u8], out: &mut [i32]) {
    assert!(question.len().is_multiple_of(NIBBLE_BLOCK) && 2 * rows.len() == question.len() * out.len());
    let question = question.as_chunks::<NIBBLE_BLOCK>().0;
    let rows = rows.as_chunks::<BYTES>().0;
    out.fill(0);
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = crate::Isa::best().avx2() {
        return avx2::add_products(simd, question, rows, out);
    }
    vectorised(
        #[inline(always)]
        || {
            for (product, row) in out.iter_mut().zip(rows.chunks_exact(question.len())) {
                for (asked, bytes) in question.iter().zip(row) {
                    for (at, &byte) in bytes.iter().enumerate() {
                        let [low, high] = [byte & 15, byte >> 4].map(i16::from);
                        *product += i32::from(low * i16::from(asked[at]) + high * i16::from(asked[BYTES + at]));
                    }
                }
            }
        },
    );
}

/// The compiler does not find the instruction that multiplies bytes and adds them in pairs, which is thrice as fast.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::__m256i;

    use pulp::cast;
    use pulp::x86::V3;

    use super::{BYTES, NIBBLE_BLOCK};

    /// Rows whose sums across lanes are taken together.
    const ROWS: usize = 4;

    pub fn add_products(simd: V3, question: &[[i8; NIBBLE_BLOCK]], rows: &[[u8; BYTES]], out: &mut [i32]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let last = out.len().saturating_sub(1);
                for (block, &asked) in question.iter().enumerate() {
                    for (first, out) in (0..).step_by(ROWS).zip(out.chunks_mut(ROWS)) {
                        let mut sums = [simd.avx._mm256_setzero_si256(); ROWS];
                        for (row, sum) in (first..).zip(&mut sums) {
                            *sum = lane_sums(simd, cast(asked), cast(rows[row.min(last) * question.len() + block]));
                        }
                        let [a, b, c, d] = sums;
                        let pairs = [simd.avx2._mm256_hadd_epi32(a, b), simd.avx2._mm256_hadd_epi32(c, d)];
                        let halves: [[i32; ROWS]; 2] = cast(simd.avx2._mm256_hadd_epi32(pairs[0], pairs[1]));
                        for (at, product) in out.iter_mut().enumerate().take(ROWS) {
                            *product += halves[0][at] + halves[1][at];
                        }
                    }
                }
            },
        );
    }

    /// Eight products of at most 15 · 128 fit in 16 bits.
    #[inline(always)]
    fn lane_sums(simd: V3, asked: [__m256i; 4], bytes: [__m256i; 2]) -> __m256i {
        let V3 { avx, avx2, .. } = simd;
        let fifteen = avx._mm256_set1_epi8(15);
        let mut sum = avx._mm256_setzero_si256();
        for half in 0..2 {
            let low = avx2._mm256_and_si256(bytes[half], fifteen);
            let high = avx2._mm256_and_si256(avx2._mm256_srli_epi16::<4>(bytes[half]), fifteen);
            sum = avx2._mm256_add_epi16(sum, avx2._mm256_maddubs_epi16(low, asked[half]));
            sum = avx2._mm256_add_epi16(sum, avx2._mm256_maddubs_epi16(high, asked[2 + half]));
        }
        avx2._mm256_madd_epi16(sum, avx._mm256_set1_epi16(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    #[test]
    fn every_instruction_set_gives_the_plain_products() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (width, most_asked) in [(128, i8::MAX), (384, i8::MAX), (128, i8::MIN)] {
            let values: Vec<u8> = (0..5 * width).map(|at| if at < width { 15 } else { rng.u8(..16) }).collect();
            let question: Vec<i8> = (0..width).map(|_| rng.i8(..=most_asked)).collect();
            let plain = |row: &[u8]| question.iter().zip(row).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>();
            let mut rows = vec![0; values.len() / 2];
            pack_nibbles(&values, &mut rows);
            for isa in Isa::available() {
                let mut products = vec![7; 5];
                isa.force(|| nibble_products(&question, &rows, &mut products));
                assert_eq!(products, Vec::from_iter(values.chunks(width).map(plain)), "{}", isa.name());
            }
        }
    }
}
