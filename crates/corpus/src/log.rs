//! Reads a log into a builder, on two threads.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use session2vec_data::Result;
use session2vec_format::plain_hash;
use session2vec_logs::{self as logs, Audit, ReadOptions, RowHistory};
use session2vec_store::NONE;

use crate::job::Job;
use crate::memory::Gauge;
use crate::{Builder, Click, Search, Searcher, Session, SessionHeader, Sessions};

const BATCH_SESSIONS: usize = 1024;

type TextPlaces = [Option<Range<usize>>; 3];

/// Sessions whose documents have no ids yet.
#[derive(Default)]
struct Batch {
    sessions: Vec<(SessionHeader, Range<usize>, Range<usize>)>,
    searches: Vec<Search>,
    clicks: Vec<Click>,
    /// Where each click's document, title and site are in `text`, and who made it.
    texts: Vec<(TextPlaces, Searcher)>,
    text: String,
}

/// Looking things up in large dictionaries is most of the work, so one thread has the queries and one the documents.
pub(crate) fn read_log(
    paths: &[PathBuf],
    options: &ReadOptions,
    history: Option<&RowHistory<'_>>,
    builder: &mut Builder,
    job: Job<'_>,
) -> Result<(Sessions, Audit)> {
    let Builder { searches, docs, labels, .. } = builder;
    let mut gauge = Gauge::new(job, options.memory);
    let docs_bytes = AtomicUsize::new(docs.bytes());
    let mut audit = Audit::default();
    let number_queries = |hand_over: &mut dyn FnMut(&mut Batch) -> Result<()>| {
        let mut batch = Batch::default();
        audit = logs::read_sessions_with_history(paths, options, history, |session| -> Result<()> {
            if !gauge.has_room(|| searches.bytes() + labels.bytes() + docs_bytes.load(Ordering::Relaxed))? {
                return Ok(());
            }
            let user = session.user.filter(|_| job.settings.user_profiles).map(plain_hash);
            let encoded = searches.encode(session, user.as_deref(), |click, searcher| {
                batch.note(click, searcher);
                NONE
            });
            labels.add_logged(session, encoded);
            batch.add(encoded);
            if batch.sessions.len() >= BATCH_SESSIONS {
                hand_over(&mut batch)?;
                batch.clear();
            }
            Ok(())
        })?;
        hand_over(&mut batch)
    };
    let sessions = Sessions::collect(|keep| {
        logs::pipeline(options.threads, number_queries, |batch| {
            let numbered = |(click, (texts, searcher)): (&Click, &(TextPlaces, Searcher))| {
                let [doc, title, site] = texts.clone().map(|at| Some(&batch.text[at?]));
                click.on(docs.add(doc.unwrap_or_default(), title, site, click.count.into(), *searcher))
            };
            let clicks: Vec<Click> = batch.clicks.iter().zip(&batch.texts).map(numbered).collect();
            docs_bytes.store(docs.bytes(), Ordering::Relaxed);
            batch.sessions.iter().cloned().try_for_each(|(header, searches, own_clicks)| {
                keep(Session { header, searches: &batch.searches[searches], clicks: &clicks[own_clicks] })
            })
        })
    })?;
    gauge.check()?;
    Ok((sessions, audit))
}

impl Batch {
    fn note(&mut self, click: &session2vec_data::Click<'_>, searcher: Searcher) {
        let mut append = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        self.texts.push(([Some(click.doc), click.title, click.site].map(|text| text.map(&mut append)), searcher));
    }

    fn add(&mut self, session: Session<'_>) {
        let searches = self.searches.len();
        let clicks = self.clicks.len();
        self.searches.extend(session.searches);
        self.clicks.extend(session.clicks);
        self.sessions.push((session.header, searches..self.searches.len(), clicks..self.clicks.len()));
    }

    fn clear(&mut self) {
        self.sessions.clear();
        self.searches.clear();
        self.clicks.clear();
        self.texts.clear();
        self.text.clear();
    }
}
