//! Guards and writes one file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use session2vec_data::{Error, Result};
use session2vec_store::WholeFile;

pub(crate) type Out<'f> = BufWriter<&'f File>;

/// Refuses a path in no folder, or one that holds something else than `what`, which `is_same_sort` tells by its start.
pub fn check_output(path: &Path, what: &str, is_same_sort: impl Fn(&str) -> bool) -> Result<()> {
    let mut start = Vec::new();
    let is_free = !path.exists()
        || path.is_file()
            && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
            && (start.is_empty() || is_same_sort(&String::from_utf8_lossy(&start)));
    if is_free { check_parent(path) } else { Err(taken(path, what)) }
}

pub(crate) fn check_parent(path: &Path) -> Result<()> {
    if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(Error::WrongCall(format!(
            "{} is in a folder that does not exist; give another path",
            path.display()
        )));
    }
    Ok(())
}

pub(crate) fn taken(path: &Path, what: &str) -> Error {
    Error::WrongCall(format!("{} exists and is not {what}, so it is kept; give another path", path.display()))
}

pub(crate) fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::System { action: format!("{verb} {}", path.display()), cause }
}

/// Streams what `fill` writes into `file`.
pub(crate) fn fill_file(file: &File, fill: impl FnOnce(&mut Out<'_>) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    fill(&mut out)?;
    out.flush()
}

/// Streams what `fill` writes to `path`, which keeps its old contents unless all goes well.
pub(crate) fn write_file(path: &Path, fill: impl FnOnce(&mut Out<'_>) -> io::Result<()>) -> Result<()> {
    let whole = WholeFile::create(path)?;
    fill_file(whole.file(), fill).map_err(failed("write", path))?;
    whole.commit()
}

/// `path` without links or dots, though its file may not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder =
        || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}
