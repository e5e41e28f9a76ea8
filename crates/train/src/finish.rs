//! The last steps of every run that writes a model.

use std::fs::File;
use std::path::Path;

use session2vec_corpus::{Event, Job};
use session2vec_data::Result;
use session2vec_format::FileWriter;
use session2vec_search::Space;
use session2vec_search::index::BuiltIndex;

use crate::Classifier;

/// The model in `file`, with its indexes and the classifier that `train` makes of it added.
///
/// `file` must be one that this run made, and that nothing writes to afterwards. See [`Space::open`].
pub fn finished(
    file: &File,
    path: &Path,
    job: Job<'_>,
    train: impl FnOnce(&Space) -> Result<Option<Classifier>>,
) -> Result<Space> {
    let mut space = written(file, path)?;
    if let Some(classifier) = train(&space)? {
        classifier.save(FileWriter::resume(space.into_file(), file, path)?)?;
        space = written(file, path)?;
    }
    // What the ranker answers with must be fast from the first question. The other kinds are seldom asked about.
    for kind in Vec::from_iter(space.unindexed_kinds().into_iter().filter(|&kind| space.is_ranked(kind))) {
        if job.reserve(BuiltIndex::bytes(&space, kind)).is_err() {
            let note =
                format!("--memory has no room to index the {kind} vectors. `serve` will index them as it starts.");
            job.tell(Event::Note(&note))?;
            continue;
        }
        job.stage("Indexing")?;
        let index = BuiltIndex::of(&space, kind, &|| job.tell(Event::Advanced(0)).is_ok())?;
        let mut writer = FileWriter::resume(space.into_file(), file, path)?;
        index.write(&mut writer)?;
        writer.finish()?;
        space = written(file, path)?;
    }
    Ok(space)
}

/// The model in `file`, on the same terms.
#[expect(unsafe_code)]
pub fn written(file: &File, path: &Path) -> Result<Space> {
    // SAFETY: the file is this run's own, and its only later writer, `resume`, ends the map first.
    unsafe { Space::map(file, path) }
}
