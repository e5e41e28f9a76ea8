//! The shapes of data in a model file: sorted strings and rows of half-precision numbers.

use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use session2vec_data::{Error, Result};
use session2vec_kernels::{padded, prefetch_slice, widen};
use session2vec_store::Lists;

use crate::{FileWriter, ModelFile};

/// Strings by number.
#[derive(Clone, Copy, Debug)]
pub struct Strings<'a>(Lists<'a, u8>);

impl<'a> Strings<'a> {
    /// Lists of UTF-8 bytes, as strings.
    pub fn new(lists: Lists<'a, u8>) -> Self {
        Strings(lists)
    }

    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The string of this number.
    #[inline]
    pub fn get(self, id: u32) -> &'a str {
        std::str::from_utf8(self.0.get(id)).unwrap_or_default()
    }

    /// The same as bytes, which saves checking that they are UTF-8.
    #[inline]
    pub fn bytes(self, id: u32) -> &'a [u8] {
        self.0.get(id)
    }

    /// The number of `key`, among strings that were written in order.
    #[inline]
    pub fn find(self, key: &str) -> Option<u32> {
        let id = self.first_from(key);
        ((id as usize) < self.len() && self.0.get(id) == key.as_bytes()).then_some(id)
    }

    /// The number of the first string that is not before `key`.
    pub fn first_from(self, key: &str) -> u32 {
        let mut low = 0;
        let mut high = self.len() as u32;
        while low < high {
            let middle = low.midpoint(high);
            if self.0.get(middle) < key.as_bytes() { low = middle + 1 } else { high = middle }
        }
        low
    }
}

/// Vectors by number. An item with no vector has zeros.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f16],
    /// The length of each.
    pub dim: usize,
}

impl Rows<'_> {
    /// How many there are.
    #[inline]
    pub fn len(self) -> usize {
        self.values.len() / self.dim
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Fills `out` with as many rows as it holds, from `first` on.
    #[inline]
    pub fn read(self, first: u32, out: &mut [f32]) {
        widen(self.values[first as usize * self.dim..][..out.len()].reinterpret_cast(), out);
    }

    /// Asks for scattered rows to be brought into the cache, and does not wait for them.
    #[inline]
    pub fn fetch(self, rows: &[u32]) {
        rows.iter().for_each(|&row| prefetch_slice(&self.values[row as usize * self.dim..][..self.dim]));
    }

    /// One row, at full precision.
    #[inline]
    pub fn get(self, row: u32) -> Vec<f32> {
        let mut vector = vec![0.0; self.dim];
        self.read(row, &mut vector);
        vector
    }
}

impl ModelFile {
    /// A section of strings.
    pub fn strings(&self, name: &str) -> Result<Strings<'_>> {
        self.lists(name).map(Strings)
    }

    /// A section of `rows` vectors of `dim` numbers each.
    pub fn rows(&self, name: &str, rows: usize, dim: usize) -> Result<Rows<'_>> {
        let values = self.array(name)?;
        if dim > 0 && values.len() == rows * dim { Ok(Rows { values, dim }) } else { Err(self.damaged(name)) }
    }
}

impl FileWriter<'_> {
    /// A section of strings.
    pub fn strings<'s>(&mut self, name: &str, strings: impl Iterator<Item = &'s str>) -> Result<()> {
        self.lists(name, strings.map(|string| string.bytes()))
    }

    /// A row for each of `ids`, which `fill` writes over zeros of padded length. Refuses what is not finite.
    pub fn rows(&mut self, name: &str, ids: &[u32], dim: usize, fill: impl Fn(u32, &mut [f32]) + Sync) -> Result<()> {
        const BATCH_VALUES: usize = 1 << 20;
        let encode = |ids: &[u32]| {
            let mut halves = vec![f16::ZERO; ids.len() * dim];
            let encode_row = |vector: &mut Vec<f32>, (halves, &id): (&mut [f16], &u32)| {
                vector.fill(0.0);
                fill(id, vector);
                halves.convert_from_f32_slice(&vector[..dim]);
                halves.iter().fold(true, |finite, half| finite & half.is_finite())
            };
            let rows = halves.par_chunks_mut(dim).zip(ids).with_min_len(64);
            rows.map_init(|| vec![0.0; padded(dim)], encode_row).all(|finite| finite).then_some(halves)
        };
        self.section(name, |writer| {
            // Each batch is written while the next one is encoded.
            let mut ready = Vec::new();
            for ids in ids.chunks(BATCH_VALUES / dim) {
                let (written, next) = rayon::join(|| writer.write(&ready), || encode(ids));
                written?;
                ready = next.ok_or(Error::Diverged)?;
            }
            writer.write(&ready)
        })
    }
}
