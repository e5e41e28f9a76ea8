//! From files to a corpus.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use session2vec_data::{Error, Result};
use session2vec_format::ProfileKey;
use session2vec_history::Part;
use session2vec_logs::limits::QUERY_CHARS;
use session2vec_logs::{self as logs, Audit, Label, ReadOptions, RowHistory};
use session2vec_text::normalise;

use crate::catalog::{Catalog, Joining};
use crate::docs::Docs;
use crate::history::key_of;
use crate::job::Job;

use crate::log::{Onlooker, read_log};
use crate::memory::Gauge;
use crate::{Builder, Corpus, Counted, Event, Footprint, History, PlainText, Sessions};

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

/// What reading needs of a model that is being updated.
#[derive(Clone, Copy)]
pub struct EarlierModel<'a> {
    /// The ids of its documents. The catalogue's products keep these names.
    pub docs: &'a [&'a str],
    /// Users' ids are hashed under it, so that they meet their profiles.
    pub profile_key: Option<ProfileKey>,
}

impl Corpus {
    /// Reads the logs, the catalogue and the other inputs.
    pub fn read(inputs: &Inputs, job: Job<'_>) -> Result<Self> {
        Corpus::read_after(inputs, None, None, job)
    }

    /// As [`Corpus::read`], with an `onlooker`.
    pub fn read_watched(inputs: &Inputs, onlooker: Onlooker<'_>, job: Job<'_>) -> Result<Self> {
        Corpus::read_with(inputs, Joining::Log, None, None, onlooker, job, |_| ())
    }

    /// Also gives the documents as they were read, for a [`crate::Census`].
    pub fn read_for_census(inputs: &Inputs, joining: Joining<'_>, job: Job<'_>) -> Result<(Self, Docs)> {
        let mut docs = Docs::new(job.settings.min_users);
        let keep_docs = |builder: &mut Builder| docs.clone_from(&builder.docs);
        let corpus = Corpus::read_with(inputs, joining, None, None, &mut |_| Ok(()), job, keep_docs)?;
        Ok((corpus, docs))
    }

    /// Reads the inputs together with those of `history`, and writes them all to the next one.
    pub fn read_after(
        inputs: &Inputs,
        history: Option<&mut History>,
        model: Option<EarlierModel<'_>>,
        job: Job<'_>,
    ) -> Result<Self> {
        let joining = model.map_or(Joining::Log, |model| Joining::Model(model.docs));
        let profile_key = model.and_then(|model| model.profile_key);
        Corpus::read_with(inputs, joining, history, profile_key, &mut |_| Ok(()), job, |_| ())
    }

    fn read_with(
        inputs: &Inputs,
        joining: Joining<'_>,
        mut history: Option<&mut History>,
        profile_key: Option<ProfileKey>,
        onlooker: Onlooker<'_>,
        job: Job<'_>,
        before_finish: impl FnOnce(&mut Builder),
    ) -> Result<Self> {
        job.stage("Reading")?;
        let threads = job.settings.thread_count();
        let memory = job.budget.for_sorting();
        let mut options =
            ReadOptions { threads, memory, file_memory: job.budget.for_one_file(), ..inputs.reading.clone() };
        if let Some(history) = &mut history {
            options = options.after(&history.notes.reading);
            history.notes.reading = options.flags();
        }
        let mut builder = Builder::new(Docs::new(job.settings.min_users));
        builder.profile_key = profile_key;
        read_labels(inputs.labels.as_deref(), &options, history.as_deref(), &mut builder, job)?;
        let catalog = Catalog::read(
            inputs.catalog.as_deref(),
            &options,
            &inputs.reading.fields,
            joining,
            history.as_deref_mut(),
            job.beside(&builder)?,
        )?;
        let catalog_is = catalog.as_ref().and_then(|catalog| catalog.is);
        let mut read = |rows: Option<&RowHistory<'_>>| {
            read_log(&inputs.logs, &options, rows, &mut builder, onlooker, job.beside(&catalog)?)
        };
        let (mut sessions, mut audit) = match &mut history {
            Some(history) if !inputs.logs.is_empty() || history.earlier.is_some() => {
                history.with_rows(|rows| read(Some(rows)))?
            }
            None if !inputs.logs.is_empty() => read(None)?,
            _ => (Sessions::collect(|_| Ok(()))?, Audit::default()),
        };
        let note = catalog.map(|catalog| catalog.join(&mut builder, &mut sessions, joining, job)).transpose()?;
        if !inputs.logs.is_empty() {
            // The log alone does not know which titles the catalogue gave.
            (audit.counts.docs, audit.counts.docs_with_title) = builder.docs.clicked_and_titled();
            job.tell(Event::LogRead(&audit))?;
        }
        note.flatten().iter().try_for_each(|note| job.tell(Event::Note(note)))?;

        let phrases = inputs.phrases.as_ref().map(|path| read_phrases(path, &options, job.beside(&builder)?));
        let mut phrases = phrases.transpose()?.unwrap_or_default();
        if let Some(history) = &mut history {
            history.notes.phrases.append(&mut phrases);
            phrases.clone_from(&history.notes.phrases);
        }
        let plain_text = PlainText::read(&inputs.texts, &options, history.as_deref(), job.beside(&builder)?)?;
        before_finish(&mut builder);
        if job.settings.user_profiles {
            let users = &mut builder.searches.users;
            let key = builder.profile_key.get_or_insert_with(|| ProfileKey::derived(&users.keys, sessions.digest()));
            *users = keyed(users, key);
        }
        let corpus = builder.finish(sessions, Arc::new(plain_text), phrases, job.settings)?;
        Ok(Corpus { catalog_is, history_key: history.map(|_| key_of(&corpus)), ..corpus })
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

/// Takes the labels of `path`, or else the history's.
fn read_labels(
    path: Option<&Path>,
    options: &ReadOptions,
    history: Option<&History>,
    builder: &mut Builder,
    job: Job<'_>,
) -> Result<()> {
    let mut stored = history.map(|history| history.next.part(Part::Labels));
    let mut add = |builder: &mut Builder, label: &Label<'_>| -> Result<()> {
        if history.is_some_and(|history| history.erasures().has_query(label.query)) {
            return Ok(());
        }
        builder.labels.add_given(label);
        stored.as_mut().map_or(Ok(()), |stored| Ok(stored.push_json(&[label.query, label.label])?))
    };
    if let Some(path) = path {
        let mut gauge = Gauge::new(job, 0);
        let audit = logs::read_labels(path, options, |label| -> Result<()> {
            if gauge.has_room(|| builder.bytes())? { add(builder, label) } else { Ok(()) }
        })?;
        gauge.end(Event::FileRead(&audit))?;
    } else if let Some(kept) = history.and_then(|history| history.earlier.as_ref()) {
        kept.for_each_json(Part::Labels, |[query, label]: [String; 2]| {
            add(builder, &Label { query: &query, label: &label })
        })?;
    }
    Ok(stored.map_or(Ok(()), |mut stored| stored.flush())?)
}
