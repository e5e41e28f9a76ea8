//! What reading a log delivers. Serialised, a session is one line of `sessions --json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

/// In a log with no ids: the hours for which rows with the same text may be one person's.
pub const SAME_PERSON_HOURS: u32 = 4;

/// One person's run of searches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Session<'a> {
    /// A stable hash of who this is, which differs for each row in a log with no ids. A person's sessions are
    /// delivered one after another, in time order, and so are the rows of a log with no ids.
    #[serde(skip)]
    pub person: u64,
    /// What it adds to the people behind its queries and documents.
    #[serde(skip)]
    pub headcount: Headcount,
    /// The raw user id, or else the client's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<&'a str>,
    /// The raw session id.
    #[serde(rename = "session", skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    /// Whether the log's own session id delimits it.
    #[serde(skip)]
    pub own_id: bool,
    /// Whether any of its rows is this run's own, and not from a model's history.
    #[serde(skip)]
    pub is_new: bool,
    /// The searches in order; never empty.
    pub searches: &'a [Search<'a>],
}

/// What a session adds to a count of people. Where the log cannot tell two people apart, they are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Headcount {
    /// An id tells this person from the others.
    One,
    /// Other rows have ids and this has none of its own, so it may be any of those people.
    Nobody,
    /// The log has no ids. This is so many hundredths of what one person may do with one text in
    /// [`SAME_PERSON_HOURS`].
    Hundredths(u32),
    /// The log has no ids or dates, and this aggregated row adds only to the others of its report. Another report may
    /// be of the same people.
    InReport {
        /// Which file it is from.
        report: u32,
        /// As in [`Headcount::Hundredths`].
        hundredths: u32,
    },
    /// The log has no ids, and this aggregated row gives its number of people. Other rows may be the same people.
    AtLeast(u32),
}

/// A query and what was clicked for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Search<'a> {
    /// When it was made, in microseconds since 1970 UTC.
    #[serde(serialize_with = "as_rfc_3339", skip_serializing_if = "Option::is_none")]
    pub time: Option<i64>,
    /// The log's id for it. Of several pages of results, it is the first's.
    #[serde(rename = "query_id", skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    /// The normalised query; never empty.
    pub query: &'a str,
    /// How many searches this stands for: 1, or an aggregated row's number. It is 0 for a result that was shown and that
    /// no id ties to the rest of its search.
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
    /// The vertical or category that was searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<&'a str>,
    /// How many results it found, if the log says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results: Option<u32>,
    /// One click for each distinct document, in click order.
    pub clicks: &'a [Click<'a>],
    /// Its results, clicked or not, if the log says what was shown. Each document is there once.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub shown: &'a [Impression<'a>],
}

/// A document among a search's results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Impression<'a> {
    /// The cleaned URL or id.
    pub doc: &'a str,
    /// The title as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<&'a str>,
    /// The position among the results, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rank: Option<u32>,
    /// How many times it was shown: 1, or an aggregated row's number. It is 0 beside a click that no id ties to the row
    /// that showed it.
    #[serde(skip_serializing_if = "is_one")]
    pub count: u32,
}

/// A document chosen from a search's results.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Click<'a> {
    /// When it was first chosen, in microseconds since 1970 UTC.
    #[serde(serialize_with = "as_rfc_3339", skip_serializing_if = "Option::is_none")]
    pub time: Option<i64>,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

fn as_rfc_3339<S: Serializer>(micros: &Option<i64>, serializer: S) -> Result<S::Ok, S::Error> {
    match micros.and_then(|micros| Timestamp::from_microsecond(micros).ok()) {
        Some(time) => serializer.collect_str(&time),
        None => serializer.serialize_none(),
    }
}

fn is_one(count: &u32) -> bool {
    *count == 1
}

fn is_click(action: &Action) -> bool {
    *action == Action::Click
}
