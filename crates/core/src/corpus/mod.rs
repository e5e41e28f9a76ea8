//! The input as numbers: dictionaries in memory, and sessions and text on disk.

mod as_text;
mod builder;
mod census;
mod docs;
mod gauge;
mod labels;
mod log;
mod part;
mod people;
mod phrases;
mod privacy;
mod prose;
mod read;
mod seen;
mod sessions;
mod terms;
mod times;
mod words;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use session2vec_text::{WordBreaks, url_words};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use builder::Builder;
pub(crate) use census::{Census, Renumbering};
pub(crate) use docs::Docs;
use docs::PublicDocs;
pub use labels::LabelSource;
pub(crate) use labels::{Labels, Vote};
pub(crate) use people::{People, Searcher};
pub(crate) use prose::{Prose, sentences};
pub use read::Inputs;
pub(crate) use seen::Seen;
pub(crate) use sessions::{Click, Search, Session, Sessions, Visit};
pub(crate) use terms::{Phrases, Terms};

use crate::Kind;
use crate::profile_key::ProfileKey;
use crate::store::{Dictionary, some};

/// Distinct strings, with how often each occurs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counted {
    pub keys: Dictionary,
    pub counts: Vec<u64>,
    #[serde(skip)]
    order: OnceLock<Vec<u32>>,
}

impl Counted {
    pub fn len(&self) -> usize {
        self.counts.len()
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.len() * (size_of::<u64>() + size_of::<u32>())
    }

    /// Every id in the order of its text. Nothing is added after the first call.
    pub fn in_order(&self) -> &[u32] {
        self.order.get_or_init(|| self.keys.sorted(|_| true))
    }

    /// The ids that `keep` accepts, in the order of their text.
    pub fn sorted(&self, keep: impl Fn(u32) -> bool) -> Vec<u32> {
        self.order
            .get()
            .map_or_else(|| self.keys.sorted(&keep), |all| all.iter().copied().filter(|&id| keep(id)).collect())
    }

    /// Adds all of `other`, and returns the id that each of its strings has here.
    pub fn add_all(&mut self, other: &Counted) -> Vec<u32> {
        other.keys.ids().zip(&other.counts).map(|(id, &count)| self.add(&other.keys[id], count)).collect()
    }

    /// Counts `count` more of `key`, and returns its id.
    #[inline]
    pub fn add(&mut self, key: &str, count: u64) -> u32 {
        let id = self.keys.intern(key);
        match self.counts.get_mut(id as usize) {
            Some(total) => *total += count,
            None => self.counts.push(count),
        }
        id
    }
}

/// What is known of a document. Either id may be `NONE`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct DocFacts {
    pub title: u32,
    pub site: u32,
}

/// Everything that a model is trained on.
#[derive(Debug)]
pub(crate) struct Corpus {
    /// Normalised queries, counted by searches.
    pub queries: Counted,
    /// Counted by clicks, so a catalogue's unclicked documents have 0.
    pub docs: Counted,
    /// Counted by clicks.
    pub sites: Counted,
    /// Keyed hashes of ids, counted by sessions. Empty unless profiles were asked for.
    pub users: Counted,
    pub profile_key: Option<ProfileKey>,
    /// The documents with lower ids than this are the catalogue's.
    pub catalog_docs: u32,
    pub titles: Dictionary,
    pub doc_facts: Vec<DocFacts>,
    pub sessions: Sessions,
    /// Whether any session has a second search.
    pub has_rewrites: bool,
    /// Whether ids tell its people apart, or `None` if there is no log.
    pub has_ids: Option<bool>,
    /// The cosine below which sessions were cut, if they were.
    pub session_cosine: Option<f32>,
    pub prose: Arc<Prose>,
    /// The user's own phrases, normalised.
    pub phrases: Vec<String>,
    /// Terms of logs that are not at hand, which the model may hold.
    pub recalled_terms: Counted,
    pub labels: Labels,
    pub word_breaks: WordBreaks,
    /// For each query, whether the model may hold its text.
    pub is_public: Vec<bool>,
    /// For each query, whether it has an e-mail address, card number or phone number. Its words then count for nothing.
    is_personal: Vec<bool>,
    pub public_docs: PublicDocs,
    pub min_users: u32,
}

impl Corpus {
    /// The kinds of item that sessions are made of.
    pub fn elements(&self) -> [(Kind, &Counted); 3] {
        [(Kind::Query, &self.queries), (Kind::Doc, &self.docs), (Kind::Site, &self.sites)]
    }

    /// Whether a model may hold this query, document or site.
    pub fn is_held(&self, kind: Kind, id: u32) -> bool {
        match kind {
            Kind::Query => self.is_public[id as usize],
            Kind::Doc => self.public_docs.docs[id as usize],
            _ => self.public_docs.sites[id as usize],
        }
    }

    /// [`Corpus::is_held`] for each query, then each document, then each site.
    pub fn held_elements(&self) -> impl Iterator<Item = bool> {
        [&self.is_public, &self.public_docs.docs, &self.public_docs.sites].into_iter().flatten().copied()
    }

    /// How many queries, documents and sites it has.
    pub fn element_count(&self) -> usize {
        self.queries.len() + self.docs.len() + self.sites.len()
    }

    /// What it holds in memory.
    pub fn bytes(&self) -> usize {
        let counted = [&self.queries, &self.docs, &self.sites, &self.users, &self.recalled_terms, &self.prose.words];
        let lists = size_of_val(&self.doc_facts[..]) + 2 * self.queries.len() + self.docs.len();
        counted.map(Counted::bytes).iter().sum::<usize>() + self.titles.bytes() + self.labels.bytes() + lists
    }

    /// A hash of all that training reads.
    pub fn digest(&self) -> u64 {
        let keys = [&self.queries.keys, &self.docs.keys, &self.sites.keys, &self.titles, &self.prose.words.keys];
        let facts = xxh3_64(bytemuck::cast_slice(&self.doc_facts));
        let rest =
            [facts, self.sessions.digest(), self.prose.blocks.digest(), xxh3_64(self.phrases.join("\n").as_bytes())];
        xxh3_64(bytemuck::cast_slice(&[&keys.map(Dictionary::digest)[..], &rest].concat()))
    }

    pub fn clicks(&self) -> u64 {
        self.docs.counts.iter().sum()
    }

    pub fn title(&self, doc: u32) -> Option<&str> {
        some(self.doc_facts[doc as usize].title).map(|title| &self.titles[title])
    }

    pub fn site(&self, doc: u32) -> Option<u32> {
        some(self.doc_facts[doc as usize].site)
    }

    pub fn site_name(&self, doc: u32) -> Option<&str> {
        self.site(doc).map(|site| &self.sites.keys[site])
    }

    /// A document's title, or else the words of its URL. It is not normalised.
    pub fn doc_text(&self, doc: u32) -> Cow<'_, str> {
        self.title(doc).map_or_else(|| Cow::Owned(url_words(&self.docs.keys[doc])), Cow::Borrowed)
    }
}
