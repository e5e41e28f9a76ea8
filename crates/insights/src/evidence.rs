//! What the people who typed a suspect query chose, and what they typed next.

use std::cmp::Reverse;

use hashbrown::HashMap;
use session2vec_corpus::Corpus;
use session2vec_data::{Kind, Result};

use crate::log::{Log, Step, Support};
use crate::tally::LOW_RANK;

/// Less than this is no evidence, whatever `--min-users` is.
const LEAST_TIMES: u64 = 3;

/// The clicks on one document, or the retypings as one query.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choice {
    /// Among the corpus's documents or queries.
    pub item: u32,
    pub support: Support,
    /// The times that it stood low.
    pub low: Support,
    /// The clicks with a rank.
    pub ranked: u64,
    rank_sum: u64,
}

impl Choice {
    /// The mean rank at which it was clicked.
    pub fn rank(&self) -> Option<f64> {
        (self.ranked > 0).then(|| self.rank_sum as f64 / self.ranked as f64)
    }
}

/// Choices of one sort, after one query.
#[derive(Default)]
struct Choices {
    all: Support,
    by_item: HashMap<u32, Choice>,
}

/// The commonest of some choices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Favourite {
    pub choice: Choice,
    /// The times that anything was chosen.
    pub of: u64,
}

impl Favourite {
    pub fn times(&self) -> u64 {
        self.choice.support.times
    }

    pub fn is_majority(&self) -> bool {
        2 * self.times() > self.of
    }
}

impl Choices {
    /// Counts one choice of `item`, which was at `rank` or else 0.
    fn add(&mut self, step: Step<'_>, item: u32, times: u32, rank: u16) {
        let choice = self.by_item.entry(item).or_insert(Choice { item, ..Choice::default() });
        choice.support.add(step, times);
        if rank >= LOW_RANK {
            choice.low.add(step, times);
        }
        choice.ranked += if rank > 0 { times.into() } else { 0 };
        choice.rank_sum = choice.rank_sum.saturating_add(u64::from(times) * u64::from(rank));
    }

    /// `None` unless it may be shown, and enough people made it.
    fn favourite(&self, kind: Kind, corpus: &Corpus) -> Option<Favourite> {
        let choice = *self.by_item.values().max_by_key(|choice| (choice.support.times, Reverse(choice.item)))?;
        let is_gone = kind == Kind::Doc && corpus.catalog_docs > 0 && choice.item >= corpus.catalog_docs;
        let is_supported = choice.support.times >= LEAST_TIMES && corpus.are_enough(choice.support.people);
        (is_supported && !is_gone && corpus.is_held(kind, choice.item))
            .then_some(Favourite { choice, of: self.all.times })
    }
}

#[derive(Default)]
struct Gathered {
    clicked: Choices,
    next_queries: Choices,
    clicked_next: Choices,
}

/// What people did after one query.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    /// The document that they chose most.
    pub clicked: Option<Favourite>,
    /// The query that they retyped it as most.
    pub next_query: Option<Favourite>,
    /// The document that they chose most once they had retyped it.
    pub clicked_next: Option<Favourite>,
}

/// The evidence about each of `queries`.
pub(crate) fn gather(log: &Log, queries: &[u32]) -> Result<HashMap<u32, Evidence>> {
    let mut gathered: HashMap<u32, Gathered> = queries.iter().map(|&query| (query, Gathered::default())).collect();
    log.for_each(|step| {
        let Some(own) = gathered.get_mut(&step.query) else { return };
        if !step.clicks.is_empty() {
            own.clicked.all.add(step, step.count);
        }
        step.clicks.iter().for_each(|click| own.clicked.add(step, click.doc, click.count, click.rank));
        if let Some((next, clicks)) = step.retyped {
            own.next_queries.all.add(step, step.count);
            own.next_queries.add(step, next, step.count, 0);
            own.clicked_next.all = own.next_queries.all;
            clicks.iter().for_each(|click| own.clicked_next.add(step, click.doc, step.count, 0));
        }
    })?;
    let evidence = |own: &Gathered| Evidence {
        clicked: own.clicked.favourite(Kind::Doc, &log.corpus),
        next_query: own.next_queries.favourite(Kind::Query, &log.corpus),
        clicked_next: own.clicked_next.favourite(Kind::Doc, &log.corpus),
    };
    Ok(gathered.iter().map(|(&query, own)| (query, evidence(own))).collect())
}
