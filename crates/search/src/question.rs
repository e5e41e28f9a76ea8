//! What a model is asked, and what it answers.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use session2vec_data::{Kind, Variant};
use strum::{Display, VariantArray};

use crate::filter::Filter;

/// What to find for a text.
#[derive(Clone, Debug)]
pub struct Question {
    /// What the text is.
    pub kind: Kind,
    /// What the results are.
    pub to: Kind,
    /// How many results to give at most.
    pub k: usize,
    /// Which vectors of a paper's model to compare.
    pub variant: Option<Variant>,
    /// Whether to rank by the cosine alone, whatever else the model has.
    pub vectors_only: bool,
    /// Whether results carry the parts of their scores.
    pub explain: bool,
    /// What came before.
    pub context: Context,
    /// What documents must be to be results.
    pub filters: Vec<Filter>,
}

impl Question {
    /// The ten best documents for a query.
    pub fn search() -> Self {
        Question::similar(Kind::Query, Kind::Doc)
    }

    /// The ten nearest items of the kind `to`, for a text of the kind `kind`.
    pub fn similar(kind: Kind, to: Kind) -> Self {
        Question {
            kind,
            to,
            k: 10,
            variant: None,
            vectors_only: false,
            explain: false,
            context: Context::default(),
            filters: Vec::new(),
        }
    }
}

/// One result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// The item's text or id.
    pub key: String,
    /// What it is.
    pub kind: Kind,
    /// Higher is better: a cosine, the default model's ranker, or the log of s2v's probability.
    pub score: f32,
    /// A document's title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What the score is made of, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<Parts>,
    /// From the default model's ranker: the chance that this is what the person wants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f32>,
    /// Those of a document's fields that were asked for, and that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<BTreeMap<String, FieldValue>>,
}

impl Hit {
    /// A text to offer as a search.
    pub(crate) fn of_query(key: String, score: f32) -> Self {
        Hit { key, kind: Kind::Query, score, title: None, parts: None, confidence: None, fields: None }
    }
}

/// What a document has in one field.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum FieldValue {
    /// Of a text, date or stored field.
    Text(String),
    /// Of a keyword field.
    Keywords(Vec<String>),
    /// The lowest of its variants'.
    Number(f64),
    /// Whether any of its variants has the flag, or is in stock.
    Flag(bool),
}

impl fmt::Display for FieldValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FieldValue::Text(text) => text.fmt(out),
            FieldValue::Keywords(keywords) => keywords.join("; ").fmt(out),
            FieldValue::Number(number) => number.fmt(out),
            FieldValue::Flag(flag) => flag.fmt(out),
        }
    }
}

/// What came before a query.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    /// Earlier queries of the session, oldest first.
    pub after: Vec<String>,
    /// Documents clicked earlier in it, oldest first.
    pub clicked: Vec<String>,
    /// The user's id, for a model with profiles.
    pub user: Option<String>,
}

/// A document that the caller brings, to be scored.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// Its id, if the caller has it.
    pub id: Option<&'a str>,
    /// Its title or other text, or its id.
    pub text: &'a str,
}

/// A source of a result's score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Part {
    /// Nearness in the vector space, of the whole texts and of their words.
    Vector,
    /// Matching words, give or take their spelling.
    Words,
    /// The words, numbers and stock in the catalogue's other columns.
    Fields,
    /// Where this query led, and which queries led here.
    Clicks,
    /// How often the item is chosen at all.
    Popularity,
    /// What keeps a result of a later page below those of the earlier ones.
    Page,
    /// What came earlier in the session.
    Session,
    /// The user's profile.
    User,
    /// A merchandiser's pin or burial.
    Rule,
}

/// What a score is made of. The parts add up to it.
pub type Parts = BTreeMap<Part, f32>;
