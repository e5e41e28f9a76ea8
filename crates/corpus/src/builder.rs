//! Gives ids to what is in sessions, and puts a corpus together.

use std::sync::Arc;

use rayon::prelude::*;
use session2vec_data::{Action, Headcount, Result, site_of};
use session2vec_format::ProfileKey;
use session2vec_store::{NONE, some};
use session2vec_text::normalise_into;

use crate::docs::Docs;
use crate::privacy::{PersonalData, are_enough};
use crate::{
    Click, Corpus, Counted, Footprint, Impression, Labels, PlainText, Search, Searcher, Session, SessionHeader,
    Sessions, Settings,
};

/// A corpus in the making. Its two halves can be filled by two threads.
pub struct Builder {
    /// The queries and the users.
    pub searches: Searches,
    /// The documents, their titles and their sites.
    pub docs: Docs,
    /// Terms of logs that are not at hand, which the model may hold.
    pub recalled_terms: Counted,
    pub(crate) labels: Labels,
    /// The key that users' ids are hashed under, once there is one.
    pub profile_key: Option<ProfileKey>,
}

/// Who searched for what.
#[derive(Default)]
pub struct Searches {
    pub(crate) queries: Counted,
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
    shown: Vec<Impression>,
}

impl Searches {
    /// Adds a query of a log that is not at hand, and returns its id.
    pub fn recall(&mut self, query: &str, searches: u64, is_public: bool) -> u32 {
        let query = self.queries.add(query, searches);
        self.recalled.extend(is_public.then_some(query));
        query
    }

    /// `user` is the key of the person's profile, if they get one. `doc_of` is given every click and then every
    /// impression, as no click by nobody: being shown a document does not make it public.
    pub(crate) fn encode(
        &mut self,
        session: &session2vec_data::Session<'_>,
        user: Option<&str>,
        mut doc_of: impl FnMut(&session2vec_data::Click<'_>, Searcher) -> u32,
    ) -> Session<'_> {
        if self.last_person.replace(session.person) != Some(session.person) {
            self.people += 1;
        }
        self.has_rewrites |= session.searches.len() > 1;
        self.has_ids = Some(matches!(session.headcount, Headcount::One | Headcount::Nobody));
        let header = SessionHeader {
            person: self.people,
            headcount: session.headcount.into(),
            own_id: session.own_id.into(),
            is_earlier: (!session.is_new).into(),
            user: user.map_or(NONE, |user| self.users.add(user, 1)),
        };
        self.searches.clear();
        self.clicks.clear();
        for search in session.searches {
            let encoded = Search {
                query: self.queries.add(search.query, search.count.into()),
                count: search.count,
                time: search.time.map_or(0, |micros| (micros / 1_000_000).clamp(1, u32::MAX.into()) as u32),
                clicks: search.clicks.len() as u16,
                shown: search.shown.len() as u16,
            };
            let searcher = header.searcher(&encoded);
            self.searches.push(encoded);
            self.clicks.extend(search.clicks.iter().map(|click| Click::new(doc_of(click, searcher), click)));
        }
        self.shown.clear();
        for shown in session.searches.iter().flat_map(|search| search.shown) {
            let session2vec_data::Impression { doc, title, rank, .. } = *shown;
            let unopened = session2vec_data::Click {
                time: None,
                doc,
                title,
                site: site_of(doc),
                rank,
                dwell: None,
                action: Action::Click,
                count: 0,
            };
            self.shown.push(Impression::new(doc_of(&unopened, Searcher::nobody()), shown));
        }
        Session { header, searches: &self.searches, clicks: &self.clicks, shown: &self.shown }
    }

    pub fn bytes(&self) -> usize {
        self.queries.bytes() + self.users.bytes()
    }
}

impl Builder {
    /// A builder that starts with these documents.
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
    pub(crate) fn encode(&mut self, session: &session2vec_data::Session<'_>) -> Session<'_> {
        self.searches.encode(session, session.user, |click, searcher| {
            self.docs.add(click.doc, click.title, click.site, click.count.into(), searcher)
        })
    }

    /// For each query, whether it has an e-mail address, card number or phone number that the catalogue lacks.
    pub(crate) fn personal_queries(&self) -> Vec<bool> {
        let queries = &self.searches.queries.keys;
        let personal = PersonalData::new(&self.docs);
        queries.ids().into_par_iter().map(|query| personal.is_in_query(&queries[query])).collect()
    }

    /// Decides what is public, and makes the corpus of the `sessions` that were encoded.
    pub fn finish(
        mut self,
        sessions: Sessions,
        plain_text: Arc<PlainText>,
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
        let mut corpus = Corpus {
            queries: self.searches.queries,
            docs: self.docs.docs,
            sites: self.docs.sites,
            users: self.searches.users,
            profile_key: self.profile_key,
            catalog_docs: self.docs.listed,
            catalog_is: None,
            history_key: None,
            titles: self.docs.titles,
            doc_facts: self.docs.facts,
            fields: self.docs.fields,
            sessions,
            has_rewrites: self.searches.has_rewrites,
            has_ids: self.searches.has_ids,
            session_cosine: None,
            plain_text,
            phrases,
            recalled_terms: self.recalled_terms,
            labels: self.labels,
            analyser: settings.analyser,
            is_public,
            is_personal,
            public_docs,
            min_users: settings.min_users,
        };
        corpus.analyser = settings.analyser.adapted_to(corpus.sample_of_texts());
        Ok(corpus)
    }
}

impl Footprint for Builder {
    fn bytes(&self) -> usize {
        self.searches.bytes() + self.docs.bytes() + self.labels.bytes()
    }
}
