//! Ranks collections (verticals, categories) for a query: section 3.2 of the Query2Vec paper.

use serde::{Deserialize, Serialize};

use crate::space::{remembered, section};
use crate::{Error, Kind, LabelSource, Result, Space, svm};

/// What a model's classifier knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collections {
    /// What it learnt them from.
    pub source: LabelSource,
    /// The collections that it ranks, in alphabetical order.
    pub names: Vec<String>,
    /// How many more the input had: past the limit, searched by too few people, or with no text that has a vector.
    pub left_out: usize,
    /// The pairs of a text and a collection that it learnt from.
    pub examples: usize,
    /// How many more the input had: past the limit, or with no vector.
    pub examples_left_out: usize,
}

/// A collection's place in a ranking.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename = "collection")]
pub struct Collection {
    /// Its name.
    pub key: String,
    /// The SVM's margin. Above 0, the query is more likely in this collection than outside it.
    pub score: f32,
}

impl Space {
    /// What the model's classifier knows, if it has one.
    pub fn collections(&self) -> Result<Option<Collections>> {
        self.file.has(section::COLLECTIONS).then(|| self.file.json(section::COLLECTIONS)).transpose()
    }

    /// The `k` best collections for each of `queries`. A query that the model knows nothing about gets none.
    pub fn classify(&self, queries: &[&str], k: usize) -> Result<Vec<Vec<Collection>>> {
        let names = remembered(&self.memo.collections, || {
            let remedy = "train it with --labels, or with two or more in a collection column of the log or catalogue";
            let names = self.collections()?.map(|known| known.names);
            names.ok_or_else(|| Error::Insufficient(format!("this model knows no collections; {remedy}")))
        })?;
        let planes = self.file.array(section::PLANES)?;
        let rank = |query: &&str| {
            let Some(vector) = self.direction(query, Kind::Query)? else { return Ok(Vec::new()) };
            let mut ranked: Vec<_> = svm::margins(planes, &vector).zip(names).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            Ok(ranked.into_iter().take(k).map(|(score, name)| Collection { key: name.clone(), score }).collect())
        };
        queries.iter().map(rank).collect()
    }
}
