//! Numbers kept on disk between passes.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use session2vec_data::{Error, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Blocks of `u32` in a nameless temporary file, which any thread may add to, and read in any order.
#[derive(Debug)]
pub struct BlockFile(Mutex<Blocks>);

#[derive(Debug)]
struct Blocks {
    file: File,
    /// Where each block starts, in bytes, and where the last one ends.
    bounds: Vec<u64>,
    digest: u64,
}

impl BlockFile {
    /// An empty file in `TMPDIR`.
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().map_err(Error::scratch)?;
        Ok(BlockFile(Mutex::new(Blocks { file, bounds: vec![0], digest: 0 })))
    }

    /// How many blocks it has.
    pub fn len(&self) -> usize {
        self.lock().bounds.len() - 1
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A hash of the blocks, in order.
    pub fn digest(&self) -> u64 {
        self.lock().digest
    }

    /// Appends `block` and clears it. Returns its number, unless it was empty and so is left out.
    pub fn push(&self, block: &mut Vec<u32>) -> Result<Option<usize>> {
        if block.is_empty() {
            return Ok(None);
        }
        let Blocks { file, bounds, digest } = &mut *self.lock();
        let bytes = bytemuck::cast_slice(block);
        let number = bounds.len() - 1;
        file.seek(SeekFrom::Start(bounds[number])).and_then(|_| file.write_all(bytes)).map_err(Error::scratch)?;
        bounds.push(bounds[number] + bytes.len() as u64);
        *digest = xxh3_64_with_seed(bytes, *digest);
        block.clear();
        Ok(Some(number))
    }

    /// Replaces the contents of `out` with a block.
    pub fn read(&self, block: usize, out: &mut Vec<u32>) -> Result<()> {
        let Blocks { file, bounds, .. } = &mut *self.lock();
        out.resize((bounds[block + 1] - bounds[block]) as usize / size_of::<u32>(), 0);
        file.seek(SeekFrom::Start(bounds[block])).map_err(Error::scratch)?;
        file.read_exact(bytemuck::cast_slice_mut(out)).map_err(Error::scratch)
    }

    /// Calls `each` with every block, in order.
    pub fn for_each<E: From<Error>>(&self, each: impl FnMut(&[u32]) -> Result<(), E>) -> Result<(), E> {
        self.for_each_of(0..self.len(), each)
    }

    /// Calls `each` with these blocks.
    pub fn for_each_of<E: From<Error>>(
        &self,
        blocks: impl IntoIterator<Item = usize>,
        mut each: impl FnMut(&[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut buffer = Vec::new();
        blocks.into_iter().try_for_each(|block| {
            self.read(block, &mut buffer)?;
            each(&buffer)
        })
    }

    fn lock(&self) -> MutexGuard<'_, Blocks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
