//! A table of vectors, laid out for the cache.

use std::io;

use memmap2::MmapMut;

/// The floats in a 64-byte cache line.
pub(crate) const LINE: usize = 16;

/// The length of a row that holds `dim` values: a whole number of cache lines.
pub const fn padded(dim: usize) -> usize {
    dim.next_multiple_of(LINE)
}

/// Rows of `f32`, each starting on a cache line and padded with zeros to [`Matrix::width`].
///
/// The kernels keep zero padding at zero, so they work on whole rows with no remainder loop.
#[derive(Debug)]
pub struct Matrix {
    memory: MmapMut,
    rows: usize,
    dim: usize,
}

impl Matrix {
    /// A matrix of zeros. Its pages take up memory only once they are written.
    pub fn zeros(rows: usize, dim: usize) -> io::Result<Self> {
        assert!(dim > 0, "a vector needs a dimension");
        let row_bytes = dim.div_ceil(LINE).checked_mul(LINE * size_of::<f32>());
        let bytes = row_bytes.and_then(|bytes| bytes.checked_mul(rows)).ok_or(io::ErrorKind::OutOfMemory)?;
        let memory = MmapMut::map_anon(bytes.max(LINE * size_of::<f32>()))?;
        // Random rows miss the address cache far less often on huge pages. A kernel without them refuses, harmlessly.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Matrix { memory, rows, dim })
    }

    /// How many rows it has.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many values of a row are in use.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The length of a row, padding included.
    #[inline]
    pub fn width(&self) -> usize {
        padded(self.dim)
    }

    /// All rows, one after another, padding included.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.memory)[..self.rows * self.width()]
    }

    /// As [`Matrix::values`], to change.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        let len = self.rows * self.width();
        &mut bytemuck::cast_slice_mut(&mut self.memory)[..len]
    }

    /// One row, padding included.
    #[inline]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.width()..][..self.width()]
    }

    /// As [`Matrix::row`], to change.
    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let width = self.width();
        &mut self.values_mut()[row * width..][..width]
    }
}
