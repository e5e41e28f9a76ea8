//! What people did after a query: what they clicked, and what they typed next.

use session2vec_data::{Kind, Result};
use session2vec_format::{Link, section};
use session2vec_store::{Lists, Ragged};

use crate::Space;

/// A query's strongest documents stand for all of them.
const DOCS_A_QUERY: usize = 20;
/// It is filed under this many of them.
const FILED: usize = 2;

pub(super) struct Behaviour<'a> {
    clicks: Option<Lists<'a, Link>>,
    rewrites: Lists<'a, Link>,
    by_doc: Ragged<u32>,
}

/// What the clicks of two queries have in common. People are counted, not clicks, so that no one person decides.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shared {
    /// The Bhattacharyya coefficient of the two distributions: 1 if they are equal, and 0 if they are disjoint.
    pub overlap: f32,
    /// The people behind the query with fewer.
    pub weight: u32,
    /// For each document, the people on the side with fewer.
    pub people: u32,
    /// The documents that more than one person chose on both sides.
    pub docs: u32,
    /// The document with the most people in common.
    pub favourite: Option<u32>,
}

impl<'a> Behaviour<'a> {
    /// `queries` come commonest first.
    pub fn of(space: &'a Space, queries: &[u32]) -> Result<Self> {
        let links = |kind| space.file.lists(&section::links(kind));
        let clicks = space.holds(Kind::Doc).then(|| links(Kind::Doc)).transpose()?;
        let bare = Behaviour { clicks, rewrites: links(Kind::Query)?, by_doc: Ragged::default() };
        let filed = queries.iter().flat_map(|&query| bare.top_docs(query).map(move |doc| (doc, query)));
        let by_doc = Ragged::grouped(space.info().items.get(&Kind::Doc).copied().unwrap_or(0), filed);
        Ok(Behaviour { by_doc, ..bare })
    }

    fn top_docs(&self, query: u32) -> impl Iterator<Item = u32> + Clone {
        self.clicks(query).iter().take(FILED).map(|link| link.item)
    }

    /// The queries that are filed with `query`: the `most` commonest under each of its documents.
    pub fn co_clicked(&self, query: u32, most: usize) -> Vec<u32> {
        let mut co_clicked: Vec<u32> =
            self.top_docs(query).flat_map(|doc| self.by_doc[doc].iter().take(most).copied()).collect();
        co_clicked.sort_unstable();
        co_clicked.dedup();
        co_clicked
    }

    /// The queries that are filed under `doc`, commonest first.
    pub fn leading_to(&self, doc: u32) -> &[u32] {
        &self.by_doc[doc]
    }

    /// Strongest first.
    pub fn all_clicks(&self, query: u32) -> &'a [Link] {
        self.clicks.map_or(&[], |clicks| clicks.get(query))
    }

    /// The strongest of those.
    pub fn clicks(&self, query: u32) -> &'a [Link] {
        let all = self.all_clicks(query);
        &all[..all.len().min(DOCS_A_QUERY)]
    }

    pub fn next_queries(&self, query: u32) -> &'a [Link] {
        self.rewrites.get(query)
    }

    /// How many people typed `to` right after `from`.
    pub fn rewrites(&self, from: u32, to: u32) -> u32 {
        self.next_queries(from).iter().find(|link| link.item == to).map_or(0, |link| link.people)
    }

    pub fn shared(&self, queries: [u32; 2]) -> Shared {
        let [first, second] = queries.map(|query| self.clicks(query));
        let totals = [first, second].map(|links| total(links.iter().map(|link| link.people)));
        let mut shared = Shared { weight: totals[0].min(totals[1]), ..Shared::default() };
        let mut most = 0;
        for link in first {
            let Some(other) = second.iter().find(|other| other.item == link.item) else { continue };
            let people = link.people.min(other.people);
            shared.overlap += (link.people as f32 * other.people as f32).sqrt();
            shared.people = shared.people.saturating_add(people);
            shared.docs += u32::from(people > 1);
            if people > most {
                most = people;
                shared.favourite = Some(link.item);
            }
        }
        shared.overlap = (shared.overlap / (totals[0] as f32 * totals[1] as f32).sqrt().max(1.0)).min(1.0);
        shared
    }
}

/// A sum that stops at a billion, since an aggregated log may count that many in one row.
pub(super) fn total(counts: impl Iterator<Item = u32>) -> u32 {
    counts.fold(0, u32::saturating_add).min(1_000_000_000)
}
