//! Gives ids to documents, their titles and their sites.

use serde::{Deserialize, Serialize};

use super::{Counted, DocFacts};
use crate::store::{Dictionary, NONE, Names, some};

/// The documents of a corpus in the making.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Docs {
    pub(super) docs: Counted,
    pub(super) sites: Counted,
    site_names: Names,
    pub(super) listed: u32,
    pub(super) titles: Dictionary,
    pub(super) facts: Vec<DocFacts>,
}

impl Docs {
    /// Adds a document of the catalogue, or of a log that is not at hand, before any session. Returns its id.
    pub fn list(&mut self, key: &str, title: Option<&str>, site: Option<&str>, clicks: u64) -> u32 {
        let doc = self.add(key, title, site, clicks);
        self.listed = self.docs.len() as u32;
        doc
    }

    /// The first title and site given for a document stand, so the catalogue's win over the log's.
    pub(super) fn add(&mut self, key: &str, title: Option<&str>, site: Option<&str>, clicks: u64) -> u32 {
        let doc = self.docs.add(key, clicks);
        self.facts.resize(self.docs.len(), DocFacts { title: NONE, site: NONE });
        let mut facts = self.facts[doc as usize];
        if let (NONE, Some(title)) = (facts.title, title) {
            facts.title = self.titles.intern(title);
        }
        match (some(facts.site), site) {
            (Some(site), _) => self.sites.counts[site as usize] += clicks,
            (None, Some(site)) => facts.site = self.site(site, self.docs.counts[doc as usize]),
            (None, None) => {}
        }
        self.facts[doc as usize] = facts;
        doc
    }

    /// Adds all of `other`, and returns the id that each of its documents has here.
    pub(super) fn add_all(&mut self, other: &Docs) -> Vec<u32> {
        let add = |((doc, facts), &clicks): ((u32, &DocFacts), &u64)| {
            let (title, site) =
                (some(facts.title).map(|id| &other.titles[id]), some(facts.site).map(|id| &other.sites.keys[id]));
            self.add(&other.docs.keys[doc], title, site, clicks)
        };
        (0..).zip(&other.facts).zip(&other.docs.counts).map(add).collect()
    }

    /// Counts more clicks of a site, and returns its id.
    pub fn site(&mut self, name: &str, clicks: u64) -> u32 {
        let site = self.site_names.intern(name);
        match self.sites.counts.get_mut(site as usize) {
            Some(total) => *total += clicks,
            None => _ = self.sites.add(name, clicks),
        }
        site
    }

    pub fn bytes(&self) -> usize {
        self.docs.bytes()
            + self.sites.bytes()
            + self.site_names.bytes()
            + self.titles.bytes()
            + size_of_val(&self.facts[..])
    }

    /// How many documents were clicked, and how many of those have a title.
    pub(super) fn clicked_and_titled(&self) -> (u64, u64) {
        let clicked = self.facts.iter().zip(&self.docs.counts).filter(|&(_, &clicks)| clicks > 0);
        (clicked.clone().count() as u64, clicked.filter(|(facts, _)| facts.title != NONE).count() as u64)
    }
}
