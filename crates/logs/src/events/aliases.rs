//! Finds the ids that belong to one person: a device or a session, and the account that signed in on it.

use std::net::IpAddr;

use foldhash::{HashMap, HashSet};

use super::{Event, Key, Sorter, client_hash, session_hash};
use crate::error::Result;
use crate::limits::IDS_AN_ALIAS;

/// Most rows repeat the ids of a row just before them, and a cache of this many links keeps those out of the sort.
const RECENT_LINKS: usize = 1 << 12;

/// In place of the most owners that an alias may have: it may have one, and with more it is a server's.
const STAND_IN: u8 = 0;

/// Links from each client or session id (an alias) to the id that its rows are filed under, which may be itself.
pub(super) struct Aliases {
    links: Sorter,
    recent: Vec<Key>,
    links_different_ids: bool,
}

/// Which ids are one person's.
#[derive(Default)]
pub(crate) struct Identities {
    /// A union-find forest over the hashes of ids. An id that was joined to no other is absent.
    parents: HashMap<u64, u64>,
    /// Aliases that several people use. A row with no better id may be any of theirs.
    shared: HashSet<u64>,
    /// Those of them under which a server logged other people's searches.
    servers: HashSet<u64>,
}

impl Aliases {
    pub fn new(memory: usize) -> Self {
        Aliases { links: Sorter::new(memory), recent: vec![Key::default(); RECENT_LINKS], links_different_ids: false }
    }

    pub fn note(&mut self, event: &Event<'_>) -> Result<()> {
        if !event.client.is_empty() {
            self.link(client_hash(event.client), event.client, event)?;
        }
        if !event.session.is_empty() {
            self.link(session_hash(event.session), event.session, event)?;
        }
        Ok(())
    }

    /// Notes that a search was logged under `client`, and that its click shows it to be that of `owner`'s person.
    pub fn note_stand_in(&mut self, client: &str, owner: &Event<'_>) -> Result<()> {
        self.links_different_ids = true;
        self.links.push(Key { group: client_hash(client), within: owner.owner() }, |record| record.push(STAND_IN))
    }

    fn link(&mut self, alias: u64, text: &str, event: &Event<'_>) -> Result<()> {
        let link = Key { group: alias, within: event.owner() };
        let slot = &mut self.recent[(link.group.wrapping_add(link.within) % RECENT_LINKS as u64) as usize];
        if std::mem::replace(slot, link) == link {
            return Ok(());
        }
        self.links_different_ids |= link.group != link.within;
        self.links.push(link, |record| record.push(most_owners(text)))
    }

    /// Joins the ids that share an alias. `constant` is an alias that the whole log has, and so says nothing.
    pub fn resolve(all: Vec<Aliases>, constant: Option<u64>) -> Result<Identities> {
        let mut identities = Identities::default();
        if !all.iter().any(|aliases| aliases.links_different_ids) {
            return Ok(identities);
        }
        let mut current = Alias::default();
        Sorter::drain(all.into_iter().map(|aliases| aliases.links).collect(), |link, record| {
            if link.group != current.hash {
                identities.add(&current);
                current.restart(link.group);
            }
            current.most_owners = current.most_owners.min(record[0]);
            if Some(link.group) != constant {
                current.note(link.within);
            }
            Ok(())
        })?;
        identities.add(&current);
        Ok(identities)
    }
}

/// Strangers share an address, or a number such as a session's start time, so those never join two other ids.
fn most_owners(alias: &str) -> u8 {
    let is_shared_by_chance = alias.bytes().all(|byte| byte.is_ascii_digit()) || alias.parse::<IpAddr>().is_ok();
    if is_shared_by_chance { 1 } else { IDS_AN_ALIAS }
}

/// One alias, and the ids that it was seen with.
#[derive(Default)]
struct Alias {
    hash: u64,
    most_owners: u8,
    /// In order, and at most one more than any alias may have.
    owners: Vec<u64>,
    /// Whether some rows have no better id.
    owns_rows: bool,
}

impl Alias {
    fn restart(&mut self, hash: u64) {
        self.hash = hash;
        self.most_owners = IDS_AN_ALIAS;
        self.owners.clear();
        self.owns_rows = false;
    }

    fn note(&mut self, owner: u64) {
        if owner == self.hash {
            self.owns_rows = true;
        } else if self.owners.last() != Some(&owner) && self.owners.len() <= IDS_AN_ALIAS.into() {
            self.owners.push(owner);
        }
    }
}

impl Identities {
    /// How many ids were found to be the same person as another.
    pub fn joined(&self) -> usize {
        self.parents.len()
    }

    /// The id that stands for all those of one person.
    pub fn person(&self, mut id: u64) -> u64 {
        while let Some(&parent) = self.parents.get(&id) {
            id = parent;
        }
        id
    }

    pub fn is_shared(&self, id: u64) -> bool {
        self.shared.contains(&id)
    }

    pub fn is_server(&self, id: u64) -> bool {
        self.servers.contains(&id)
    }

    fn add(&mut self, alias: &Alias) {
        let own = alias.owns_rows.then_some(alias.hash);
        if alias.owners.len() > alias.most_owners.max(1).into() {
            self.shared.extend(own);
            self.servers.extend(own.filter(|_| alias.most_owners == STAND_IN));
        } else if let Some((&first, others)) = alias.owners.split_first() {
            others.iter().copied().chain(own).for_each(|other| self.join(first, other));
        }
    }

    /// The lower hash becomes the root. Hashes are as good as random, which keeps the trees shallow.
    fn join(&mut self, a: u64, b: u64) {
        let [a, b] = [a, b].map(|id| self.person(id));
        if a != b {
            self.parents.insert(a.max(b), a.min(b));
        }
    }
}
