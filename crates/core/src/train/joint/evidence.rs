//! What the sessions say: which items lead to which, and how strongly. Repeated pairs are merged.

use serde::{Deserialize, Serialize};
use session2vec_logs::Action;

use super::earlier::Earlier;
use super::pairs::{PairTally, Pairs};
use crate::corpus::{Click, Corpus, Session};
use crate::rank::Strength;
use crate::{Kind, Result};

/// Recent evidence halves in weight this many times over the span of the log.
const HALVINGS: f32 = 20.0;
/// How many searches on a click still says something about a query.
const REACH: usize = 2;
/// A bucket has the pairs of about this many searches and clicks.
const BUCKET_OCCURRENCES: usize = 1 << 18;

#[derive(Debug)]
pub(crate) struct Evidence {
    /// A query and a document clicked for it.
    pub clicks: Pairs,
    /// A query and a document clicked for a later query of its session.
    pub later_clicks: Pairs,
    /// A query and the next one.
    pub rewrites: Pairs,
    /// A clicked document and the next one of its session.
    pub next_clicks: Pairs,
    /// How often each query was searched, and each document clicked.
    pub queries: Vec<Strength>,
    pub docs: Vec<Strength>,
    pub recency: Option<Recency>,
    /// The searches and clicks behind it.
    pub occurrences: usize,
}

/// How much a click says about what the person wanted. A plain one, or one of which nothing more is known, is 1.
fn click_weight(click: Click, is_last_of_search: bool) -> f32 {
    /// The usual threshold for a satisfied click.
    const SATISFIED_SECONDS: f32 = 30.0;
    let satisfaction = match click.action() {
        Action::Purchase => 4.0,
        Action::Cart => 2.0,
        // Someone who went back to the results had not found it.
        Action::Click => {
            let dwell = click.dwell().map_or(1.0, |seconds| (seconds / SATISFIED_SECONDS).clamp(0.1, 1.0));
            dwell * if is_last_of_search { 1.0 } else { 0.7 }
        }
    };
    // Few people look far down a list, so a click there stands for several.
    let unseen = f32::from(click.rank.max(1)).sqrt().min(3.0);
    click.count as f32 * satisfaction * unseen
}

/// The clicks of one search with their weights.
pub(crate) fn weighted(clicks: &[Click]) -> impl Iterator<Item = (u32, f32)> {
    (1..).zip(clicks).map(|(place, &click)| (click.doc, click_weight(click, place == clicks.len())))
}

impl Evidence {
    pub fn of(corpus: &Corpus, recency: Option<Recency>, earlier: &Earlier) -> Result<Self> {
        let occurrences = corpus.sessions.occurrences() + earlier.clicks.len() + earlier.rewrites.len();
        let pairs = || PairTally::new(occurrences.div_ceil(BUCKET_OCCURRENCES).max(1));
        let mut tally = Tally {
            clicks: pairs()?,
            later_clicks: pairs()?,
            rewrites: pairs()?,
            next_clicks: pairs()?,
            queries: vec![Strength::default(); corpus.queries.len()],
            docs: vec![Strength::default(); corpus.docs.len()],
        };
        earlier.clicks.iter().try_for_each(|&pair| tally.clicks.add_counted(pair))?;
        earlier.rewrites.iter().try_for_each(|&pair| tally.rewrites.add_counted(pair))?;
        tally.queries[..earlier.queries.len()].copy_from_slice(&earlier.queries);
        tally.docs[..earlier.docs.len()].copy_from_slice(&earlier.docs);
        corpus.sessions.try_for_each(|session| tally.add(session, recency))?;
        Ok(Evidence {
            clicks: tally.clicks.finish()?,
            later_clicks: tally.later_clicks.finish()?,
            rewrites: tally.rewrites.finish()?,
            next_clicks: tally.next_clicks.finish()?,
            queries: tally.queries,
            docs: tally.docs,
            recency,
            occurrences,
        })
    }

    /// What a model's index is made of, to be added to another log's.
    pub fn into_earlier(self) -> Result<Earlier> {
        let (clicks, rewrites) = (self.clicks.filter_map(Some)?, self.rewrites.filter_map(Some)?);
        Ok(Earlier { clicks, rewrites, queries: self.queries, docs: self.docs })
    }

    /// The memory that [`Evidence::of`] takes: the strengths, a bucket for each thread, and a block for each bucket.
    pub fn most_bytes(corpus: &Corpus) -> usize {
        let occurrences = corpus.sessions.occurrences();
        let buckets = 64 * BUCKET_OCCURRENCES.min(occurrences) * rayon::current_num_threads() + occurrences / 4;
        size_of::<Strength>() * corpus.element_count() + buckets
    }

    pub fn buckets(&self) -> usize {
        self.clicks.buckets()
    }

    pub fn strengths(&self, kind: Kind) -> Option<&[Strength]> {
        [(Kind::Query, &self.queries), (Kind::Doc, &self.docs)].into_iter().find(|it| it.0 == kind).map(|it| &it.1[..])
    }
}

/// The times of a log's first and latest sessions.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Recency {
    pub first: u32,
    pub latest: u32,
}

impl Recency {
    pub fn of(corpus: &Corpus) -> Result<Option<Self>> {
        let times = corpus.sessions.start_times()?;
        // A few wrong clocks must not stretch the span.
        let stray = times.len() / 200;
        Ok(times.get(stray).zip(times.iter().nth_back(stray)).map(|(&first, &latest)| Recency { first, latest }))
    }

    pub fn joined(self, other: Recency) -> Self {
        Recency { first: self.first.min(other.first), latest: self.latest.max(other.latest) }
    }

    pub fn weight(self, time: u32) -> f32 {
        let half_life = (self.latest - self.first) as f32 / HALVINGS;
        if half_life > 0.0 { (-(self.latest.saturating_sub(time) as f32 / half_life).min(30.0)).exp2() } else { 1.0 }
    }
}

struct Tally {
    clicks: PairTally,
    later_clicks: PairTally,
    rewrites: PairTally,
    next_clicks: PairTally,
    queries: Vec<Strength>,
    docs: Vec<Strength>,
}

impl Tally {
    fn add(&mut self, session: Session<'_>, recency: Option<Recency>) -> Result<()> {
        let mut last_doc = None;
        for (at, (search, clicks)) in session.steps().enumerate() {
            let searcher = session.visit.searcher(search);
            let recent = recency.map_or(1.0, |recency| recency.weight(search.time));
            let strength = |total: f32| Strength { total, recent: total * recent };
            self.queries[search.query as usize] += strength(search.count as f32);
            let earlier =
                session.searches[at.saturating_sub(REACH)..at].iter().filter(|other| other.query != search.query);
            if let Some(previous) = session.searches[..at].last().filter(|previous| previous.query != search.query) {
                self.rewrites.add(previous.query, search.query, strength(1.0), searcher)?;
            }
            for (doc, weight) in weighted(clicks) {
                self.docs[doc as usize] += strength(weight);
                self.clicks.add(search.query, doc, strength(weight), searcher)?;
                // A query that got no click was probably after what the next ones found.
                for failed in earlier.clone().filter(|earlier| earlier.clicks == 0) {
                    self.later_clicks.add(failed.query, doc, strength(weight), searcher)?;
                }
                if let Some((previous, previous_weight)) = last_doc.replace((doc, weight)).filter(|last| last.0 != doc)
                {
                    self.next_clicks.add(previous, doc, strength(weight.min(previous_weight)), searcher)?;
                }
            }
        }
        Ok(())
    }
}
