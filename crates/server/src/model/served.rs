//! One model, loaded for serving.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use session2vec::{Kind, Result, Space};
use session2vec_reports::Point;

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
        let space = Space::open_copy(path)?;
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
