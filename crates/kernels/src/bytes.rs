//! Matrices whose cells each hold four signed bytes.

use bytemuck::cast_slice;

use crate::Matrix;
use crate::isa::dispatch;

const CACHE_LINE: usize = 64;

/// Replaces `out` with the product of `question` and each of `rows`. The caller keeps the products within 32 bits.
pub fn byte_products(question: &[i16], table: &Matrix, rows: &[u32], out: &mut Vec<i32>) {
    let values = table.values();
    let width = table.width();
    assert_eq!(question.len(), 4 * width);
    out.clear();
    out.resize(rows.len(), 0);
    dispatch(
        #[inline(always)]
        || {
            for (product, &row) in out.iter_mut().zip(rows) {
                let bytes: &[i8] = cast_slice(&values[row as usize * width..][..width]);
                for (asked, bytes) in question.as_chunks::<CACHE_LINE>().0.iter().zip(bytes.as_chunks::<CACHE_LINE>().0)
                {
                    let mut sum = 0;
                    for at in 0..CACHE_LINE {
                        sum += i32::from(asked[at]) * i32::from(bytes[at]);
                    }
                    *product += sum;
                }
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    #[test]
    fn every_instruction_set_gives_the_plain_products() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut table = Matrix::zeros(5, 48).unwrap();
        let rows = [4, 0, 2, 4];
        let bytes: Vec<Vec<i8>> = (0..5).map(|_| (0..192).map(|_| rng.i8(..)).collect()).collect();
        for (row, bytes) in bytes.iter().enumerate() {
            bytemuck::cast_slice_mut(table.row_mut(row)).copy_from_slice(bytes);
        }
        let question: Vec<i16> = (0..192).map(|_| rng.i16(..)).collect();
        let plain = |row: u32| {
            question.iter().zip(&bytes[row as usize]).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>()
        };
        for isa in Isa::available() {
            let mut products = vec![7];
            isa.force(|| byte_products(&question, &table, &rows, &mut products));
            assert_eq!(products, rows.map(plain), "{}", isa.name());
        }
    }
}
