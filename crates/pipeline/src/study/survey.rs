//! A description of the whole log, for a report.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use session2vec_data::{Kind, LabelSource, Result};
use session2vec_format::Split;
use session2vec_logs::Counts;

use super::{Choices, Study};

/// What a log is like. All text in it may be shown under `min_users`.
#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    /// The audit's counts.
    pub counts: Counts,
    /// Which part is held out.
    pub split: Split,
    /// How many people typed each query that may be shown.
    pub min_users: u32,
    /// The searches of one word, of two and so on. The last has all longer ones.
    pub query_lengths: [u64; 8],
    /// Each collection with its searches, clicks or labels, largest first.
    #[serde(skip)]
    pub collections: Vec<(String, u64)>,
    /// For each query that may be shown, its main collection or, where there are none, its most clicked document.
    #[serde(skip)]
    pub groups: HashMap<String, String>,
}

impl Study {
    /// Describes the whole log.
    pub fn survey(&self) -> Result<Survey> {
        let corpus = &self.whole;
        let mut query_lengths = [0; 8];
        for (query, searches) in corpus.queries.keys.ids().zip(&corpus.queries.counts) {
            query_lengths[corpus.analyser.words(&corpus.queries.keys[query]).len().clamp(1, 8) - 1] += searches;
        }

        let is_public =
            |text: &str| corpus.queries.keys.find(text).is_some_and(|query| corpus.is_public[query as usize]);
        let source = corpus.label_source();
        let mut votes = source.map(|source| corpus.votes(source)).transpose()?.unwrap_or_default().0;
        let mut sizes = BTreeMap::new();
        let mut groups = HashMap::new();
        // Titles vote too, but they are not what people searched.
        votes.retain(|vote| source != Some(LabelSource::Catalog) || corpus.queries.keys.find(vote.text).is_some());
        votes.sort_unstable_by_key(|vote| (vote.count, vote.collection));
        for vote in votes {
            *sizes.entry(vote.collection.to_string()).or_default() += vote.count;
            groups.extend(is_public(vote.text).then(|| (vote.text.into(), vote.collection.into())));
        }
        let mut collections = Vec::from_iter(sizes);
        collections.sort_by_key(|&(_, size)| std::cmp::Reverse(size));

        if collections.is_empty() {
            let mut clicks = Choices::default();
            corpus.sessions.for_each(|session| clicks.add(Kind::Doc, session))?;
            for (query, (_, counts)) in clicks.0.into_iter().filter(|&(query, _)| corpus.is_public[query as usize]) {
                let doc = counts
                    .into_iter()
                    .filter(|&(doc, _)| corpus.is_held(Kind::Doc, doc))
                    .max_by_key(|&(_, count)| count)
                    .map(|(doc, _)| corpus.title(doc).unwrap_or(&corpus.docs.keys[doc]));
                groups.extend(doc.map(|doc| (corpus.queries.keys[query].into(), doc.into())));
            }
        }
        Ok(Survey {
            counts: self.counts.clone(),
            split: self.split,
            min_users: corpus.min_users,
            query_lengths,
            collections,
            groups,
        })
    }
}
