//! Counts the pairs and items of a corpus.

use session2vec_corpus::{Click, Corpus, Session};
use session2vec_data::{Action, Kind, Result};
use session2vec_format::Strength;

use super::pair_counts::PairCounts;
use super::pairs::{PairCounter, Pairs};
use crate::Recency;

/// How many searches on a click still says something about a query.
const REACH: usize = 2;
/// A bucket has the pairs of about this many searches and clicks.
pub(crate) const BUCKET_OCCURRENCES: usize = 1 << 18;

#[derive(Debug)]
pub(crate) struct LogStats {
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

/// count × satisfaction × inverse propensity, where the propensity of a rank is taken to be 1 / √rank, and at least a
/// third. A plain click, or one of which nothing more is known, is 1.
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
    let inverse_propensity = f32::from(click.rank.max(1)).sqrt().min(3.0);
    click.count as f32 * satisfaction * inverse_propensity
}

/// The clicks of one search with their weights.
pub(crate) fn weighted(clicks: &[Click]) -> impl Iterator<Item = (u32, f32)> {
    (1..).zip(clicks).map(|(place, &click)| (click.doc, click_weight(click, place == clicks.len())))
}

impl LogStats {
    pub fn of(corpus: &Corpus, recency: Option<Recency>, earlier: &PairCounts) -> Result<Self> {
        LogStats::of_some(corpus, recency, earlier, |_| true)
    }

    /// The counts of the sessions that `is_counted` picks.
    pub fn of_some(
        corpus: &Corpus,
        recency: Option<Recency>,
        earlier: &PairCounts,
        is_counted: impl Fn(Session<'_>) -> bool,
    ) -> Result<Self> {
        let occurrences = corpus.sessions.occurrences() + earlier.clicks.len() + earlier.rewrites.len();
        let pairs = || PairCounter::new(occurrences.div_ceil(BUCKET_OCCURRENCES).max(1));
        let mut counter = StatsCounter {
            clicks: pairs()?,
            later_clicks: pairs()?,
            rewrites: pairs()?,
            next_clicks: pairs()?,
            queries: vec![Strength::default(); corpus.queries.len()],
            docs: vec![Strength::default(); corpus.docs.len()],
        };
        earlier.clicks.iter().try_for_each(|&pair| counter.clicks.add_counted(pair))?;
        earlier.rewrites.iter().try_for_each(|&pair| counter.rewrites.add_counted(pair))?;
        counter.queries[..earlier.queries.len()].copy_from_slice(&earlier.queries);
        counter.docs[..earlier.docs.len()].copy_from_slice(&earlier.docs);
        corpus
            .sessions
            .try_for_each(|session| if is_counted(session) { counter.add(session, recency) } else { Ok(()) })?;
        Ok(LogStats {
            clicks: counter.clicks.finish()?,
            later_clicks: counter.later_clicks.finish()?,
            rewrites: counter.rewrites.finish()?,
            next_clicks: counter.next_clicks.finish()?,
            queries: counter.queries,
            docs: counter.docs,
            recency,
            occurrences,
        })
    }

    /// What a model's index is made of, to be added to another log's.
    pub fn into_pair_counts(self) -> Result<PairCounts> {
        let clicks = self.clicks.filter_map(Some)?;
        let rewrites = self.rewrites.filter_map(Some)?;
        Ok(PairCounts { clicks, rewrites, queries: self.queries, docs: self.docs })
    }

    pub fn buckets(&self) -> usize {
        self.clicks.buckets()
    }

    pub fn strengths(&self, kind: Kind) -> Option<&[Strength]> {
        [(Kind::Query, &self.queries), (Kind::Doc, &self.docs)].into_iter().find(|it| it.0 == kind).map(|it| &it.1[..])
    }
}

struct StatsCounter {
    clicks: PairCounter,
    later_clicks: PairCounter,
    rewrites: PairCounter,
    next_clicks: PairCounter,
    queries: Vec<Strength>,
    docs: Vec<Strength>,
}

impl StatsCounter {
    fn add(&mut self, session: Session<'_>, recency: Option<Recency>) -> Result<()> {
        let mut last_doc = None;
        for (at, (search, clicks)) in session.steps().enumerate() {
            let searcher = session.header.searcher(search);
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
