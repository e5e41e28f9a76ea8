//! Counts what came of the searches: in all, by day and by query.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use hashbrown::HashMap;
use session2vec_corpus::{Job, People};
use session2vec_data::{Action, Result};
use session2vec_logs::limits::CLICKS_A_PAIR;
use session2vec_store::{NONE, some};

use crate::Figures;
use crate::log::{Log, Step};

/// From this rank on, a result stands low.
pub(crate) const LOW_RANK: u16 = 3;

/// Numbers of searches, and then of clicks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub searches: u64,
    /// Those with a count of results.
    pub counted: u64,
    pub no_results: u64,
    /// Those that got no click, less those that found nothing.
    pub no_clicks: u64,
    pub retyped: u64,
    pub carts: u64,
    pub purchases: u64,
    /// Clicks with a rank.
    pub ranked: u64,
    pub rank_sum: u64,
    pub on_high: u64,
    pub on_low: u64,
}

impl Tally {
    /// Of `step`, as if it stood for no more than `most` searches.
    fn of(step: Step<'_>, most: u32) -> Self {
        let searches = u64::from(step.count.min(most));
        let when = |holds: bool| if holds { searches } else { 0 };
        let mut tally = Tally {
            searches,
            counted: when(step.has_results.is_some()),
            no_results: when(step.has_results == Some(false)),
            no_clicks: when(step.has_results != Some(false) && step.clicks.is_empty()),
            retyped: when(step.retyped.is_some()),
            ..Tally::default()
        };
        for click in step.clicks {
            let clicks = u64::from(click.count).min(searches);
            let when = |holds: bool| if holds { clicks } else { 0 };
            tally.carts = tally.carts.max(when(click.action() >= Action::Cart));
            tally.purchases = tally.purchases.max(when(click.action() == Action::Purchase));
            tally.ranked += when(click.rank > 0);
            tally.rank_sum += clicks * u64::from(click.rank);
            tally.on_high += when((1..LOW_RANK).contains(&click.rank));
            tally.on_low += when(click.rank >= LOW_RANK);
        }
        tally
    }

    pub fn clicked(&self) -> u64 {
        self.searches - self.no_results - self.no_clicks
    }

    pub fn is_seldom_clicked(&self) -> bool {
        2 * self.clicked() < self.searches
    }

    /// Whether most of its searches are known to have found nothing.
    pub fn finds_nothing(&self) -> bool {
        2 * self.no_results > self.counted
    }

    /// For the tally of a whole log: whether it has searches both with a click and without.
    pub fn tells_no_clicks(&self) -> bool {
        self.clicked() > 0 && self.no_clicks > 0
    }

    /// The share that failed, by the best sign that the log of this `total` has.
    pub fn failure_rate(&self, total: &Tally) -> f64 {
        let failed = match total.clicked() {
            0 => self.no_results.max(self.retyped),
            _ => self.no_results + self.no_clicks,
        };
        failed as f64 / self.searches.max(1) as f64
    }

    /// Those of its figures that the log of this `total` can tell.
    pub fn figures(&self, total: &Tally) -> Figures {
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let share = |part: u64, is_told: bool| ratio(part, self.searches).filter(|_| is_told);
        Figures {
            searches: self.searches,
            no_results_share: ratio(self.no_results, self.counted),
            no_clicks_share: share(self.no_clicks, total.tells_no_clicks()),
            retyped_share: share(self.retyped, total.retyped > 0),
            click_position: ratio(self.rank_sum, self.ranked),
            cart_share: share(self.carts, total.carts > 0),
            purchase_share: share(self.purchases, total.purchases > 0),
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.searches += other.searches;
        self.counted += other.counted;
        self.no_results += other.no_results;
        self.no_clicks += other.no_clicks;
        self.retyped += other.retyped;
        self.carts += other.carts;
        self.purchases += other.purchases;
        self.ranked += other.ranked;
        self.rank_sum = self.rank_sum.saturating_add(other.rank_sum);
        self.on_high += other.on_high;
        self.on_low += other.on_low;
    }
}

/// What came of one public query.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct QueryTally {
    /// Among the corpus's queries.
    pub query: u32,
    /// One person adds as many searches as the readers let them add clicks. Their further searches would look unclicked.
    pub tally: Tally,
    pub people: People,
    /// Those who clicked nothing.
    pub failing: People,
    last_person: u32,
    their_searches: u32,
}

impl QueryTally {
    fn add(&mut self, step: Step<'_>) {
        self.people.add(step.searcher);
        if step.clicks.is_empty() {
            self.failing.add(step.searcher);
        }
        let Some(person) = step.person else { return self.tally += Tally::of(step, u32::MAX) };
        if std::mem::replace(&mut self.last_person, person) != person {
            self.their_searches = 0;
        }
        let room = step.count.min(CLICKS_A_PAIR - self.their_searches);
        self.their_searches += room;
        self.tally += Tally::of(step, room);
    }
}

pub(crate) struct Tallies {
    pub total: Tally,
    /// Of the queries that are not public.
    pub withheld: Tally,
    /// By days since 1970.
    pub days: BTreeMap<u32, Tally>,
    /// Of the public queries.
    pub queries: Vec<QueryTally>,
    /// For each of the corpus's queries, its place in `queries`.
    places: Vec<u32>,
}

impl Tallies {
    pub fn of(log: &Log, job: Job<'_>) -> Result<Self> {
        let is_public = &log.corpus.is_public;
        let public = || (0..).zip(is_public).filter(|(_, is_public)| **is_public).map(|(query, _)| query);
        job.reserve(Tallies::bytes_for(is_public.len(), public().count()))?;
        let mut queries: Vec<_> = public().map(|query| QueryTally { query, ..QueryTally::default() }).collect();
        let mut places = vec![NONE; is_public.len()];
        public().zip(0..).for_each(|(query, place)| places[query as usize] = place);

        let mut days = HashMap::<Option<u32>, Tally>::new();
        let mut withheld = Tally::default();
        log.for_each(|step| {
            let tally = Tally::of(step, u32::MAX);
            *days.entry(step.day).or_default() += tally;
            match some(places[step.query as usize]) {
                Some(place) => queries[place as usize].add(step),
                None => withheld += tally,
            }
        })?;
        let mut total = Tally::default();
        days.values().for_each(|&tally| total += tally);
        let days = days.into_iter().filter_map(|(day, tally)| Some((day?, tally))).collect();
        Ok(Tallies { total, withheld, days, queries, places })
    }

    /// The memory that they hold, and as much again for the trends.
    fn bytes_for(queries: usize, public: usize) -> usize {
        queries * size_of::<u32>() + 2 * public * size_of::<QueryTally>()
    }

    pub fn bytes(&self) -> usize {
        Tallies::bytes_for(self.places.len(), self.queries.len())
    }

    /// The place of a public query in [`Tallies::queries`].
    pub fn place(&self, query: u32) -> Option<usize> {
        some(self.places[query as usize]).map(|place| place as usize)
    }

    /// It is empty for a query that is not public.
    pub fn of_query(&self, query: u32) -> Tally {
        self.place(query).map(|place| self.queries[place].tally).unwrap_or_default()
    }
}
