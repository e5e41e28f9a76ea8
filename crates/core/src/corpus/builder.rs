//! Gives ids to what is in sessions, and puts a corpus together.

use std::sync::Arc;

use rayon::prelude::*;
use session2vec_logs as logs;
use session2vec_text::normalise_into;

use super::docs::Docs;
use super::{Click, Corpus, Counted, Labels, Prose, Search, Session, Sessions, Visit};
use crate::store::NONE;
use crate::{Result, Settings};

/// A corpus in the making. Its two halves can be filled by two threads.
#[derive(Default)]
pub(crate) struct Builder {
    pub searches: Searches,
    pub docs: Docs,
    /// Terms of logs that are not at hand, which the model may hold.
    pub recalled_terms: Counted,
}

/// Who searched for what.
#[derive(Default)]
pub(crate) struct Searches {
    queries: Counted,
    /// Those of logs that are not at hand, which the model may hold.
    recalled: Vec<u32>,
    pub users: Counted,
    pub has_rewrites: bool,
    last_person: Option<u64>,
    people: u32,
    searches: Vec<Search>,
    clicks: Vec<Click>,
}

impl Searches {
    /// Adds a query of a log that is not at hand, and returns its id.
    pub fn recall(&mut self, query: &str, searches: u64, is_public: bool) -> u32 {
        let query = self.queries.add(query, searches);
        self.recalled.extend(is_public.then_some(query));
        query
    }

    /// `user` is the key of the person's profile, if they get one.
    pub(super) fn encode(
        &mut self,
        session: &logs::Session<'_>,
        user: Option<&str>,
        mut doc_of: impl FnMut(&logs::Click<'_>) -> u32,
    ) -> Session<'_> {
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
            self.clicks.extend(search.clicks.iter().map(|click| Click::new(doc_of(click), click)));
        }
        let user = user.map_or(NONE, |user| self.users.add(user, 1));
        let visit = Visit { person: self.people, people: session.people, own_id: session.own_id.into(), user };
        Session { visit, searches: &self.searches, clicks: &self.clicks }
    }

    pub fn bytes(&self) -> usize {
        self.queries.bytes() + self.users.bytes()
    }
}

impl Builder {
    /// Adds a session whose user is the key of their profile.
    pub(super) fn encode(&mut self, session: &logs::Session<'_>) -> Session<'_> {
        self.searches.encode(session, session.user, |click| {
            self.docs.add(click.doc, click.title, click.site, click.count.into())
        })
    }

    pub fn finish(
        self,
        sessions: Sessions,
        prose: Arc<Prose>,
        phrases: Vec<String>,
        settings: &Settings,
    ) -> Result<Corpus> {
        let (Searches { queries, recalled, users, has_rewrites, .. }, Docs { docs, sites, listed, titles, facts, .. }) =
            (self.searches, self.docs);
        let as_query = |text: &mut String, title: u32| {
            normalise_into(&titles[title], text);
            queries.keys.find(text)
        };
        let wanted = if settings.min_users > 1 { titles.ids() } else { 0..0 };
        let (is_public, titled) = rayon::join(
            || sessions.typed_by_enough(settings.min_users, queries.len(), |query| [query]),
            || wanted.into_par_iter().map_init(String::new, as_query).flatten_iter().collect::<Vec<u32>>(),
        );
        let mut is_public = is_public?;
        recalled.into_iter().chain(titled).for_each(|query| is_public[query as usize] = true);
        Ok(Corpus {
            queries,
            docs,
            sites,
            users,
            catalog_docs: listed,
            titles,
            doc_facts: facts,
            sessions,
            has_rewrites,
            session_cosine: None,
            prose,
            phrases,
            recalled_terms: self.recalled_terms,
            labels: Labels::default(),
            word_breaks: settings.word_breaks,
            is_public,
            min_users: settings.min_users,
        })
    }
}
