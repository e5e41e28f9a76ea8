//! A model as bytes, and at another path.

use std::io::Write;
use std::path::Path;

use super::Space;
use super::file::is_model;
use crate::store::WholeFile;
use crate::{Error, Result};

impl Space {
    /// The model whose file has these bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(Error::scratch)?;
        file.write_all(bytes).map_err(Error::scratch)?;
        Space::map(&file, Path::new("the model"))
    }

    /// The bytes of its file.
    pub fn as_bytes(&self) -> &[u8] {
        self.file.bytes()
    }

    /// Saves a copy at `path`, which keeps its old contents unless all goes well.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.verify()?;
        let whole = claim_output(path)?;
        whole.file().write_all(self.as_bytes()).map_err(|cause| Error::file("write", path, cause))?;
        whole.commit()
    }
}

/// Fails now, not after training, if `output` cannot be written or holds something other than a model.
pub(crate) fn claim_output(output: &Path) -> Result<WholeFile> {
    let is_replaceable = |old: std::fs::Metadata| old.is_file() && (old.len() == 0 || is_model(output));
    if !output.metadata().map_or(true, is_replaceable) {
        let path = output.display();
        return Err(Error::WrongCall(format!("{path} exists and is not a model, so it is kept; give another path")));
    }
    WholeFile::create(output)
}
