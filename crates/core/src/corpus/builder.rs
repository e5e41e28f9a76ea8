//! Gives ids to what is in sessions, and puts a corpus together.

use std::sync::Arc;

use rayon::prelude::*;
use session2vec_logs::{self as logs, Headcount};
use session2vec_text::normalise_into;

use super::docs::Docs;
use super::privacy::{PersonalData, are_enough};
use super::{Click, Corpus, Counted, Labels, Prose, Search, Searcher, Session, Sessions, Visit};
use crate::profile_key::ProfileKey;
use crate::store::{NONE, some};
use crate::{Result, Settings};

/// A corpus in the making. Its two halves can be filled by two threads.
pub(crate) struct Builder {
    pub searches: Searches,
    pub docs: Docs,
    /// Terms of logs that are not at hand, which the model may hold.
    pub recalled_terms: Counted,
    pub(super) labels: Labels,
    pub profile_key: Option<ProfileKey>,
}

/// Who searched for what.
#[derive(Default)]
pub(crate) struct Searches {
    pub(super) queries: Counted,
    /// Those of logs that are not at hand, which the model may hold.
    recalled: Vec<u32>,
    pub users: Counted,
    pub has_rewrites: bool,
    /// Whether ids tell the log's people apart, or `None` if it has no sessions.
    pub has_ids: Option<bool>,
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
        mut doc_of: impl FnMut(&logs::Click<'_>, Searcher) -> u32,
    ) -> Session<'_> {
        if self.last_person.replace(session.person) != Some(session.person) {
            self.people += 1;
        }
        self.has_rewrites |= session.searches.len() > 1;
        self.has_ids = Some(matches!(session.headcount, Headcount::One | Headcount::Nobody));
        let visit = Visit {
            person: self.people,
            headcount: session.headcount.into(),
            own_id: session.own_id.into(),
            user: user.map_or(NONE, |user| self.users.add(user, 1)),
        };
        self.searches.clear();
        self.clicks.clear();
        for search in session.searches {
            let encoded = Search {
                query: self.queries.add(search.query, search.count.into()),
                count: search.count,
                time: search.time.map_or(0, |micros| (micros / 1_000_000).clamp(1, u32::MAX.into()) as u32),
                clicks: search.clicks.len() as u32,
            };
            let searcher = visit.searcher(&encoded);
            self.searches.push(encoded);
            self.clicks.extend(search.clicks.iter().map(|click| Click::new(doc_of(click, searcher), click)));
        }
        Session { visit, searches: &self.searches, clicks: &self.clicks }
    }

    pub fn bytes(&self) -> usize {
        self.queries.bytes() + self.users.bytes()
    }
}

impl Builder {
    pub fn new(docs: Docs) -> Self {
        Builder {
            searches: Searches::default(),
            docs,
            recalled_terms: Counted::default(),
            labels: Labels::default(),
            profile_key: None,
        }
    }

    /// Adds a session whose user is the key of their profile.
    pub(super) fn encode(&mut self, session: &logs::Session<'_>) -> Session<'_> {
        self.searches.encode(session, session.user, |click, searcher| {
            self.docs.add(click.doc, click.title, click.site, click.count.into(), searcher)
        })
    }

    /// For each query, whether it has an e-mail address, card number or phone number that the catalogue lacks.
    pub(super) fn personal_queries(&self) -> Vec<bool> {
        let queries = &self.searches.queries.keys;
        let personal = PersonalData::new(&self.docs);
        queries.ids().into_par_iter().map(|query| personal.is_in_query(&queries[query])).collect()
    }

    pub fn finish(
        mut self,
        sessions: Sessions,
        prose: Arc<Prose>,
        phrases: Vec<String>,
        settings: &Settings,
    ) -> Result<Corpus> {
        let public_docs = self.docs.publish();
        self.labels.publish(&PersonalData::new(&self.docs), settings.min_users);
        let queries = &self.searches.queries;
        let title_as_query = |text: &mut String, doc: u32| {
            let title = some(self.docs.facts[doc as usize].title).filter(|_| public_docs.docs[doc as usize])?;
            normalise_into(&self.docs.titles[title], text);
            queries.keys.find(text)
        };
        let docs = if settings.min_users > 1 { self.docs.docs.keys.ids() } else { 0..0 };
        let (people, (titles, is_personal)) = rayon::join(
            || sessions.people_by_item(queries.len(), |query| [query]),
            || {
                let titles = docs.into_par_iter().map_init(String::new, title_as_query);
                (titles.flatten_iter().collect::<Vec<u32>>(), self.personal_queries())
            },
        );
        let mut is_public: Vec<bool> = people?.into_iter().map(|it| are_enough(it, settings.min_users)).collect();
        self.searches.recalled.into_iter().chain(titles).for_each(|query| is_public[query as usize] = true);
        is_public.iter_mut().zip(&is_personal).for_each(|(is_public, is_personal)| *is_public &= !is_personal);
        Ok(Corpus {
            queries: self.searches.queries,
            docs: self.docs.docs,
            sites: self.docs.sites,
            users: self.searches.users,
            profile_key: self.profile_key,
            catalog_docs: self.docs.listed,
            titles: self.docs.titles,
            doc_facts: self.docs.facts,
            sessions,
            has_rewrites: self.searches.has_rewrites,
            has_ids: self.searches.has_ids,
            session_cosine: None,
            prose,
            phrases,
            recalled_terms: self.recalled_terms,
            labels: self.labels,
            word_breaks: settings.word_breaks,
            is_public,
            is_personal,
            public_docs,
            min_users: settings.min_users,
        })
    }
}
