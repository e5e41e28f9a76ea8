//! Reads a log into a builder, on two threads.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use session2vec_data::Result;
use session2vec_format::plain_hash;
use session2vec_logs::{self as logs, Audit, ReadOptions, RowHistory};

use crate::job::Job;
use crate::memory::Gauge;
use crate::{Builder, Click, Impression, Search, Searcher, Session, SessionHeader, Sessions};

const BATCH_SESSIONS: usize = 1024;
const BATCH_IMPRESSIONS: usize = 4096;

type TextPlaces = [Option<Range<usize>>; 3];

/// Sees each session as it was read, in the order of the corpus's, to note what a corpus does not keep.
pub type Onlooker<'a> = &'a mut (dyn FnMut(&session2vec_data::Session<'_>) -> Result<()> + Send);

/// Sessions whose documents have no ids yet.
#[derive(Default)]
struct Batch {
    /// Where each one's searches, clicks and impressions are.
    sessions: Vec<(SessionHeader, [Range<usize>; 3])>,
    searches: Vec<Search>,
    clicks: Vec<Click>,
    shown: Vec<Impression>,
    /// For each click and impression: where its document, title and site are in `text`, its clicks, and who made them.
    /// Until a document has an id, it is a place in this list.
    texts: Vec<(TextPlaces, u32, Searcher)>,
    text: String,
}

/// Looking things up in large dictionaries is most of the work, so one thread has the queries and one the documents.
pub(crate) fn read_log(
    paths: &[PathBuf],
    options: &ReadOptions,
    history: Option<&RowHistory<'_>>,
    builder: &mut Builder,
    onlooker: Onlooker<'_>,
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
            onlooker(session)?;
            let user = session.user.filter(|_| job.settings.user_profiles).map(plain_hash);
            let encoded = searches.encode(session, user.as_deref(), |click, searcher| batch.note(click, searcher));
            labels.add_logged(session, encoded);
            batch.add(encoded);
            if batch.sessions.len() >= BATCH_SESSIONS || batch.shown.len() >= BATCH_IMPRESSIONS {
                hand_over(&mut batch)?;
                batch.clear();
            }
            Ok(())
        })?;
        hand_over(&mut batch)
    };
    let sessions = Sessions::collect(|keep| {
        logs::pipeline(options.threads, number_queries, |batch| {
            let numbered = |(texts, clicks, searcher): &(TextPlaces, u32, Searcher)| {
                let [doc, title, site] = texts.clone().map(|at| Some(&batch.text[at?]));
                docs.add(doc.unwrap_or_default(), title, site, (*clicks).into(), *searcher)
            };
            let ids: Vec<u32> = batch.texts.iter().map(numbered).collect();
            let clicks: Vec<Click> = batch.clicks.iter().map(|click| click.on(ids[click.doc as usize])).collect();
            let shown: Vec<Impression> = batch.shown.iter().map(|shown| shown.on(ids[shown.doc as usize])).collect();
            docs_bytes.store(docs.bytes(), Ordering::Relaxed);
            batch.sessions.iter().cloned().try_for_each(|(header, [searches, own_clicks, own_shown])| {
                keep(Session {
                    header,
                    searches: &batch.searches[searches],
                    clicks: &clicks[own_clicks],
                    shown: &shown[own_shown],
                })
            })
        })
    })?;
    gauge.check()?;
    Ok((sessions, audit))
}

impl Batch {
    fn note(&mut self, click: &session2vec_data::Click<'_>, searcher: Searcher) -> u32 {
        let mut append = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        self.texts.push((
            [Some(click.doc), click.title, click.site].map(|text| text.map(&mut append)),
            click.count,
            searcher,
        ));
        self.texts.len() as u32 - 1
    }

    fn add(&mut self, session: Session<'_>) {
        let searches = self.searches.len();
        let clicks = self.clicks.len();
        let shown = self.shown.len();
        self.shown.extend(session.shown);
        self.searches.extend(session.searches);
        self.clicks.extend(session.clicks);
        self.sessions.push((
            session.header,
            [searches..self.searches.len(), clicks..self.clicks.len(), shown..self.shown.len()],
        ));
    }

    fn clear(&mut self) {
        self.sessions.clear();
        self.searches.clear();
        self.clicks.clear();
        self.shown.clear();
        self.texts.clear();
        self.text.clear();
    }
}
