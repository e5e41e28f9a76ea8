//! Gives ids to what is in a catalogue and in sessions.

use std::sync::Arc;

use session2vec_logs as logs;
use session2vec_text::normalise_into;

use super::{Click, Corpus, Counted, DocFacts, Labels, Prose, Search, Session, Sessions, Visit};
use crate::store::{Dictionary, NONE, Names, some};
use crate::{Result, Settings};

#[derive(Default)]
pub(super) struct Builder {
    queries: Counted,
    docs: Counted,
    sites: Counted,
    site_names: Names,
    users: Counted,
    catalog_docs: u32,
    titles: Dictionary,
    doc_facts: Vec<DocFacts>,
    has_rewrites: bool,
    last_person: Option<u64>,
    people: u32,
    searches: Vec<Search>,
    clicks: Vec<Click>,
}

impl Builder {
    /// Adds a document of the catalogue, which comes before the sessions, and returns its id.
    pub fn list(&mut self, doc: &str, title: Option<&str>, site: Option<&str>) -> u32 {
        let doc = self.add_doc(doc, title, site, 0);
        self.catalog_docs = self.docs.len() as u32;
        doc
    }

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
            (None, Some(site)) => {
                let name = self.site_names.intern(site);
                facts.site = self.sites.add(&self.site_names[name], self.docs.counts[doc as usize]);
            }
            (None, None) => {}
        }
        doc
    }

    /// `user` is the key of the person's profile, if they get one.
    pub fn encode(&mut self, session: &logs::Session<'_>, user: Option<&str>) -> Session<'_> {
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
        let user = user.map_or(NONE, |user| self.users.add(user, 1));
        let visit = Visit { person: self.people, people: session.people, own_id: session.own_id.into(), user };
        Session { visit, searches: &self.searches, clicks: &self.clicks }
    }

    /// How many documents were clicked, and how many of those have a title.
    pub fn clicked_and_titled(&self) -> (u64, u64) {
        let clicked = self.doc_facts.iter().zip(&self.docs.counts).filter(|&(_, &clicks)| clicks > 0);
        (clicked.clone().count() as u64, clicked.filter(|(facts, _)| facts.title != NONE).count() as u64)
    }

    pub fn finish(
        self,
        sessions: Sessions,
        prose: Arc<Prose>,
        phrases: Vec<String>,
        settings: &Settings,
    ) -> Result<Corpus> {
        let Builder { queries, docs, sites, users, catalog_docs, titles, doc_facts, has_rewrites, .. } = self;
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
            users,
            catalog_docs,
            titles,
            doc_facts,
            sessions,
            has_rewrites,
            session_cosine: None,
            prose,
            phrases,
            labels: Labels::default(),
            word_breaks: settings.word_breaks,
            is_public,
            min_users: settings.min_users,
        })
    }
}
