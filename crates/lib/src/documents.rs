//! Documents by their ids, as the catalogue describes them.

use std::collections::BTreeMap;

use serde::Serialize;
use session2vec_search::Item;

use crate::{FieldValue, Hit, Kind, Model, Result, RuleAction, check_text};

/// A document that a model holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Document {
    /// Its id.
    pub key: String,
    /// Its title, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Those of its fields that were asked for, and that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<BTreeMap<String, FieldValue>>,
}

impl Model {
    /// The document of each id, with the fields that `show` names, as in [`Search`](crate::Search).
    /// One that the model lacks, or that a rule hides from every query, is `None`.
    pub fn documents(&self, ids: &[String], show: &[String]) -> Result<Vec<Option<Document>>> {
        let ruled = self.ruled()?;
        let placements = ruled.placements(None)?;
        let is_visible = |item: &Item| placements.action(&item.key) != Some(RuleAction::Hide);
        let hit = |Item { key, title, .. }| Hit {
            key,
            kind: Kind::Doc,
            score: 0.0,
            title,
            parts: None,
            confidence: None,
            fields: None,
        };
        let find = |id: &String| Ok(self.space.item(check_text(id)?, Kind::Doc)?.filter(is_visible).map(hit));
        let mut hits = ids.iter().map(find).collect::<Result<Vec<_>>>()?;
        self.space.show_fields(show, hits.iter_mut().flatten())?;
        Ok(hits
            .into_iter()
            .map(|hit| hit.map(|Hit { key, title, fields, .. }| Document { key, title, fields }))
            .collect())
    }
}
