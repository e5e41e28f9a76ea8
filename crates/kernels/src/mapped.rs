//! A file seen as memory.

use std::fs::File;
use std::io;
use std::ops::Deref;

/// A read-only map of a whole file, starting on a page boundary.
#[derive(Debug)]
pub struct MappedFile(memmap2::Mmap);

impl MappedFile {
    /// Maps `file`.
    ///
    /// # Safety
    /// Nothing, in this process or another, may write to the file or shorten it while the map lives. Removing it, or
    /// renaming another over it, is fine.
    pub unsafe fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { memmap2::Mmap::map(file) }.map(MappedFile)
    }
}

impl Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
