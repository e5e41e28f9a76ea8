//! Which collections queries belong to, by a labels file, the log or the catalogue.

use hashbrown::{HashMap, HashSet};
use session2vec_data::{LabelSource, Result};
use session2vec_logs as logs;
use session2vec_store::{Dictionary, NONE, Names, some};

use crate::privacy::{PersonalData, are_enough};
use crate::{Corpus, People, Session};

/// How often each text was put in each collection, by their ids.
type VoteCounts = HashMap<(u32, u32), u64>;

/// Evidence that a text belongs to a collection.
#[derive(Clone, Copy, Debug)]
pub struct Vote<'a> {
    /// A query or a title.
    pub text: &'a str,
    /// The collection's name.
    pub collection: &'a str,
    /// How many searches, clicks or labels say so.
    pub count: u64,
}

/// What the input says about collections.
#[derive(Debug, Default)]
pub struct Labels {
    names: Names,
    given_queries: Dictionary,
    given: VoteCounts,
    logged: VoteCounts,
    /// Who searched each collection of the log, and those collections that a model may hold.
    people: HashMap<u32, People>,
    public: HashSet<u32>,
    of_doc: Vec<u32>,
}

impl Labels {
    /// Notes a row of a labels file.
    pub fn add_given(&mut self, label: &logs::Label<'_>) {
        *self.given.entry((self.given_queries.intern(label.query), self.names.intern(label.label))).or_default() += 1;
    }

    /// Notes the collections of a session as it was read, given the same session as ids.
    pub fn add_logged(&mut self, read: &session2vec_data::Session<'_>, session: Session<'_>) {
        for (search, encoded) in read.searches.iter().zip(session.searches) {
            let Some(name) = search.collection.map(|name| self.names.intern(name)) else { continue };
            *self.logged.entry((encoded.query, name)).or_default() += u64::from(search.count.max(1));
            self.people.entry(name).or_default().add(session.header.searcher(encoded));
        }
    }

    /// Notes a document of the catalogue. The first collection given for it stands.
    pub fn add_listed(&mut self, doc: u32, name: &str) {
        self.of_doc.resize(self.of_doc.len().max(doc as usize + 1), NONE);
        if self.of_doc[doc as usize] == NONE {
            self.of_doc[doc as usize] = self.names.intern(name);
        }
    }

    /// Decides which of the log's collections a model may hold.
    pub(crate) fn publish(&mut self, personal: &PersonalData<'_>, min_users: u32) {
        let is_public = |name: u32, people| are_enough(people, min_users) && !personal.is_in_name(&self.names[name]);
        self.public =
            self.people.iter().filter(|&(&name, &people)| is_public(name, people)).map(|(&name, _)| name).collect();
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let tables = self.given.allocation_size() + self.logged.allocation_size() + self.people.allocation_size();
        tables + self.names.bytes() + self.given_queries.bytes() + size_of_val(&self.of_doc[..])
    }
}

impl Corpus {
    /// The labels file, or else the log, or else the catalogue, if any of them names a collection.
    pub fn label_source(&self) -> Option<LabelSource> {
        let Labels { given, people, public, of_doc, .. } = &self.labels;
        if !given.is_empty() {
            Some(LabelSource::Labels)
        } else if public.len() > 1 || of_doc.is_empty() {
            (!people.is_empty()).then_some(LabelSource::Log)
        } else {
            Some(LabelSource::Catalog)
        }
    }

    /// About the most votes that [`Corpus::votes`] gives.
    pub fn most_votes(&self, source: LabelSource) -> usize {
        match source {
            LabelSource::Labels => self.labels.given.len(),
            LabelSource::Log => self.labels.logged.len(),
            LabelSource::Catalog => 2 * self.queries.len() + self.labels.of_doc.len(),
        }
    }

    /// The votes of `source`, in no order.
    ///
    /// A collection of the log that too few people searched is withheld, as a query is. Their number comes second.
    pub fn votes(&self, source: LabelSource) -> Result<(Vec<Vote<'_>>, usize)> {
        let Labels { names, given_queries, given, logged, people, public, of_doc } = &self.labels;
        match source {
            LabelSource::Labels => return Ok((named(given, given_queries, names).collect(), 0)),
            LabelSource::Log => {
                let held = logged.iter().filter(|((_, name), _)| public.contains(name));
                return Ok((named(held, &self.queries.keys, names).collect(), people.len() - public.len()));
            }
            LabelSource::Catalog => {}
        }

        // A click puts its query in the document's collection. Titles cover what nobody has clicked.
        let name_of = |doc: u32| some(*of_doc.get(doc as usize)?);
        let mut clicked = VoteCounts::new();
        let mut titled = VoteCounts::new();
        self.sessions.for_each(|session| {
            for (search, clicks) in session.steps() {
                for (name, count) in clicks.iter().filter_map(|click| Some((name_of(click.doc)?, click.count))) {
                    *clicked.entry((search.query, name)).or_default() += u64::from(count.max(1));
                }
            }
        })?;
        let titles = (0..).zip(&self.doc_facts).filter_map(|(doc, facts)| some(facts.title).zip(name_of(doc)));
        titled.extend(titles.map(|key| (key, 1)));
        Ok((named(&clicked, &self.queries.keys, names).chain(named(&titled, &self.titles, names)).collect(), 0))
    }
}

fn named<'a, 't>(
    counts: impl IntoIterator<Item = (&'t (u32, u32), &'t u64)>,
    texts: &'a Dictionary,
    names: &'a Names,
) -> impl Iterator<Item = Vote<'a>> {
    counts.into_iter().map(|(&(text, name), &count)| Vote { text: &texts[text], collection: &names[name], count })
}
