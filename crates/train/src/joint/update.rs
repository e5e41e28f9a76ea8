//! `update` for a default model that has no history: adds the new counts to those that the model kept.

use std::fs::File;
use std::path::Path;

use session2vec_corpus::{Corpus, Job, SeenLogs};
use session2vec_data::{LabelSource, Result};
use session2vec_format::FileWriter;
use session2vec_search::Space;

use super::merged::MergedCorpus;
use super::{estimates, past};
use crate::{Checkpoints, Classifier, Merge, Updater, finished};

pub(super) struct JointUpdater;

impl Updater for JointUpdater {
    fn seen(&self, old: &Space) -> Result<SeenLogs> {
        past::seen_by(old)
    }

    fn merge(
        &self,
        old: &Space,
        new: &Corpus,
        seen: SeenLogs,
        file: &File,
        path: &Path,
        job: Job<'_>,
    ) -> Result<Merge> {
        let job = job.beside(new)?;
        estimates::merging(job, old, new)?;
        let merged = MergedCorpus::of(old, new, &seen.repeated_in(new)?, job)?;
        let job = job.beside(&merged.corpus)?;
        Classifier::check_room(new, &merged.corpus, job)?;
        let mut merge = Merge { model: None, searches: merged.searches, repeated_searches: merged.repeated };
        if merged.has_news() || new.label_source() == Some(LabelSource::Labels) {
            let checkpoints = Checkpoints::beside(path, merged.corpus.digest() ^ old.checksum(), job)?;
            merged.train(old, seen, FileWriter::new(file, path)?, &checkpoints, job)?;
            let space = finished(file, path, job, |space| Classifier::update(space, old, new, job))?;
            merge.model = Some((space, checkpoints));
        }
        Ok(merge)
    }
}
