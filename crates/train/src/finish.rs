//! The last steps of every run that writes a model.

use std::fs::File;
use std::path::Path;

use session2vec_data::Result;
use session2vec_format::FileWriter;
use session2vec_search::Space;

use crate::Classifier;

/// The model in `file`, with the classifier that `train` makes of it added.
///
/// `file` must be one that this run made, and that nothing writes to afterwards. See [`Space::open`].
#[expect(unsafe_code)]
pub fn with_classifier(
    file: &File,
    path: &Path,
    train: impl FnOnce(&Space) -> Result<Option<Classifier>>,
) -> Result<Space> {
    // SAFETY: the file is this run's own, and its only later writer, `resume`, ends the map first.
    let map = || unsafe { Space::map(file, path) };
    let space = map()?;
    let Some(classifier) = train(&space)? else { return Ok(space) };
    classifier.save(FileWriter::resume(space.into_file(), file, path)?)?;
    map()
}
