//! From files to a corpus.

use std::path::PathBuf;
use std::sync::Arc;

use session2vec_logs::{self as logs, ReadOptions};
use session2vec_text::normalise;

use super::builder::Builder;
use super::{Corpus, Labels, Prose, Sessions};
use crate::kind::user_key;
use crate::{Event, Observer, Result, Settings};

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
    /// How to read them.
    pub reading: ReadOptions,
}

impl Corpus {
    pub fn read(inputs: &Inputs, settings: &Settings, observer: Observer<'_>) -> Result<Self> {
        observer(Event::Stage { name: "Reading", steps: None });
        let (mut builder, mut labels) = (Builder::default(), Labels::default());
        if let Some(path) = &inputs.labels {
            let audit = logs::read_labels(path, &inputs.reading, |label| -> Result<()> {
                labels.add_given(label);
                Ok(())
            })?;
            observer(Event::FileRead(&audit));
        }
        if let Some(path) = &inputs.catalog {
            let audit = logs::read_catalog(path, &inputs.reading, |item| -> Result<()> {
                let doc = builder.list(item.doc, Some(item.title).filter(|title| !title.is_empty()), item.site);
                item.collection.inspect(|name| labels.add_listed(doc, name));
                Ok(())
            })?;
            observer(Event::FileRead(&audit));
        }
        let sessions = Sessions::collect(|keep| {
            if !inputs.logs.is_empty() {
                let mut audit = logs::read_sessions(&inputs.logs, &inputs.reading, |session| {
                    let user = session.user.filter(|_| settings.user_profiles).map(user_key);
                    let encoded = builder.encode(session, user.as_deref());
                    labels.add_logged(session, encoded);
                    keep(encoded)
                })?;
                // The log alone does not know which titles the catalogue gave.
                (audit.counts.docs, audit.counts.docs_with_title) = builder.clicked_and_titled();
                observer(Event::LogRead(&audit));
            }
            Ok(())
        })?;
        let mut phrases = Vec::new();
        if let Some(path) = &inputs.phrases {
            let audit = logs::read_lines(path, &inputs.reading, |line| -> Result<()> {
                phrases.push(normalise(line));
                Ok(())
            })?;
            observer(Event::FileRead(&audit));
        }
        let prose = Prose::read(&inputs.texts, &inputs.reading, settings.word_breaks, observer)?;
        Ok(Corpus { labels, ..builder.finish(sessions, Arc::new(prose), phrases, settings)? })
    }
}
