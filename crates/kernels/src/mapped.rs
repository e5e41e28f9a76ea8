//! A file seen as memory.

use std::fs::File;
use std::io;
use std::ops::Deref;

/// A read-only map of a whole file, starting on a page boundary.
#[derive(Debug)]
pub struct MappedFile(memmap2::Mmap);

impl MappedFile {
    /// Maps `file`, which must not be changed in place while the map lives. Replacing it by a rename is fine.
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: this project only ever replaces a mapped file by a rename, which leaves the old bytes as they are.
        unsafe { memmap2::Mmap::map(file) }.map(MappedFile)
    }
}

impl Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
