//! Writing a file so that its path holds the old contents or the new, never a part.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// A temporary file beside `path`. It is removed unless it is committed.
#[derive(Debug)]
pub(crate) struct WholeFile {
    temporary: NamedTempFile,
    path: PathBuf,
}

impl WholeFile {
    pub fn create(path: &Path) -> Result<Self> {
        // A link keeps pointing at the file, and a file keeps its permissions.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let open = |temporary: &Path| {
            let file = File::create_new(temporary)?;
            if let Ok(old) = real.metadata() {
                file.set_permissions(old.permissions())?;
            }
            Ok(file)
        };
        let temporary = tempfile::Builder::new().prefix(".session2vec-").make_in(folder(&real), open);
        Ok(WholeFile { temporary: temporary.map_err(|cause| Error::file("write", path, cause))?, path: real })
    }

    /// Syncs the contents, renames the file into place, and syncs the rename.
    pub fn commit(self) -> Result<()> {
        let WholeFile { temporary, path } = self;
        let commit = || -> io::Result<()> {
            temporary.as_file().sync_all()?;
            temporary.persist(&path)?;
            if cfg!(unix) { File::open(folder(&path))?.sync_all() } else { Ok(()) }
        };
        commit().map_err(|cause| Error::file("write", &path, cause))
    }
}

impl Borrow<File> for WholeFile {
    fn borrow(&self) -> &File {
        self.temporary.as_file()
    }
}

/// Writes `contents` to `path`, which keeps its old contents unless all goes well.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let whole = WholeFile::create(path)?;
    whole.temporary.as_file().write_all(contents).map_err(|cause| Error::file("write", path, cause))?;
    whole.commit()
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
