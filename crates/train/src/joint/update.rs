//! `update` for the default model: reads what is new, and goes on training.

use std::io::Write;
use std::path::Path;

use session2vec_corpus::{Corpus, Inputs, Job};
use session2vec_data::{Error, Kind, Result};
use session2vec_format::FileWriter;
use session2vec_logs::ReadOptions;
use session2vec_search::Space;
use session2vec_store::WholeFile;

use super::merged::MergedCorpus;
use super::{estimates, past};
use crate::{Checkpoints, Classifier, Update, Updater, commit, with_classifier};

pub(super) struct JointUpdater;

impl Updater for JointUpdater {
    fn update(
        &self,
        old: &Space,
        inputs: &Inputs,
        output: WholeFile,
        path: &Path,
        job: Job<'_>,
    ) -> Result<(Space, Update)> {
        let job = estimates::old_model(job, old)?;
        let mut seen = past::seen_by(old)?;
        let (logs, repeated_files) = seen.add_files(&inputs.logs)?;
        let is_share_of_users = old.info().has_ids == Some(true);
        let reading = ReadOptions { may_be_empty: true, is_share_of_users, ..inputs.reading.clone() };
        let docs = old.holds(Kind::Doc).then(|| old.items(Kind::Doc)).transpose()?;
        let docs: Vec<&str> =
            docs.iter().flat_map(|docs| (0..docs.keys.len() as u32).map(|id| docs.keys.get(id))).collect();
        let new = Corpus::read_for_update(&Inputs { logs, reading, ..inputs.clone() }, &docs, old.profile_key()?, job)?;
        let job = job.beside(&new)?;
        estimates::merging(job, old, &new)?;
        let merged = MergedCorpus::of(old, &new, &seen.repeated_in(&new)?, job)?;
        let job = job.beside(&merged.corpus)?;
        Classifier::check_room(&new, &merged.corpus, job)?;

        let mut file = output.file();
        let changed = merged.has_news() || inputs.labels.is_some();
        let checkpoints = Checkpoints::beside(path, merged.corpus.digest() ^ old.checksum(), job)?;
        let space = if changed {
            merged.train(old, seen, FileWriter::new(file, path)?, &checkpoints, job)?;
            with_classifier(file, path, |space| Classifier::update(space, old, &new, job))?
        } else {
            file.write_all(old.as_bytes()).map_err(|cause| Error::file("write", path, cause))?;
            with_classifier(file, path, |_| Ok(None))?
        };
        let repeated_searches = merged.repeated;
        let mut update =
            Update { changed, searches: merged.searches, repeated_files, repeated_searches, ..Update::default() };
        drop((merged, new));
        update.compare(old, &space)?;
        commit(output, checkpoints, job)?;
        Ok((space, update))
    }
}
