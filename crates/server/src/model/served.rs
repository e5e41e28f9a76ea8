//! One model, loaded for serving.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::OnceLock;

use session2vec::{Dimensions, Kind, Model, Point, Result, Tuning};

pub struct Served {
    pub model: Model,
    /// Its file's name without the ending.
    pub name: String,
    /// Whether some kinds are large enough for an index.
    needs_index: bool,
    /// Set once those have their indexes, or could not be given them.
    pub indexed: OnceLock<BTreeMap<Kind, Tuning>>,
    /// What the explorer draws, once it has asked.
    pub map: OnceLock<Vec<Point>>,
    pub dimensions: OnceLock<Dimensions>,
}

impl Served {
    /// Maps a private copy of the file, so that writing over the original does no harm, and verifies every byte.
    pub fn load(path: &Path, exact: bool) -> Result<Self> {
        let model = Model::open_copy(path)?;
        model.verify()?;
        model.prepare()?;
        Ok(Served {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            needs_index: !exact && model.needs_index(),
            model,
            indexed: OnceLock::new(),
            map: OnceLock::new(),
            dimensions: OnceLock::new(),
        })
    }

    pub fn awaits_index(&self) -> bool {
        self.needs_index && self.indexed.get().is_none()
    }
}
