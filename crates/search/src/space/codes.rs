//! Unit vectors at one byte a value, which is enough to tell which few deserve their exact cosines.

use std::ops::Range;

use session2vec_data::Result;
use session2vec_format::{FileWriter, ModelFile};
use session2vec_kernels::{BYTE_BLOCK, byte_products, prefetch_slice};

/// The largest value of an encoded question. With 4,096 dimensions a product still fits in 32 bits.
const LARGEST_ASKED: f32 = 4000.0;
/// Rows whose products are worked out together.
const ROWS_AT_ONCE: usize = 128;
const PREFETCHED_BYTES: usize = 2048;

/// Rows of bytes, each with the value that a 1 in it stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Codes<'a> {
    bytes: &'a [i8],
    scales: &'a [f32],
}

/// [`Codes`] in memory.
#[derive(Debug, Default)]
pub(crate) struct CodeTable {
    pub bytes: Vec<i8>,
    pub scales: Vec<f32>,
}

/// The bytes in a row.
pub(crate) fn width(dim: usize) -> usize {
    dim.next_multiple_of(BYTE_BLOCK)
}

fn largest(vector: &[f32]) -> f32 {
    vector.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs()))
}

/// A vector whose products with any codes are in proportion to its cosines with their vectors.
pub(super) fn question(unit: &[f32]) -> Vec<i16> {
    let factor = LARGEST_ASKED / largest(unit);
    let mut question: Vec<i16> = unit.iter().map(|value| (value * factor) as i16).collect();
    question.resize(width(unit.len()), 0);
    question
}

impl CodeTable {
    pub fn zeros(rows: usize, dim: usize) -> Self {
        CodeTable { bytes: vec![0; rows * width(dim)], scales: vec![0.0; rows] }
    }

    pub fn of(units: &[f32], dim: usize) -> Self {
        let mut table = CodeTable::zeros(units.len() / dim, dim);
        let rows = table.bytes.chunks_mut(width(dim)).zip(&mut table.scales);
        rows.zip(units.chunks(dim)).for_each(|((row, scale), unit)| *scale = encode(unit, row));
        table
    }

    pub(super) fn view(&self) -> Codes<'_> {
        Codes { bytes: &self.bytes, scales: &self.scales }
    }

    pub fn write(&self, file: &mut FileWriter<'_>, name: &str) -> Result<()> {
        file.array(name, &self.bytes)?;
        file.array(&format!("{name}.scales"), &self.scales)
    }
}

/// Writes `unit` over `row`, and gives its scale.
pub(crate) fn encode(unit: &[f32], row: &mut [i8]) -> f32 {
    /// Adding this leaves a small number, rounded, in the low bits. A cast would be checked, and so not vectorised.
    const ROUNDING: f32 = 12_582_912.0;
    let scale = largest(unit) / 127.0;
    let factor = scale.recip();
    row.iter_mut().zip(unit).for_each(|(code, value)| *code = (value * factor + ROUNDING).to_bits() as i8);
    scale
}

impl<'a> Codes<'a> {
    pub fn open(file: &'a ModelFile, name: &str, dim: usize) -> Result<Self> {
        let codes = Codes { bytes: file.array(name)?, scales: file.array(&format!("{name}.scales"))? };
        if codes.bytes.len() == codes.len() * width(dim) { Ok(codes) } else { Err(file.damaged(name)) }
    }

    pub fn len(self) -> usize {
        self.scales.len()
    }

    /// Asks for the start of `rows`, after which the processor reads ahead by itself.
    pub fn prefetch(self, rows: Range<usize>, width: usize) {
        let bytes = &self.bytes[rows.start * width..rows.end * width];
        prefetch_slice(&bytes[..bytes.len().min(PREFETCHED_BYTES)]);
        prefetch_slice(&self.scales[rows]);
    }

    /// Calls `each` with the product of `question` and each of `rows`, and that row's number.
    #[inline]
    pub fn for_each_product(self, question: &[i16], rows: Range<usize>, mut each: impl FnMut(f32, usize)) {
        let width = question.len();
        let mut products = [0; ROWS_AT_ONCE];
        for first in rows.clone().step_by(ROWS_AT_ONCE) {
            let end = rows.end.min(first + ROWS_AT_ONCE);
            let products = &mut products[..end - first];
            byte_products(question, &self.bytes[first * width..end * width], products);
            for (row, (&product, scale)) in (first..).zip(products.iter().zip(&self.scales[first..end])) {
                each(product as f32 * scale, row);
            }
        }
    }
}
