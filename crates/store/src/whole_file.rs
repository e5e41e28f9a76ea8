//! Writing a file so that its path holds the old contents or the new, never a part.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use session2vec_data::{Error, Result};

/// The partial files of this process.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The next contents of a path, in `.NAME.partial` beside it. That file is removed unless it is committed.
///
/// It is locked, so a path has one writer at a time, and the next writer clears away what a killed one left.
#[derive(Debug)]
pub struct WholeFile {
    file: File,
    partial: PathBuf,
    path: PathBuf,
}

impl WholeFile {
    /// Fails if `path` cannot be written, or is being written.
    pub fn create(path: &Path) -> Result<Self> {
        let whole = WholeFile::create_with(path, &mut File::options())?;
        if let Ok(old) = whole.path.metadata() {
            whole.file.set_permissions(old.permissions()).map_err(|cause| Error::file("write", path, cause))?;
        }
        Ok(whole)
    }

    /// As [`WholeFile::create`], for a file that only its owner may read. On Windows it has its folder's permissions.
    pub fn create_private(path: &Path) -> Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        WholeFile::create_with(path, &mut options)
    }

    fn create_with(path: &Path, options: &mut OpenOptions) -> Result<Self> {
        // A link keeps pointing at the file.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let refused = |cause| Error::file("write", path, cause);
        let mut name = std::ffi::OsString::from(".");
        name.extend([real.file_name().ok_or_else(|| refused(ErrorKind::IsADirectory.into()))?, ".partial".as_ref()]);
        let partial = real.with_file_name(name);
        let mut unfinished = unfinished();
        let file = claim(&partial, options.read(true).write(true).create_new(true)).map_err(refused)?;
        unfinished.push(partial.clone());
        Ok(WholeFile { file, partial, path: real })
    }

    /// Where to write.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Syncs the contents, renames the file into place, and syncs the rename.
    pub fn commit(self) -> Result<()> {
        let commit = || -> io::Result<()> {
            self.file.sync_all()?;
            let mut unfinished = unfinished();
            fs::rename(&self.partial, &self.path)?;
            unfinished.retain(|partial| *partial != self.partial);
            let folder = self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
            // A map of the file would keep the lock for as long as it lived.
            self.file.unlock()?;
            if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
        };
        commit().map_err(|cause| Error::file("write", &self.path, cause))
    }
}

impl Drop for WholeFile {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        if is_at(&self.file, &self.partial) {
            fs::remove_file(&self.partial).ok();
            unfinished.retain(|partial| *partial != self.partial);
        }
    }
}

/// Writes `contents` to `path`, which keeps its old contents unless all goes well.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<()> {
    let whole = WholeFile::create(path)?;
    whole.file().write_all(contents).map_err(|cause| Error::file("write", path, cause))?;
    whole.commit()
}

/// Removes the files that this process has begun and not committed, for a process that is about to be ended.
/// No file is begun or committed while the result lives.
pub fn remove_unfinished_files() -> impl Sized {
    let mut unfinished = unfinished();
    unfinished.drain(..).for_each(|partial| _ = fs::remove_file(partial));
    unfinished
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Creates and locks `partial`. An old file is never written to, since it might be a link to something else.
fn claim(partial: &Path, options: &OpenOptions) -> io::Result<File> {
    let busy = || io::Error::new(ErrorKind::ResourceBusy, "another run is writing it; wait for that one to end");
    let lock = |file: File| match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(busy()),
        Err(TryLockError::Error(cause)) => Err(cause),
        // Its last owner may have renamed or removed it in the meantime.
        Ok(()) if !is_at(&file, partial) => Err(busy()),
        Ok(()) => Ok(file),
    };
    match File::open(partial) {
        Ok(left) => lock(left).and_then(|_held| fs::remove_file(partial))?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => {}
        Err(cause) => return Err(cause),
    }
    lock(options.open(partial).map_err(|cause| if cause.kind() == ErrorKind::AlreadyExists { busy() } else { cause })?)
}

fn is_at(file: &File, path: &Path) -> bool {
    let own = file.try_clone().and_then(Handle::from_file);
    own.is_ok_and(|own| Handle::from_path(path).is_ok_and(|named| named == own))
}
