//! One model, loaded for serving.

use std::path::Path;
use std::sync::OnceLock;

use session2vec::{Dimensions, Model, Point, Result};

pub struct Served {
    pub model: Model,
    /// Its file's name without the ending.
    pub name: String,
    /// What the explorer draws, once it has asked.
    pub map: OnceLock<Vec<Point>>,
    pub dimensions: OnceLock<Dimensions>,
}

impl Served {
    /// Maps a private copy of the file, so that writing over the original does no harm, and verifies every byte.
    pub fn load(path: &Path, exact: bool) -> Result<Self> {
        let model = Model::open_copy(path)?;
        let model = if exact { model.exact() } else { model };
        model.verify()?;
        model.prepare()?;
        Ok(Served {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            model,
            map: OnceLock::new(),
            dimensions: OnceLock::new(),
        })
    }

    pub fn awaits_index(&self) -> bool {
        self.model.needs_index()
    }
}
