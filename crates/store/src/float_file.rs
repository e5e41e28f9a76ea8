//! Vectors kept on disk between passes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use session2vec_data::{Error, Result};

/// An array of `f32` in a nameless temporary file, of which any thread may read or write any part. It starts as zeros.
#[derive(Debug)]
pub struct FloatFile {
    file: Mutex<File>,
    len: usize,
}

impl FloatFile {
    /// An array of `len` zeros, in `TMPDIR`.
    pub fn zeros(len: usize) -> Result<Self> {
        let file = tempfile::tempfile().map_err(Error::scratch)?;
        file.set_len((len * size_of::<f32>()) as u64).map_err(Error::scratch)?;
        Ok(FloatFile { file: Mutex::new(file), len })
    }

    /// How many numbers it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `out` with the numbers from `first` on.
    pub fn read(&self, first: usize, out: &mut [f32]) -> Result<()> {
        self.at(first, |file| file.read_exact(bytemuck::cast_slice_mut(out)))
    }

    /// Writes `values` from `first` on.
    pub fn write(&self, first: usize, values: &[f32]) -> Result<()> {
        self.at(first, |file| file.write_all(bytemuck::cast_slice(values)))
    }

    fn at(&self, first: usize, work: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start((first * size_of::<f32>()) as u64))
            .and_then(|_| work(&mut file))
            .map_err(Error::scratch)
    }
}
