//! What reading a log delivers. Serialised, a session is one line of `sessions --json`.

use serde::Serialize;

/// One person's run of searches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Session<'a> {
    /// A stable hash of who this is: the user id, else the session id. In a log with neither it differs
    /// for each row; in a log with ids, the rows without one share a person. A person's sessions are
    /// delivered one after another, in time order.
    #[serde(skip)]
    pub person: u64,
    /// How many people this stands for: 1, or the count of an aggregated row in a log with no ids.
    #[serde(skip)]
    pub people: u32,
    /// The raw user id.
    #[serde(skip)]
    pub user: Option<&'a str>,
    /// Whether the log's own session id delimits it.
    #[serde(skip)]
    pub own_id: bool,
    /// The searches in order; never empty.
    pub searches: &'a [Search<'a>],
}

/// A query and what was clicked for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Search<'a> {
    /// When it was made, in microseconds since 1970 UTC.
    #[serde(skip)]
    pub time: Option<i64>,
    /// The normalised query; never empty.
    pub query: &'a str,
    /// How many searches this stands for; 1 unless the row was aggregated.
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
    /// The vertical or category that was searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<&'a str>,
    /// One click for each distinct document, in click order.
    pub clicks: &'a [Click<'a>],
}

/// A document chosen from a search's results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Click<'a> {
    /// The cleaned URL or id.
    pub doc: &'a str,
    /// The title as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<&'a str>,
    /// The site column, else the URL's host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<&'a str>,
    /// The position among the results, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    /// Seconds spent on the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dwell: Option<f32>,
    /// The strongest action seen.
    #[serde(skip_serializing_if = "is_click")]
    pub action: Action,
    /// How many clicks this stands for; 1 unless the row was aggregated.
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
}

/// What was done with a document, from weakest to strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It was opened.
    #[default]
    Click,
    /// It was put in a cart.
    Cart,
    /// It was bought.
    Purchase,
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

fn is_click(action: &Action) -> bool {
    *action == Action::Click
}
