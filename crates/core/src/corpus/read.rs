//! From files to a corpus.

use std::path::PathBuf;
use std::sync::Arc;

use session2vec_logs::{self as logs, ReadOptions};
use session2vec_text::normalise;

use super::gauge::Gauge;
use super::log::read_log;
use super::{Builder, Corpus, Labels, Prose, Sessions};
use crate::job::Job;
use crate::{Event, Result};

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
    pub fn read(inputs: &Inputs, job: Job<'_>) -> Result<Self> {
        job.stage("Reading")?;
        let (threads, memory) = (job.settings.thread_count(), job.budget.for_sorting());
        let options = ReadOptions { threads, memory, ..inputs.reading.clone() };
        let (mut builder, mut labels) = (Builder::default(), Labels::default());
        if let Some(path) = &inputs.labels {
            let mut gauge = Gauge::new(job, 0);
            let audit = logs::read_labels(path, &options, |label| -> Result<()> {
                gauge.has_room(|| labels.bytes())?.then(|| labels.add_given(label));
                Ok(())
            })?;
            gauge.end(Event::FileRead(&audit))?;
        }
        if let Some(path) = &inputs.catalog {
            let mut gauge = Gauge::new(job, 0);
            let audit = logs::read_catalog(path, &options, |item| -> Result<()> {
                if gauge.has_room(|| builder.docs.bytes() + labels.bytes())? {
                    let doc = builder.docs.list(item.doc, Some(item.title).filter(|it| !it.is_empty()), item.site, 0);
                    item.collection.inspect(|name| labels.add_listed(doc, name));
                }
                Ok(())
            })?;
            gauge.end(Event::FileRead(&audit))?;
        }
        let sessions = if inputs.logs.is_empty() {
            Sessions::collect(|_| Ok(()))?
        } else {
            read_log(&inputs.logs, &options, &mut builder, &mut labels, job)?
        };
        let mut phrases = Vec::new();
        if let Some(path) = &inputs.phrases {
            let audit = logs::read_lines(path, &options, |line| -> Result<()> {
                phrases.push(normalise(line));
                Ok(())
            })?;
            job.tell(Event::FileRead(&audit))?;
        }
        let held = builder.searches.bytes() + builder.docs.bytes() + labels.bytes();
        let prose = Prose::read(&inputs.texts, &options, job.holding(held)?)?;
        Ok(Corpus { labels, ..builder.finish(sessions, Arc::new(prose), phrases, job.settings)? })
    }
}
