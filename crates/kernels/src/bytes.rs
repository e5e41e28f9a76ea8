//! Products with rows of signed bytes.

use crate::isa::vectorised;

/// The length of a row is a multiple of this.
pub const BYTE_BLOCK: usize = 64;

/// Sets `out` to the product of `question` and each of `rows`. The caller keeps the products within 32 bits.
pub fn byte_products(question: &[i16], rows: &[i8], out: &mut [i32]) {
    assert!(question.len().is_multiple_of(BYTE_BLOCK) && rows.len() == question.len() * out.len());
    vectorised(
        #[inline(always)]
        || match question.len() {
            // The usual lengths get loops of their own, with the question in registers and one sum across lanes.
            128 => products::<128>(question, rows, out),
            256 => products::<256>(question, rows, out),
            _ => products::<BYTE_BLOCK>(question, rows, out),
        },
    );
}

#[inline(always)]
fn products<const BLOCK: usize>(question: &[i16], rows: &[i8], out: &mut [i32]) {
    let question = question.as_chunks::<BLOCK>().0;
    for (product, row) in out.iter_mut().zip(rows.as_chunks::<BLOCK>().0.chunks_exact(question.len())) {
        let mut sum = 0;
        for (asked, bytes) in question.iter().zip(row) {
            for at in 0..BLOCK {
                sum += i32::from(asked[at]) * i32::from(bytes[at]);
            }
        }
        *product = sum;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    #[test]
    fn every_instruction_set_gives_the_plain_products() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in [64, 128, 192, 256] {
            let rows: Vec<i8> = (0..5 * width).map(|_| rng.i8(..)).collect();
            let question: Vec<i16> = (0..width).map(|_| rng.i16(..)).collect();
            let plain = |row: &[i8]| question.iter().zip(row).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>();
            for isa in Isa::available() {
                let mut products = vec![7; 5];
                isa.force(|| byte_products(&question, &rows, &mut products));
                assert_eq!(products, Vec::from_iter(rows.chunks(width).map(plain)), "{}", isa.name());
            }
        }
    }
}
