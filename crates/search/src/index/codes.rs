//! Unit vectors at one byte a value, which is enough to find the way through a graph.

use bytemuck::cast_slice_mut;
use session2vec_kernels::{Matrix, byte_products};

use crate::Directions;

/// The largest value of an encoded question. With 4,096 dimensions a product still fits in 32 bits.
const LARGEST_ASKED: f32 = 4000.0;

pub struct Codes {
    /// Four bytes in each cell. A matrix starts its rows on cache lines, and asks for huge pages.
    rows: Matrix,
    /// For each dimension, the size of the value that 127 stands for.
    ranges: Vec<f32>,
}

impl Codes {
    pub fn new(vectors: Directions<'_>, dim: usize) -> std::io::Result<Self> {
        let units = || (0..vectors.count()).filter_map(|id| Some((id, vectors.unit(id)?)));
        let mut ranges = vec![f32::EPSILON; dim];
        for (_, unit) in units() {
            ranges.iter_mut().zip(unit).for_each(|(range, value)| *range = range.max(value.abs()));
        }
        let mut rows = Matrix::zeros(vectors.count() as usize, dim.div_ceil(4))?;
        for (id, unit) in units() {
            let row: &mut [i8] = cast_slice_mut(rows.row_mut(id as usize));
            for ((code, value), range) in row.iter_mut().zip(unit).zip(&ranges) {
                *code = (127.0 * value / range + 0.5_f32.copysign(value)) as i8;
            }
        }
        Ok(Codes { rows, ranges })
    }

    /// A vector whose products with the codes are in proportion to its cosines with the items.
    pub fn question(&self, unit: &[f32]) -> Vec<i16> {
        let scaled = || unit.iter().zip(&self.ranges).map(|(value, range)| value * range);
        let factor = LARGEST_ASKED / scaled().fold(0.0_f32, |largest, value| largest.max(value.abs()));
        let mut question: Vec<i16> = scaled().map(|value| (value * factor) as i16).collect();
        question.resize(4 * self.rows.width(), 0);
        question
    }

    pub fn prefetch(&self, ids: &[u32]) {
        self.rows.prefetch(ids);
    }

    /// The product of a question with each of `ids`.
    pub fn products(&self, question: &[i16], ids: &[u32], out: &mut Vec<i32>) {
        byte_products(question, &self.rows, ids, out);
    }
}
