//! A log's items and their counts, without its sessions. Those of logs with different people can be added up.

use serde::{Deserialize, Serialize};

use super::docs::Docs;
use super::{Builder, Corpus, Counted, Terms};
use crate::{Result, Settings};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Census {
    queries: Counted,
    /// How many people typed each query, and each word.
    people: Vec<u64>,
    words: Counted,
    docs: Docs,
    has_rewrites: bool,
    pub sessions: u64,
}

/// For each query and each document of one census, its id in the census that it was added to.
pub(crate) struct Renumbering {
    pub queries: Vec<u32>,
    pub docs: Vec<u32>,
}

impl Census {
    /// Its queries and documents have the ids that they had in the corpus.
    pub fn of(corpus: Corpus, terms: &Terms) -> Result<Self> {
        let (mut docs, mut words) = (Docs::default(), Counted::default());
        for (doc, &clicks) in corpus.docs.keys.ids().zip(&corpus.docs.counts) {
            docs.add(&corpus.docs.keys[doc], corpus.title(doc), corpus.site_name(doc), clicks);
        }
        docs.listed = corpus.catalog_docs;
        let of_words =
            corpus.sessions.people_by_item(terms.keys.len(), |query| terms.of_query[query].iter().copied())?;
        for (word, people) in terms.keys.ids().zip(of_words).filter(|&(_, people)| people > 0) {
            words.add(&terms.keys[word], people.into());
        }
        let people = corpus.sessions.people_by_item(corpus.queries.len(), |query| [query])?.map(u64::from).collect();
        let (has_rewrites, sessions) = (corpus.has_rewrites, corpus.sessions.len());
        Ok(Census { queries: corpus.queries, people, words, docs, has_rewrites, sessions })
    }

    /// Adds the census of other people. This one's titles and sites stand.
    pub fn add(&mut self, other: &Census) -> Renumbering {
        let queries = self.queries.add_all(&other.queries);
        self.people.resize(self.queries.len(), 0);
        queries.iter().zip(&other.people).for_each(|(&query, people)| self.people[query as usize] += people);
        self.words.add_all(&other.words);
        self.has_rewrites |= other.has_rewrites;
        self.sessions += other.sessions;
        Renumbering { queries, docs: self.docs.add_all(&other.docs) }
    }

    /// The whole log's corpus, but with only the sessions of `part`, which the census has counted.
    pub fn into_corpus(self, part: &Corpus, settings: &Settings) -> Result<Corpus> {
        let least = u64::from(settings.min_users);
        let counts = [&self.queries, &self.docs.docs, &self.docs.sites].map(|items| items.counts.clone());
        let mut builder = Builder { docs: self.docs, ..Builder::default() };
        builder.searches.has_rewrites = self.has_rewrites;
        for (query, people) in self.queries.keys.ids().zip(self.people) {
            builder.searches.recall(&self.queries.keys[query], 0, people >= least);
        }
        for (word, _) in self.words.keys.ids().zip(self.words.counts).filter(|&(_, people)| people >= least) {
            builder.recalled_terms.add(&self.words.keys[word], 0);
        }
        let mut corpus = part.part(builder, settings, |session, keep| keep(session))?;
        for (items, counts) in [&mut corpus.queries, &mut corpus.docs, &mut corpus.sites].into_iter().zip(counts) {
            items.counts[..counts.len()].copy_from_slice(&counts);
        }
        Ok(corpus)
    }
}
