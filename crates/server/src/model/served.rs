//! One model, loaded for serving.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use session2vec_core::{Error, Kind, Result, Space};
use session2vec_eval::Point;

use crate::index::{self, Tuning};

pub struct Served {
    pub space: Space,
    /// Its file's name without the ending.
    pub name: String,
    /// The kinds that are large enough for an index.
    pub large: Vec<Kind>,
    /// Set once those have their indexes, or could not be given them.
    pub indexed: OnceLock<BTreeMap<Kind, Tuning>>,
    /// What the explorer draws, once it has asked.
    pub map: OnceLock<Vec<Point>>,
    pub dimensions: OnceLock<Vec<BTreeMap<Kind, Vec<String>>>>,
}

impl Served {
    /// Maps a private copy of the file, so that writing over the original does no harm, and verifies every byte.
    pub fn load(path: &Path, exact: bool) -> Result<Self> {
        let space = Space::map(&private_copy(path)?, path)?;
        space.verify()?;
        space.prepare()?;
        Ok(Served {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            large: if exact { Vec::new() } else { index::large_kinds(&space) },
            space,
            indexed: OnceLock::new(),
            map: OnceLock::new(),
            dimensions: OnceLock::new(),
        })
    }

    pub fn awaits_index(&self) -> bool {
        !self.large.is_empty() && self.indexed.get().is_none()
    }
}

/// A nameless file with the same bytes.
fn private_copy(path: &Path) -> Result<File> {
    let open = || if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a file")) };
    let original = open().map_err(|cause| Error::System { action: format!("read {}", path.display()), cause })?;
    let copied = tempfile::tempfile().and_then(|mut copy| io::copy(&mut &original, &mut copy).map(|_| copy));
    let action = || format!("copy {} to {} (TMPDIR moves it)", path.display(), std::env::temp_dir().display());
    copied.map_err(|cause| Error::System { action: action(), cause })
}
