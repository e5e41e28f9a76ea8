//! Numbers kept on disk between passes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Result};

/// Blocks of `u32` in a nameless temporary file, which any thread may read in any order.
#[derive(Debug)]
pub(crate) struct BlockFile {
    file: Mutex<File>,
    /// Where each block starts, in numbers, and where the last one ends.
    bounds: Vec<u64>,
}

impl BlockFile {
    pub fn new() -> Result<Self> {
        Ok(BlockFile { file: Mutex::new(tempfile::tempfile().map_err(Error::scratch)?), bounds: vec![0] })
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Appends `block`, unless it is empty, and clears it. Every block is written before any is read.
    pub fn push(&mut self, block: &mut Vec<u32>) -> Result<()> {
        if !block.is_empty() {
            let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
            file.write_all(bytemuck::cast_slice(block)).map_err(Error::scratch)?;
            self.bounds.push(self.bounds[self.len()] + block.len() as u64);
            block.clear();
        }
        Ok(())
    }

    pub fn read(&self, block: usize, out: &mut Vec<u32>) -> Result<()> {
        out.resize((self.bounds[block + 1] - self.bounds[block]) as usize, 0);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.bounds[block] * size_of::<u32>() as u64)).map_err(Error::scratch)?;
        file.read_exact(bytemuck::cast_slice_mut(out)).map_err(Error::scratch)
    }

    /// Calls `each` with every block, in order.
    pub fn for_each<E: From<Error>>(&self, mut each: impl FnMut(&[u32]) -> Result<(), E>) -> Result<(), E> {
        let mut buffer = Vec::new();
        (0..self.len()).try_for_each(|block| {
            self.read(block, &mut buffer)?;
            each(&buffer)
        })
    }
}
