//! Vectors at four bits a value, which is enough to tell which few deserve their exact cosines.
//!
//! What is coded is a vector's difference from a base that is coded too, such as its list's centroid. So the error is
//! small even in a space where all vectors point much the same way.

use std::ops::Range;

use session2vec_data::Result;
use session2vec_format::{FileWriter, ModelFile};
use session2vec_kernels::{NIBBLE_BLOCK, add_scaled, dot, nibble_products, pack_nibbles, prefetch_slice};
use session2vec_store::TopK;

/// Codes run from 0 to 15, and this one would stand for zero.
const MIDDLE: f32 = 7.5;
/// The step between codes, in standard deviations, at which normal values lose least (Max, 1960).
const STEP: f32 = 0.335;
/// Rows whose products are worked out together.
const ROWS_AT_ONCE: usize = 64;
/// Rows that are on their way from memory meanwhile.
const ROWS_AHEAD: usize = 32;

/// Rows of codes, each with the value that a step in it stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Codes<'a> {
    bytes: &'a [u8],
    scales: &'a [f32],
}

/// [`Codes`] in memory.
#[derive(Debug, Default)]
pub(crate) struct CodeTable {
    pub bytes: Vec<u8>,
    pub scales: Vec<f32>,
}

/// The bytes in a row.
pub(crate) fn width(dim: usize) -> usize {
    dim.next_multiple_of(NIBBLE_BLOCK) / 2
}

/// A vector whose products with any codes are about in proportion to those with what they stand for.
pub(super) struct RoundedVector {
    values: Vec<i8>,
    /// Its product with a row that stood for zeros.
    with_zeros: f32,
}

impl RoundedVector {
    pub fn of(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs()));
        let factor = f32::from(i8::MAX) / largest;
        let mut values: Vec<i8> = vector.iter().map(|value| rounded(value * factor)).collect();
        values.resize(2 * width(vector.len()), 0);
        RoundedVector { with_zeros: MIDDLE * values.iter().map(|&value| i32::from(value)).sum::<i32>() as f32, values }
    }
}

/// A cast would be checked, and so not vectorised.
fn rounded(small: f32) -> i8 {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDING: f32 = 12_582_912.0;
    (small + ROUNDING).to_bits() as i8
}

impl CodeTable {
    pub fn zeros(rows: usize, dim: usize) -> Self {
        CodeTable { bytes: vec![0; rows * width(dim)], scales: vec![0.0; rows] }
    }

    /// [`encode`] for each of `vectors`, whose number gives its base.
    pub fn of<'b>(vectors: &mut [f32], dim: usize, base: impl Fn(usize) -> &'b [f32]) -> Self {
        let mut table = CodeTable::zeros(vectors.len() / dim, dim);
        let rows = table.bytes.chunks_mut(width(dim)).zip(&mut table.scales).zip(vectors.chunks_mut(dim));
        rows.enumerate().for_each(|(at, ((row, scale), vector))| *scale = encode(vector, base(at), row));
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

/// Writes `vector` less `base` over `row`, and gives its scale. `vector` becomes what the two now stand for.
fn encode(vector: &mut [f32], base: &[f32], row: &mut [u8]) -> f32 {
    add_scaled(vector, base, -1.0);
    let squared_length = dot(vector, vector).max(f32::MIN_POSITIVE);
    let factor = (vector.len() as f32).sqrt() / (STEP * squared_length.sqrt());
    let code = |value: &f32| rounded((value * factor + MIDDLE).clamp(0.0, 2.0 * MIDDLE)) as u8;
    let mut codes: Vec<u8> = vector.iter().map(code).collect();
    let steps: Vec<f32> = codes.iter().map(|&code| f32::from(code) - MIDDLE).collect();
    codes.resize(2 * row.len(), 0);
    pack_nibbles(&codes, row);
    // With this scale, products are right on average (Gao and Long, 2024).
    let along = dot(&steps, vector);
    let scale = if along > 0.0 { squared_length / along } else { 0.0 };
    vector.copy_from_slice(base);
    add_scaled(vector, &steps, scale);
    scale
}

impl<'a> Codes<'a> {
    pub fn open(file: &'a ModelFile, name: &str, dim: usize) -> Result<Self> {
        let codes = Codes { bytes: file.array(name)?, scales: file.array(&[name, ".scales"].concat())? };
        if codes.bytes.len() == codes.len() * width(dim) { Ok(codes) } else { Err(file.damaged(name)) }
    }

    pub fn len(self) -> usize {
        self.scales.len()
    }

    /// Offers each row of some `runs` to `best`. A run has the product of `asked` and its rows' base.
    pub fn offer_each(self, asked: &RoundedVector, runs: &[(f32, Range<usize>)], best: &mut TopK) {
        let width = asked.values.len() / 2;
        let pieces = runs.iter().flat_map(|(base, rows)| {
            rows.clone().step_by(ROWS_AT_ONCE).map(|first| (*base, first..rows.end.min(first + ROWS_AT_ONCE)))
        });
        let mut ahead = pieces.clone();
        let (mut fetched, mut read) = (0, 0);
        let mut products = [0; ROWS_AT_ONCE];
        for (base, rows) in pieces {
            read += rows.len();
            while fetched < read + ROWS_AHEAD
                && let Some((_, rows)) = ahead.next()
            {
                fetched += rows.len();
                prefetch_slice(&self.bytes[rows.start * width..rows.end * width]);
                prefetch_slice(&self.scales[rows]);
            }
            let products = &mut products[..rows.len()];
            nibble_products(&asked.values, &self.bytes[rows.start * width..rows.end * width], products);
            for (row, (&product, scale)) in (rows.start as u32..).zip(products.iter().zip(&self.scales[rows])) {
                best.offer(base + (product as f32 - asked.with_zeros) * scale, row);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_in_proportion_to_the_distance_from_the_base() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (dim, distance) in [(128, 1.0), (100, 0.01), (200, 0.0)] {
            let mut random = || Vec::from_iter((0..dim).map(|_| rng.f32() + rng.f32() - 1.0));
            let [base, offset, asked] = [random(), random(), random()];
            let mut vector = base.clone();
            add_scaled(&mut vector, &offset, distance);
            let mut coded = vector.clone();
            let table = CodeTable::of(&mut coded, dim, |_| &base);
            add_scaled(&mut vector, &coded, -1.0);
            assert!(dot(&vector, &vector).sqrt() <= 0.13 * distance * dot(&offset, &offset).sqrt());

            let asked = RoundedVector::of(&asked);
            let values = Vec::from_iter(asked.values[..dim].iter().map(|&value| f32::from(value)));
            let mut best = TopK::new(1);
            table.view().offer_each(&asked, &[(dot(&values, &base), 0..1)], &mut best);
            let product = best.into_sorted()[0].0;
            assert!((product - dot(&values, &coded)).abs() < 0.01, "{product}");
        }
    }
}
