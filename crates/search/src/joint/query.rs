//! A query as the retriever takes it.

use session2vec_data::{Kind, Result};

use super::parser::{ParsedQuery, QueryParser, Title};
use crate::{ContextVectors, Space};

/// A query, and what is known of the person asking.
#[derive(Clone, Debug)]
pub struct Query {
    /// `None` if the model knows nothing about its text.
    pub(crate) parsed: Option<ParsedQuery>,
    /// Its number, if the model holds this very query.
    pub id: Option<u32>,
    pub(crate) context: ContextVectors,
    /// Items to score whether or not anything suggests them.
    pub(crate) also: Vec<u32>,
    /// Documents to score that the model does not hold.
    pub(crate) new_titles: Vec<Title>,
}

impl Query {
    /// Parses `text` for the default model in `space`.
    pub fn new(space: &Space, text: &str, context: &ContextVectors) -> Result<Self> {
        Ok(Query {
            parsed: QueryParser::open(space)?.parse(text),
            id: if space.holds(Kind::Query) { space.find(text, Kind::Query)? } else { None },
            context: context.clone(),
            also: Vec::new(),
            new_titles: Vec::new(),
        })
    }

    /// The unit vector of its text.
    pub fn vector(&self) -> Option<Vec<f32>> {
        Some(self.parsed.as_ref()?.vector.clone())
    }
}
