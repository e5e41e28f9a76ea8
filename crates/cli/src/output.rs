//! Guards the files that a command writes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use session2vec_core::Error;

/// Refuses a path in no folder, or one that holds something else than `what`, which `is_same_sort` tells by its start.
pub fn check(path: &Path, what: &str, is_same_sort: impl Fn(&str) -> bool) -> Result<(), Error> {
    let mut start = Vec::new();
    let is_free = match File::open(path) {
        Ok(file) => {
            file.take(4096).read_to_end(&mut start).is_ok()
                && (start.is_empty() || is_same_sort(&String::from_utf8_lossy(&start)))
        }
        Err(_) => !path.exists(),
    };
    let problem = if !is_free {
        format!("exists and is not {what}, so it is kept")
    } else if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        "is in a folder that does not exist".into()
    } else {
        return Ok(());
    };
    Err(Error::WrongCall(format!("{} {problem}; give another path", path.display())))
}
