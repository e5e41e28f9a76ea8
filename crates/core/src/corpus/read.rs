//! From files to a corpus.

use std::path::PathBuf;
use std::sync::Arc;

use session2vec_logs::{self as logs, ReadOptions};
use session2vec_text::normalise;

use super::builder::Builder;
use super::{Corpus, Prose, Sessions};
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
    /// How to read them.
    pub reading: ReadOptions,
}

impl Corpus {
    pub fn read(inputs: &Inputs, settings: &Settings, observer: Observer<'_>) -> Result<Self> {
        observer(Event::Stage { name: "Reading", steps: None });
        let mut builder = Builder::default();
        if let Some(path) = &inputs.catalog {
            let audit = logs::read_catalog(path, &inputs.reading, |item| -> Result<()> {
                builder.list(item.doc, Some(item.title).filter(|title| !title.is_empty()), item.site);
                Ok(())
            })?;
            observer(Event::CatalogRead(&audit));
        }
        let sessions = Sessions::collect(|keep| {
            if !inputs.logs.is_empty() {
                let audit = logs::read_sessions(&inputs.logs, &inputs.reading, |session| {
                    let user = session.user.filter(|_| settings.user_profiles).map(user_key);
                    keep(builder.encode(session, user.as_deref()))
                })?;
                observer(Event::LogRead(&audit));
            }
            Ok(())
        })?;
        let mut phrases = Vec::new();
        if let Some(path) = &inputs.phrases {
            logs::read_lines(path, &inputs.reading, |line| -> Result<()> {
                phrases.push(normalise(line));
                Ok(())
            })?;
        }
        let prose = Prose::read(&inputs.texts, &inputs.reading, settings.word_breaks)?;
        builder.finish(sessions, Arc::new(prose), phrases, settings)
    }
}
