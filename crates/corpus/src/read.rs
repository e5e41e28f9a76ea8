//! From files to a corpus.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use session2vec_data::{Error, Result};
use session2vec_format::ProfileKey;
use session2vec_logs::limits::QUERY_CHARS;
use session2vec_logs::{self as logs, Audit, ReadOptions};
use session2vec_text::normalise;

use crate::catalog::{Catalog, Joining};
use crate::docs::Docs;
use crate::job::Job;
use crate::log::read_log;
use crate::memory::Gauge;
use crate::{Builder, Corpus, Counted, Event, PlainText, Sessions};

/// The files to learn from.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Search logs.
    pub logs: Vec<PathBuf>,
    /// Documents with their titles, clicked or not.
    pub catalog: Option<PathBuf>,
    /// Plain text, a sentence or paragraph a line.
    pub texts: Vec<PathBuf>,
    /// Phrases to treat as terms, one a line.
    pub phrases: Option<PathBuf>,
    /// A table of queries and their collections.
    pub labels: Option<PathBuf>,
    /// How to read them. Threads and memory follow the run's settings.
    pub reading: ReadOptions,
}

impl Corpus {
    /// Reads the logs, the catalogue and the other inputs.
    pub fn read(inputs: &Inputs, job: Job<'_>) -> Result<Self> {
        Corpus::read_with(inputs, Joining::Log, job, |_| ())
    }

    /// Also gives the documents as they were read, for a [`crate::Census`].
    pub fn read_for_census(inputs: &Inputs, joining: Joining<'_>, job: Job<'_>) -> Result<(Self, Docs)> {
        let mut docs = Docs::new(job.settings.min_users);
        let corpus = Corpus::read_with(inputs, joining, job, |builder| docs.clone_from(&builder.docs))?;
        Ok((corpus, docs))
    }

    /// Reads what is to be added to a model. The catalogue's products keep the names that they have among the model's
    /// `docs`, and users' ids are hashed under its `key`, so that they meet their profiles.
    pub fn read_for_update(inputs: &Inputs, docs: &[&str], key: Option<ProfileKey>, job: Job<'_>) -> Result<Self> {
        Corpus::read_with(inputs, Joining::Model(docs), job, |builder| builder.profile_key = key)
    }

    fn read_with(
        inputs: &Inputs,
        joining: Joining<'_>,
        job: Job<'_>,
        before_finish: impl FnOnce(&mut Builder),
    ) -> Result<Self> {
        job.stage("Reading")?;
        let threads = job.settings.thread_count();
        let memory = job.budget.for_sorting();
        let options = ReadOptions { threads, memory, file_memory: job.budget.for_one_file(), ..inputs.reading.clone() };
        let mut builder = Builder::new(Docs::new(job.settings.min_users));
        let labels = &mut builder.labels;
        if let Some(path) = &inputs.labels {
            let mut gauge = Gauge::new(job, 0);
            let audit = logs::read_labels(path, &options, |label| -> Result<()> {
                gauge.has_room(|| labels.bytes())?.then(|| labels.add_given(label));
                Ok(())
            })?;
            gauge.end(Event::FileRead(&audit))?;
        }
        let catalog = inputs.catalog.as_ref().map(|path| Catalog::read(path, &options, job.beside(&builder)?));
        let catalog = catalog.transpose()?;
        let (mut sessions, mut audit) = if inputs.logs.is_empty() {
            (Sessions::collect(|_| Ok(()))?, Audit::default())
        } else {
            read_log(&inputs.logs, &options, &mut builder, job.beside(&catalog)?)?
        };
        let note = catalog.map(|catalog| catalog.join(&mut builder, &mut sessions, joining, job)).transpose()?;
        if !inputs.logs.is_empty() {
            // The log alone does not know which titles the catalogue gave.
            (audit.counts.docs, audit.counts.docs_with_title) = builder.docs.clicked_and_titled();
            job.tell(Event::LogRead(&audit))?;
        }
        note.flatten().iter().try_for_each(|note| job.tell(Event::Note(note)))?;

        let phrases = inputs.phrases.as_ref().map(|path| read_phrases(path, &options, job.beside(&builder)?));
        let phrases = phrases.transpose()?.unwrap_or_default();
        let plain_text = PlainText::read(&inputs.texts, &options, job.beside(&builder)?)?;
        before_finish(&mut builder);
        if job.settings.user_profiles {
            let users = &mut builder.searches.users;
            let key = builder.profile_key.get_or_insert_with(|| ProfileKey::derived(&users.keys, sessions.digest()));
            *users = keyed(users, key);
        }
        builder.finish(sessions, Arc::new(plain_text), phrases, job.settings)
    }
}

/// The same users with the same numbers, under keyed hashes.
fn keyed(users: &Counted, key: &ProfileKey) -> Counted {
    let mut keyed = Counted::default();
    for (user, &sessions) in users.keys.ids().zip(&users.counts) {
        keyed.add(&key.hash(&users.keys[user]), sessions);
    }
    keyed
}

fn read_phrases(path: &Path, options: &ReadOptions, job: Job<'_>) -> Result<Vec<String>> {
    let mut phrases = Vec::new();
    let mut gauge = Gauge::new(job, 0);
    let mut bytes = 0;
    let mut number = 0;
    let audit = logs::read_lines(path, options, |line| -> Result<()> {
        number += 1;
        if line.chars().nth(QUERY_CHARS).is_some() {
            let problem = format!("it is over the limit of {QUERY_CHARS} characters; give one phrase a line");
            return Err(Error::WrongCall(format!("{}, line {number}: {problem}", path.display())));
        }
        if gauge.has_room(|| bytes)? {
            bytes += 2 * size_of::<String>() + line.len();
            phrases.push(normalise(line));
        }
        Ok(())
    })?;
    gauge.end(Event::FileRead(&audit)).map(|()| phrases)
}
