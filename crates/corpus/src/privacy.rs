//! Decides which of a log's queries, documents, titles and sites a model may hold.
//!
//! A text is public if the catalogue has it, or if `--min-users` people typed or opened it and it has no e-mail
//! address, card number or phone number in it.

use std::sync::OnceLock;

use hashbrown::HashSet;
use session2vec_data::Result;
use session2vec_store::Ragged;
use session2vec_text::{addresses_and_numbers, normalise, personal_data, personal_data_in_id};

use crate::docs::Docs;
use crate::{Corpus, People, Sessions};

/// Whether `people` are enough. With a threshold of 1, so is a row that adds nobody.
pub(crate) fn are_enough(people: People, min_users: u32) -> bool {
    people.count().max(1) >= min_users
}

impl Sessions {
    /// The people who typed each of `items` things. `items_of` lists those in a query.
    pub fn people_by_item<Items: IntoIterator<Item = u32>>(
        &self,
        items: usize,
        items_of: impl Fn(u32) -> Items,
    ) -> Result<Vec<People>> {
        let mut people = vec![People::default(); items];
        self.for_each(|session| {
            for search in session.searches {
                let searcher = session.header.searcher(search);
                items_of(search.query).into_iter().for_each(|item| people[item as usize].add(searcher));
            }
        })?;
        Ok(people)
    }
}

impl Corpus {
    /// Whether what these `people` did may be told.
    pub fn are_enough(&self, people: People) -> bool {
        are_enough(people, self.min_users)
    }

    /// The people who typed each of `count` terms, or `None` for one that is in no query without personal data.
    pub(crate) fn people_by_term(&self, count: usize, of_query: &Ragged<u32>) -> Result<Vec<Option<People>>> {
        let terms_of = |query: u32| if self.is_personal[query as usize] { &[] } else { &of_query[query] };
        let people = self.sessions.people_by_item(count, |query| terms_of(query).iter().copied())?;
        let mut typed = vec![None; count];
        for &term in self.queries.keys.ids().flat_map(terms_of) {
            typed[term as usize] = Some(people[term as usize]);
        }
        Ok(typed)
    }
}

/// Finds personal data that the catalogue has not published.
pub(crate) struct PersonalData<'a> {
    docs: &'a Docs,
    /// Few logs need it, so it is made on first use.
    published: OnceLock<HashSet<String>>,
}

impl<'a> PersonalData<'a> {
    pub fn new(docs: &'a Docs) -> Self {
        PersonalData { docs, published: OnceLock::new() }
    }

    pub fn is_in_query(&self, normalised: &str) -> bool {
        self.is_unpublished(&personal_data(normalised))
    }

    pub fn is_in_name(&self, name: &str) -> bool {
        self.is_in_query(&normalise(name))
    }

    pub fn is_in_id(&self, id: &str) -> bool {
        self.is_unpublished(&personal_data_in_id(id))
    }

    fn is_unpublished(&self, found: &[String]) -> bool {
        let published = || self.docs.listed_texts().flat_map(|text| addresses_and_numbers(&normalise(text))).collect();
        found.iter().any(|found| !self.published.get_or_init(published).contains(found))
    }
}
