//! What each query led to.

use std::collections::BTreeMap;

use session2vec_corpus::Session;
use session2vec_data::Kind;

/// For each query, its searches that led to anything, and how often it led to each item.
#[derive(Debug, Default)]
pub(super) struct Choices(pub BTreeMap<u32, (u64, BTreeMap<u32, u32>)>);

impl Choices {
    /// Notes a session's clicks, or its next queries.
    pub fn add(&mut self, kind: Kind, session: Session<'_>) {
        for (at, (search, clicks)) in session.steps().enumerate() {
            let chosen: Vec<(u32, u32)> = match kind {
                Kind::Doc => clicks.iter().map(|click| (click.doc, click.count)).collect(),
                _ => session.rewrite_of(at).map(|next| (next, 1)).into_iter().collect(),
            };
            if !chosen.is_empty() {
                let (searches, counts) = self.0.entry(search.query).or_default();
                *searches += u64::from(search.count);
                for (item, count) in chosen {
                    counts.entry(item).and_modify(|total| *total = total.saturating_add(count)).or_insert(count);
                }
            }
        }
    }
}
