//! What is found. Serialised, [`Insights`] is the line of `insights --json`.

use std::collections::BTreeMap;

use serde::Serialize;
use session2vec_logs::Counts;
use session2vec_search::Synonym;
use strum::{Display, VariantArray};

/// What is wrong with a site's search. It has no text that `min_users` withholds.
#[derive(Clone, Debug, Serialize)]
pub struct Insights {
    /// Of the whole log.
    pub figures: Figures,
    /// The same over time, oldest first.
    pub periods: Vec<Period>,
    /// What to do, by the searches that are at stake.
    pub cures: Vec<Cure>,
    /// The queries that find nothing. In each list, those that lose most searches come first.
    pub no_results: Vec<Problem>,
    /// Those that find something, and get fewer clicks than the site's others.
    pub no_clicks: Vec<Problem>,
    /// Those that are retyped more than the site's others.
    pub retyped: Vec<Problem>,
    /// Those whose favourite result stands low.
    pub ranked_low: Vec<Problem>,
    /// Where the log cannot tell which searches failed: the queries that no product matches.
    pub unmatched: Vec<Problem>,
    /// How many of the failed searches each list accounts for. A list that the log cannot fill is not here.
    pub coverage: BTreeMap<Symptom, Coverage>,
    /// The queries that gained more than chance would give, the greatest gain first.
    pub rising: Vec<Trend>,
    /// And those that lost.
    pub falling: Vec<Trend>,
    /// The days that those two compare, if the log has enough.
    pub windows: Option<Windows>,
    /// What the log cannot tell, in sentences.
    pub limits: Vec<String>,
    /// How many people make a query public.
    pub min_users: u32,
    /// The numbers of the log's audit.
    pub counts: Counts,
}

impl Insights {
    /// The list of this `symptom`.
    pub fn problems(&self, symptom: Symptom) -> &[Problem] {
        match symptom {
            Symptom::NoResults => &self.no_results,
            Symptom::NoClicks => &self.no_clicks,
            Symptom::Retyped => &self.retyped,
            Symptom::RankedLow => &self.ranked_low,
            Symptom::Unmatched => &self.unmatched,
        }
    }
}

/// How some searches went. What the log cannot tell is `None`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Figures {
    /// How many they were.
    pub searches: u64,
    /// Of those with a count of results, the share that found nothing.
    pub no_results_share: Option<f64>,
    /// The share that found something and got no click.
    pub no_clicks_share: Option<f64>,
    /// The share that got no click, and were followed by another query.
    pub retyped_share: Option<f64>,
    /// The mean rank of their clicks.
    pub click_position: Option<f64>,
    /// The share that led to a cart or a purchase.
    pub cart_share: Option<f64>,
    /// The share that led to a purchase.
    pub purchase_share: Option<f64>,
}

/// One or more days, in UTC.
#[derive(Clone, Debug, Serialize)]
pub struct Period {
    /// The first, as `2026-03-04`.
    pub start: String,
    /// How many they are.
    pub days: u32,
    /// How their searches went.
    #[serde(flatten)]
    pub figures: Figures,
    /// The first, in days since 1970.
    #[serde(skip)]
    pub(crate) day: u32,
}

/// A way in which searches fail. Each has a list, under this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Symptom {
    /// Nothing was found.
    NoResults,
    /// Something was found, and nothing was clicked.
    NoClicks,
    /// Nothing was clicked, and another query followed.
    Retyped,
    /// The favourite result was chosen from low in the list.
    RankedLow,
    /// No product has all the query's words.
    Unmatched,
}

/// The searches with one symptom.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Coverage {
    /// All of them, where they can be counted without looking at each query.
    pub failed: Option<u64>,
    /// Those of the queries that are listed.
    pub listed: u64,
    /// Those of the queries that too few people typed.
    pub withheld: Option<u64>,
}

/// A need whose searches fail.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// The spelling that loses most.
    pub query: String,
    /// The others that fail too.
    pub spellings: Vec<String>,
    /// How the searches for all of them went.
    #[serde(flatten)]
    pub figures: Figures,
    /// How many of those had the list's symptom.
    pub failed: u64,
    /// How many more that is than is usual on this site.
    pub lost: u64,
    /// The likely cause.
    pub cause: Cause,
    /// What points to it, in sentences.
    pub evidence: String,
    /// What would help, if anything is known to.
    pub cures: Vec<Action>,
}

/// Why a query fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    /// It is misspelt, or oddly spaced.
    Misspelling,
    /// People find what they want under other words.
    MissingSynonym,
    /// What people want stands low in its results, or is not among them.
    RankedLow,
    /// What people choose lacks its words. It may be the same thing, or the next best.
    OtherWords,
    /// No product matches it.
    NotInCatalog,
    /// Every product that matches it is out of stock.
    OutOfStock,
    /// Products match it, and the engine finds none.
    NotFound,
    /// It finds results at most times.
    Intermittent,
    /// Nothing points to a cause.
    Unknown,
}

/// Something to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Let one text find what another does, too.
    Synonym {
        /// What people type.
        from: String,
        /// What finds results.
        to: String,
        /// The line for a synonym file.
        rule: String,
    },
    /// Put a document first.
    Pin {
        /// For this query.
        query: String,
        /// Its id.
        doc: String,
        /// Its title, if it has one.
        title: Option<String>,
    },
    /// Offer what people ask for.
    Stock {
        /// What they ask for.
        query: String,
    },
    /// Find out why the engine misses what the catalogue has.
    CheckEngine {
        /// What it misses.
        query: String,
    },
}

/// An action, and all that it would help.
#[derive(Clone, Debug, Serialize)]
pub struct Cure {
    /// What to do.
    #[serde(flatten)]
    pub action: Action,
    /// The searches that its queries lose. One that is in several lists counts once.
    pub lost: u64,
    /// Those queries, the one that loses most first.
    pub queries: Vec<String>,
    /// Why the first of them fails.
    pub cause: Cause,
    /// What points to that, in sentences.
    pub evidence: String,
    /// Of a synonym, its row in a review file.
    #[serde(skip)]
    pub(crate) pair: Option<Synonym>,
}

/// A need that has risen or fallen.
#[derive(Clone, Debug, Serialize)]
pub struct Trend {
    /// The spelling that changed most.
    pub query: String,
    /// The others that changed too.
    pub spellings: Vec<String>,
    /// Its searches in the recent days. A person counts once a day.
    pub recent: u64,
    /// The same in the earlier ones.
    pub earlier: u64,
    /// What `recent` would be, had it kept its share or its searches a day, whichever is nearer.
    pub expected: u64,
}

/// The first and last day of the two spans that trends compare.
#[derive(Clone, Debug, Serialize)]
pub struct Windows {
    /// The log's latest days.
    pub recent: [String; 2],
    /// Those before them.
    pub earlier: [String; 2],
}
