//! A query as the retriever takes it.

use session2vec_data::{Kind, Result};

use super::parser::{ParsedQuery, QueryParser, Title};
use crate::spelling::{Corrector, Vocabulary};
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
            id: Query::id_of(space, text)?,
            context: context.clone(),
            also: Vec::new(),
            new_titles: Vec::new(),
        })
    }

    /// As [`Query::new`], with the words that `text` was meant to have. A model of format 1 takes it as it is typed.
    pub(crate) fn corrected(space: &Space, text: &str, context: &ContextVectors) -> Result<Self> {
        let corrector = Vocabulary::is_saved(space).then(|| Corrector::open(space)).transpose()?;
        let Some(meant) = corrector.and_then(|corrector| corrector.correct(text)) else {
            return Query::new(space, text, context);
        };
        let meant = Query::new(space, &meant, context)?;
        Ok(Query { id: Query::id_of(space, text)?.or(meant.id), ..meant })
    }

    fn id_of(space: &Space, text: &str) -> Result<Option<u32>> {
        if space.holds(Kind::Query) { space.find(text, Kind::Query) } else { Ok(None) }
    }

    /// The unit vector of its text.
    pub fn vector(&self) -> Option<Vec<f32>> {
        Some(self.parsed.as_ref()?.vector.clone())
    }
}
