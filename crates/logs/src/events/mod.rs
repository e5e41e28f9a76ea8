//! The one event that every format becomes, and its way from a reader into the sort.

mod aliases;
mod dates;
mod facts;
mod intake;
mod items;
mod join;
mod record;
mod sort;
mod store;

use session2vec_data::Action;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use aliases::Identities;
pub(crate) use facts::Facts;
pub(crate) use intake::Intake;
pub(crate) use items::{Evidence, Item, Items};
pub(crate) use record::content;
pub(crate) use sort::{Key, Sorter};
pub(crate) use store::Store;

use crate::auditor::{Place, ROW_BITS};

/// A search, a result that was shown or clicked, or a search with its result. Text that is missing is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Event<'a> {
    pub place: Place,
    pub time: Option<i64>,
    /// Orders events that share a time, or have none.
    pub order: i64,
    /// The account. From the intake on, the client stands in for a missing one.
    pub user: &'a str,
    /// The device: a cookie, or failing that an address.
    pub client: &'a str,
    pub session: &'a str,
    pub query_id: &'a str,
    pub query: &'a str,
    pub doc: &'a str,
    pub title: &'a str,
    pub site: &'a str,
    pub collection: &'a str,
    pub rank: Option<u32>,
    pub dwell: Option<f32>,
    /// How many times an aggregated row happened.
    pub count: Option<u32>,
    /// How many people an aggregated row says that it stands for.
    pub people: Option<u32>,
    /// How many results its search found.
    pub results: Option<u32>,
    /// How many times the row says that its document was shown, or 0.
    pub impressions: u32,
    pub outcome: Outcome,
    pub action: Action,
    pub link: Link,
}

/// What an event says of its document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    #[default]
    Chosen,
    /// It is in the list of hits that a search's own record has. Its rank is from 1, whatever the log's others are.
    Listed,
    Shown,
}

/// How an event with a document belongs to a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Link {
    /// The row is the search too.
    #[default]
    Own,
    /// It follows an earlier search: the one with its query, else the last.
    Follows,
    /// It is a page seen after the results, which may be the same click as an event just before it.
    Inferred,
    /// It is a page that a server sent after the results, perhaps to a browser that fetches links in advance.
    Requested,
    /// It is a product seen after the results, which may be the same click as the page just before it.
    Viewed,
    /// Nothing says where it was chosen, so it counts only as the first choice soon after a search.
    Next,
    /// Without a query, it only adds to a click that was already made on its document.
    Adds,
}

/// The query of a search that was erased. No normalised query is a space.
pub(crate) const ERASED: &str = " ";

/// The group of the events that have no user or session id.
pub(crate) const NOBODY: u64 = 0;

fn user_hash(user: &str) -> u64 {
    xxh3_64_with_seed(user.as_bytes(), 1)
}

fn client_hash(client: &str) -> u64 {
    xxh3_64_with_seed(client.as_bytes(), 4)
}

pub(crate) fn session_hash(session: &str) -> u64 {
    xxh3_64_with_seed(session.as_bytes(), 2)
}

impl<'a> Event<'a> {
    pub fn pair_hash(query: &str, doc: &str) -> u64 {
        xxh3_64_with_seed(doc.as_bytes(), xxh3_64_with_seed(query.as_bytes(), 3))
    }

    pub fn has_id(&self) -> bool {
        !self.user.is_empty() || !self.session.is_empty()
    }

    /// Whether its document was only shown.
    pub fn is_impression(&self) -> bool {
        self.outcome != Outcome::Chosen
    }

    /// The same event, as one that only shows its document.
    pub fn as_shown(self) -> Self {
        Event { outcome: Outcome::Shown, impressions: self.count.unwrap_or(1), ..self }
    }

    /// A hit in the list of this search.
    pub fn listing(self, doc: &'a str, rank: Option<u32>) -> Self {
        Event { doc, rank, outcome: Outcome::Listed, impressions: 1, ..self }
    }

    /// The same event with nothing of its document.
    pub fn search_alone(self) -> Self {
        Event {
            doc: "",
            title: "",
            site: "",
            rank: None,
            dwell: None,
            impressions: 0,
            outcome: Outcome::Chosen,
            ..self
        }
    }

    /// Whether it is no search or click, and only shows its ids to be one person's.
    pub fn has_ids_alone(&self) -> bool {
        self.query.is_empty() && self.doc.is_empty()
    }

    /// When it happened. A click that was joined to its search has that one's `time`, and its own as its `order`.
    pub fn own_time(&self) -> Option<i64> {
        let is_joined = !self.query_id.is_empty() && self.link != Link::Own;
        self.time.map(|time| if is_joined { time.max(self.order) } else { time })
    }

    /// The text that shows this event as an example of a dropped row.
    pub fn label(&self) -> &'a str {
        if self.query.is_empty() { self.doc } else { self.query }
    }

    /// For an aggregated row, an order that keeps each file's rows together and says no more. For any other, none.
    pub fn order_of_report(&self) -> i64 {
        if self.count.is_some() { self.order >> ROW_BITS << ROW_BITS } else { 0 }
    }

    /// The hash of the best id that it has.
    fn owner(&self) -> u64 {
        match (self.user, self.session) {
            ("", "") => NOBODY,
            ("", session) => session_hash(session),
            (user, _) if user == self.client => client_hash(user),
            (user, _) => user_hash(user),
        }
    }

    /// Brings a person's events together, and within them each session's or each moment's.
    fn key(&self) -> Key {
        let session = (!self.session.is_empty()).then(|| session_hash(self.session));

        let within = match (session, self.time) {
            (Some(session), _) => session,
            (None, Some(time)) => record::ascending(time),
            (None, None) if self.has_id() => record::ascending(self.order),
            (None, None) => {
                self.order_of_report() as u64 | Event::pair_hash(self.query, self.doc) >> (u64::BITS - ROW_BITS)
            }
        };
        Key { group: self.owner(), within }
    }
}
