//! A trained model: one mapped file of items and their vectors.

mod copies;
mod file;
mod info;
mod items;
pub(crate) mod scan;
mod tables;

use std::fs::File;
use std::path::Path;

pub(crate) use copies::claim_output;
pub use file::FORMAT_VERSION;
pub(crate) use file::{FileWriter, ModelFile};
pub use info::{HeldBack, Info, Split};
pub(crate) use items::{Table, Vectors, section};
pub(crate) use tables::{Rows, Strings};

use crate::{Error, Result};

/// A model, open for questions. Opening reads almost nothing, and any number of threads may share it.
#[derive(Debug)]
pub struct Space {
    pub(crate) file: ModelFile,
    info: Info,
}

impl Space {
    /// Maps the model at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::file("read", path, std::io::ErrorKind::IsADirectory.into()));
        }
        Space::map(&File::open(path).map_err(|cause| Error::file("read", path, cause))?, path)
    }

    pub(crate) fn map(file: &File, path: &Path) -> Result<Self> {
        let file = ModelFile::map(file, path)?;
        Ok(Space { info: file.json(section::INFO)?, file })
    }

    /// Its settings and counts.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The size of its file.
    pub fn bytes(&self) -> u64 {
        self.file.bytes().len() as u64
    }

    /// Checks the whole file. Questions check only the parts that they use.
    pub fn verify(&self) -> Result<()> {
        self.file.verify()
    }
}
