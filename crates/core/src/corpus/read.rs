//! From files to a corpus.

use std::path::PathBuf;

use session2vec_logs::{self as logs, ReadOptions};
use session2vec_text::{normalise, normalise_into};

use super::{Click, Corpus, Counted, DocFacts, Prose, Search, Session, Sessions, Visit};
use crate::store::{Dictionary, NONE, some};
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
                builder.add_doc(item.doc, Some(item.title).filter(|title| !title.is_empty()), item.site, 0);
                Ok(())
            })?;
            observer(Event::CatalogRead(&audit));
        }
        let sessions = Sessions::collect(|keep| {
            if !inputs.logs.is_empty() {
                let audit =
                    logs::read_sessions(&inputs.logs, &inputs.reading, |session| keep(builder.encode(session)))?;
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

        let Builder { queries, docs, sites, titles, doc_facts, has_rewrites, .. } = builder;
        let mut is_public = sessions.typed_by_enough(settings.min_users, queries.len(), |query| [query])?;
        if is_public.contains(&false) {
            let mut text = String::new();
            for title in titles.ids() {
                normalise_into(&titles[title], &mut text);
                if let Some(query) = queries.keys.find(&text) {
                    is_public[query as usize] = true;
                }
            }
        }
        Ok(Corpus {
            queries,
            docs,
            sites,
            titles,
            doc_facts,
            sessions,
            has_rewrites,
            session_cosine: None,
            prose: Prose::read(&inputs.texts, &inputs.reading, settings.word_breaks)?,
            phrases,
            word_breaks: settings.word_breaks,
            is_public,
            min_users: settings.min_users,
        })
    }
}

#[derive(Default)]
struct Builder {
    queries: Counted,
    docs: Counted,
    sites: Counted,
    titles: Dictionary,
    doc_facts: Vec<DocFacts>,
    has_rewrites: bool,
    last_person: Option<u64>,
    people: u32,
    searches: Vec<Search>,
    clicks: Vec<Click>,
}

impl Builder {
    /// The first title and site given for a document stand, so the catalogue's win over the log's.
    fn add_doc(&mut self, key: &str, title: Option<&str>, site: Option<&str>, clicks: u32) -> u32 {
        let doc = self.docs.add(key, clicks.into());
        self.doc_facts.resize(self.docs.len(), DocFacts { title: NONE, site: NONE });
        let facts = &mut self.doc_facts[doc as usize];
        if let (NONE, Some(title)) = (facts.title, title) {
            facts.title = self.titles.intern(title);
        }
        match (some(facts.site), site) {
            (Some(site), _) => self.sites.counts[site as usize] += u64::from(clicks),
            (None, Some(site)) => facts.site = self.sites.add(site, self.docs.counts[doc as usize]),
            (None, None) => {}
        }
        doc
    }

    fn encode(&mut self, session: &logs::Session<'_>) -> Session<'_> {
        if self.last_person.replace(session.person) != Some(session.person) {
            self.people += 1;
        }
        self.has_rewrites |= session.searches.len() > 1;
        self.searches.clear();
        self.clicks.clear();
        for search in session.searches {
            self.searches.push(Search {
                query: self.queries.add(search.query, search.count.into()),
                count: search.count,
                time: search.time.map_or(0, |micros| (micros / 1_000_000).clamp(1, u32::MAX.into()) as u32),
                clicks: search.clicks.len() as u32,
            });
            for click in search.clicks {
                let doc = self.add_doc(click.doc, click.title, click.site, click.count);
                self.clicks.push(Click::new(doc, click));
            }
        }
        let visit = Visit { person: self.people, people: session.people, own_id: session.own_id.into() };
        Session { visit, searches: &self.searches, clicks: &self.clicks }
    }
}
