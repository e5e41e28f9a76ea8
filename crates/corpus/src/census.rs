//! A log's items and their counts, without its sessions. Those of logs with different people can be added up.

use serde::{Deserialize, Serialize};
use session2vec_data::Result;

use crate::privacy::are_enough;
use crate::{Builder, Corpus, Counted, Docs, People, Settings, Terms};

/// The counts of one shard's items, or the sum of several shards'.
#[derive(Serialize, Deserialize)]
pub struct Census {
    queries: Counted,
    query_people: Vec<People>,
    words: Counted,
    word_people: Vec<People>,
    pub(crate) docs: Docs,
    has_rewrites: bool,
    has_ids: Option<bool>,
    /// How many sessions were counted.
    pub sessions: u64,
}

/// For each query and each document of one census, its id in the census that it was added to.
pub struct Renumbering {
    /// The new id of each query.
    pub queries: Vec<u32>,
    /// The new id of each document.
    pub docs: Vec<u32>,
}

impl Census {
    /// `docs` are the corpus's as they were read, before anything was withheld. Items keep their ids.
    pub fn of(corpus: Corpus, docs: Docs, terms: &Terms) -> Result<Self> {
        let mut words = Counted::default();
        let mut word_people = Vec::new();
        for (word, people) in terms.keys.ids().zip(corpus.people_by_term(terms.keys.len(), &terms.of_query)?) {
            if let Some(people) = people {
                words.add(&terms.keys[word], 0);
                word_people.push(people);
            }
        }
        Ok(Census {
            query_people: corpus.sessions.people_by_item(corpus.queries.len(), |query| [query])?,
            queries: corpus.queries,
            words,
            word_people,
            docs,
            has_rewrites: corpus.has_rewrites,
            has_ids: corpus.has_ids,
            sessions: corpus.sessions.len(),
        })
    }

    /// Adds the census of another shard. The titles and sites of this one's catalogue stand.
    pub fn add(&mut self, other: &Census) -> Renumbering {
        self.has_ids = self.has_ids.or(other.has_ids);
        let has_ids = self.has_ids == Some(true);
        let merge = |people: &mut Vec<People>, ids: &[u32], more: &[People]| {
            for (&id, &more) in ids.iter().zip(more) {
                people.resize(people.len().max(id as usize + 1), People::default());
                people[id as usize].merge(more, has_ids);
            }
        };
        let queries = self.queries.add_all(&other.queries);
        merge(&mut self.query_people, &queries, &other.query_people);
        merge(&mut self.word_people, &self.words.add_all(&other.words), &other.word_people);
        self.has_rewrites |= other.has_rewrites;
        self.sessions += other.sessions;
        Renumbering { queries, docs: self.docs.add_all(&other.docs, has_ids) }
    }

    /// The whole log's corpus, but with only the sessions of `part`, which the census has counted.
    pub fn into_corpus(self, part: &Corpus, settings: &Settings) -> Result<Corpus> {
        let mut builder = Builder::new(self.docs);
        builder.docs.is_counted = true;
        builder.searches.has_rewrites = self.has_rewrites;
        builder.searches.has_ids = self.has_ids;
        for ((query, &searches), people) in self.queries.keys.ids().zip(&self.queries.counts).zip(self.query_people) {
            builder.searches.recall(&self.queries.keys[query], searches, are_enough(people, settings.min_users));
        }
        for (word, people) in self.words.keys.ids().zip(self.word_people) {
            if are_enough(people, settings.min_users) {
                builder.recalled_terms.add(&self.words.keys[word], 0);
            }
        }
        let counts = [&builder.searches.queries, &builder.docs.docs].map(|items| items.counts.clone());
        let sessions = part.copy_sessions(&mut builder, |session, keep| keep(session))?;
        for (items, counts) in [&mut builder.searches.queries, &mut builder.docs.docs].into_iter().zip(counts) {
            items.counts[..counts.len()].copy_from_slice(&counts);
        }
        builder.finish(sessions, part.plain_text.clone(), part.phrases.clone(), settings)
    }
}
