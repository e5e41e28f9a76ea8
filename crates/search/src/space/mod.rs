//! A trained model: one mapped file of items and their vectors.

mod cache;
mod codes;
mod copies;
mod fields;
mod index;
mod inspect;
mod items;
mod lookup;
mod neighbours;
pub(crate) mod scan;

use std::fs::File;
use std::path::Path;

use session2vec_data::{Error, Kind, Result};
use session2vec_format::{Info, ModelFile, Parameters, section};
use session2vec_kernels::MappedFile;

pub(crate) use cache::{Cache, cached};
pub(crate) use codes::{CodeTable, width};
pub(crate) use fields::Allowed;
pub use index::{Effort, Tuning};
pub(crate) use index::{NeighbourIndex, OwnedIndex};
pub use inspect::Item;
pub use items::{Items, Vectors};
pub use neighbours::Directions;
pub(crate) use neighbours::NeighbourSearch;

/// A model, open for questions. Opening reads almost nothing, and any number of threads may share it.
#[derive(Debug)]
pub struct Space {
    pub(crate) file: ModelFile,
    pub(crate) cache: Cache,
    info: Info,
    parameters: Parameters,
    is_exact: bool,
}

impl Space {
    /// Maps the model at `path`.
    ///
    /// **The file must not be written over or shortened while the `Space` lives.** No program can prevent that, and
    /// the behaviour is then undefined: wrong answers, or the end of the process by `SIGBUS`. Removing the file is
    /// fine, and so is renaming another over it, which is how this library saves. Where a tool such as `cp` may write
    /// to `path`, use [`Space::open_copy`], which asks for no such promise.
    #[expect(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::file("read", path, std::io::ErrorKind::IsADirectory.into()));
        }
        let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
        // SAFETY: this library never changes a saved model in place. For other writers it rests on the rule above.
        unsafe { Space::map(&file, path) }
    }

    /// Maps a model that is open already. `path` is what errors call it.
    ///
    /// # Safety
    /// Nothing, in this process or another, may write to the file or shorten it while the `Space` lives.
    #[expect(unsafe_code)]
    pub unsafe fn map(file: &File, path: &Path) -> Result<Self> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { MappedFile::new(file) }.map_err(|cause| Error::file("read", path, cause))?;
        let file = ModelFile::new(bytes, path)?;
        Ok(Space {
            info: file.json(section::INFO)?,
            parameters: file.json(section::PARAMETERS)?,
            file,
            cache: Cache::default(),
            is_exact: false,
        })
    }

    /// The same model, which scans for neighbours and uses no index.
    pub fn exact(self) -> Self {
        Space { is_exact: true, ..self }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Its settings and counts.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The weights and thresholds that it answers by.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Whether the model has items of this kind.
    pub fn holds(&self, kind: Kind) -> bool {
        self.info.items.contains_key(&kind)
    }

    /// Its file's sections.
    pub fn file(&self) -> &ModelFile {
        &self.file
    }

    /// Gives up all but its file.
    pub fn into_file(self) -> ModelFile {
        self.file
    }

    /// The size of its file.
    pub fn bytes(&self) -> u64 {
        self.file.bytes().len() as u64
    }

    /// A number that changes with any change to the model: the checksum of its sections' checksums.
    pub fn checksum(&self) -> u64 {
        self.file.bytes().last_chunk().copied().map_or(0, u64::from_le_bytes)
    }

    /// Checks the whole file. Questions check only the parts that they use.
    pub fn verify(&self) -> Result<()> {
        self.file.verify()
    }
}
