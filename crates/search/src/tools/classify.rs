//! Ranks collections (verticals, categories) for a query: section 3.2 of the Query2Vec paper.

use serde::Serialize;
use session2vec_data::{Error, Kind, Result};
use session2vec_format::{Collections, section};
use session2vec_kernels::dot;

use crate::Space;
use crate::space::cached;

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
        let names = cached(&self.cache.collections, || {
            let remedy = "train it with --labels, or with two or more in a collection column of the log or catalogue";
            let names = self.collections()?.map(|known| known.names);
            names.ok_or_else(|| Error::Insufficient(format!("this model knows no collections; {remedy}")))
        })?;
        let planes = self.file.array(section::PLANES)?;
        let rank = |query: &&str| {
            let Some(vector) = self.direction(query, Kind::Query)? else { return Ok(Vec::new()) };
            let mut ranked: Vec<_> = margins(planes, &vector).zip(names).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            Ok(ranked.into_iter().take(k).map(|(score, name)| Collection { key: name.clone(), score }).collect())
        };
        queries.iter().map(rank).collect()
    }
}

/// How far `vector` is on each class's side of a linear SVM's planes, each `dim` weights and a bias.
pub fn margins(planes: &[f32], vector: &[f32]) -> impl Iterator<Item = f32> {
    planes.chunks_exact(vector.len() + 1).map(|plane| dot(&plane[..vector.len()], vector) + plane[vector.len()])
}
