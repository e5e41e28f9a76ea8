//! A model as bytes, and at another path.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use session2vec_data::{Error, Result};
use session2vec_format::{FileWriter, claim_output};

use super::Space;

impl Space {
    /// Maps a private copy, in `TMPDIR`, of the model at `path`, so that writing over the original does no harm.
    pub fn open_copy(path: &Path) -> Result<Self> {
        let open =
            || if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a file")) };
        let original = open().map_err(|cause| Error::file("read", path, cause))?;
        Space::written(path, |mut copy| {
            let action = format!("copy {} to {} (TMPDIR moves it)", path.display(), std::env::temp_dir().display());
            io::copy(&mut &original, &mut copy).map(drop).map_err(|cause| Error::System { action, cause })
        })
    }

    /// The model whose sections `write` gives, in a nameless file.
    pub fn temporary(write: impl FnOnce(FileWriter<'_>) -> Result<()>) -> Result<Self> {
        let folder = std::env::temp_dir();
        Space::written(&folder, |file| write(FileWriter::new(file, &folder)?))
    }

    /// The model whose file has these bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Space::written(Path::new("the model"), |mut file| file.write_all(bytes).map_err(Error::scratch))
    }

    /// The model that `write` puts in a nameless file. `path` is what errors call it.
    #[expect(unsafe_code)]
    fn written(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<Self> {
        let file = tempfile::tempfile().map_err(Error::scratch)?;
        write(&file)?;
        // SAFETY: the file has no name, no caller keeps a handle to it, and this one is closed now.
        unsafe { Space::map(&file, path) }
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
