//! The files that a list of paths stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{lake, search_console};
use crate::error::{Error, Result, printable};

/// What messages call `path`.
pub(crate) fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { printable(&path.to_string_lossy()).into_owned() }
}

/// The files that `paths` stand for: each once, with folders opened, in an order that does not depend on the order given.
pub fn list_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = BTreeMap::new();
    let mut add = |path: PathBuf| files.insert(path.canonicalize().unwrap_or_else(|_| path.clone()), path);
    for path in paths {
        if !path.is_dir() {
            lake::refuse_table_around(path)?;
            add(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        let mut found = false;
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())) {
            let entry = entry.map_err(|cause| Error::io(&name_of(path), cause.into()))?;
            if entry.file_type().is_dir() {
                lake::refuse_table_around(entry.path())?;
            } else if entry.file_type().is_file() && !search_console::is_other_tab(entry.path()) {
                add(entry.into_path());
                found = true;
            }
        }
        if !found {
            return Err(Error::in_file(&name_of(path), "the folder is empty. Name a log, or a folder that holds logs"));
        }
    }
    Ok(files.into_values().collect())
}

/// What file managers, Office and Spark leave beside the data.
fn is_litter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".", "~$", "_success", "_committed", "_started", "readme"].iter().any(|start| name.starts_with(start))
        || ["thumbs.db", "desktop.ini", "__macosx", "_metadata", "_common_metadata", "_temporary", "_spark_metadata"]
            .contains(&&*name)
}
