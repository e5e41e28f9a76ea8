//! What people did after a query: what they clicked, and what they typed next.

use crate::rank::{Link, section};
use crate::store::Lists;
use crate::{Kind, Result, Space};

/// A query's strongest documents stand for all of them.
const DOCS_A_QUERY: usize = 20;

pub(super) struct Behaviour<'a> {
    clicks: Option<Lists<'a, Link>>,
    rewrites: Lists<'a, Link>,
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
    pub fn of(space: &'a Space) -> Result<Self> {
        let links = |kind| space.file.lists(&section::links(kind));
        Ok(Behaviour {
            clicks: space.holds(Kind::Doc).then(|| links(Kind::Doc)).transpose()?,
            rewrites: links(Kind::Query)?,
        })
    }

    /// Strongest first.
    pub fn clicks(&self, query: u32) -> &'a [Link] {
        let all = self.clicks.map_or(&[][..], |clicks| clicks.get(query));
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
        let (mut shared, mut most) = (Shared { weight: totals[0].min(totals[1]), ..Shared::default() }, 0);
        for link in first {
            let Some(other) = second.iter().find(|other| other.item == link.item) else { continue };
            let people = link.people.min(other.people);
            shared.overlap += (link.people as f32 * other.people as f32).sqrt();
            shared.people = shared.people.saturating_add(people);
            shared.docs += u32::from(people > 1);
            if people > most {
                (most, shared.favourite) = (people, Some(link.item));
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
