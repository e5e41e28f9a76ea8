//! What the sessions say: which items lead to which, and how strongly. Repeated pairs are merged.

use hashbrown::HashMap;
use rayon::prelude::*;
use session2vec_logs::Action;

use crate::Result;
use crate::corpus::{Click, Corpus, Session};
use crate::rank::Strength;

/// Recent evidence halves in weight this many times over the span of the log.
const HALVINGS: f32 = 20.0;
/// How many searches on a click still says something about a query.
const REACH: usize = 2;

/// One item leading to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub from: u32,
    pub to: u32,
    pub people: u32,
    pub strength: Strength,
}

/// Each list is sorted by `from`, then `to`.
#[derive(Debug)]
pub(crate) struct Evidence {
    /// A query and a document clicked for it.
    pub clicks: Vec<Pair>,
    /// A query and a document clicked for a later query of its session.
    pub later_clicks: Vec<Pair>,
    /// A query and the next one.
    pub rewrites: Vec<Pair>,
    /// A clicked document and the next one of its session.
    pub next_clicks: Vec<Pair>,
    /// How often each query was searched.
    pub searches: Vec<Strength>,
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
    pub fn of(corpus: &Corpus) -> Result<Self> {
        let recency = Recency::of(corpus)?;
        let mut tally = Tally { searches: vec![Strength::default(); corpus.queries.len()], ..Tally::default() };
        corpus.sessions.for_each(|session| tally.add(session, recency))?;
        let [clicks, later_clicks, rewrites, next_clicks] =
            [tally.clicks, tally.later_clicks, tally.rewrites, tally.next_clicks].map(|pairs| {
                let mut pairs: Vec<Pair> = pairs
                    .into_iter()
                    .map(|((from, to), (strength, _, people))| Pair { from, to, people, strength })
                    .collect();
                pairs.par_sort_unstable_by_key(|pair| (pair.from, pair.to));
                pairs
            });
        Ok(Evidence { clicks, later_clicks, rewrites, next_clicks, searches: tally.searches })
    }
}

#[derive(Clone, Copy, Debug)]
struct Recency {
    latest: u32,
    half_life: f32,
}

impl Recency {
    fn of(corpus: &Corpus) -> Result<Option<Self>> {
        let times = corpus.sessions.start_times()?;
        // A few wrong clocks must not stretch the span.
        let stray = times.len() / 200;
        let ends = times.get(stray).zip(times.iter().nth_back(stray)).filter(|(first, last)| first < last);
        Ok(ends.map(|(first, &latest)| Recency { latest, half_life: (latest - first) as f32 / HALVINGS }))
    }

    fn weight(self, time: u32) -> f32 {
        (-(self.latest.saturating_sub(time) as f32 / self.half_life).min(30.0)).exp2()
    }
}

#[derive(Default)]
struct Tally {
    clicks: HashMap<(u32, u32), (Strength, u32, u32)>,
    later_clicks: HashMap<(u32, u32), (Strength, u32, u32)>,
    rewrites: HashMap<(u32, u32), (Strength, u32, u32)>,
    next_clicks: HashMap<(u32, u32), (Strength, u32, u32)>,
    searches: Vec<Strength>,
}

impl Tally {
    fn add(&mut self, session: Session<'_>, recency: Option<Recency>) {
        let mut last_doc = None;
        let add = |(sum, last_person, people): &mut (Strength, u32, u32), strength| {
            *sum += strength;
            if std::mem::replace(last_person, session.visit.person) != session.visit.person {
                *people = people.saturating_add(session.visit.people);
            }
        };
        for (at, (search, clicks)) in session.steps().enumerate() {
            let recent = recency.map_or(1.0, |recency| recency.weight(search.time));
            let strength = |total: f32| Strength { total, recent: total * recent };
            self.searches[search.query as usize] += strength(search.count as f32);
            let earlier =
                session.searches[at.saturating_sub(REACH)..at].iter().filter(|other| other.query != search.query);
            if let Some(previous) = session.searches[..at].last().filter(|previous| previous.query != search.query) {
                add(self.rewrites.entry((previous.query, search.query)).or_default(), strength(1.0));
            }
            for (doc, weight) in weighted(clicks) {
                add(self.clicks.entry((search.query, doc)).or_default(), strength(weight));
                // A query that got no click was probably after what the next ones found.
                for failed in earlier.clone().filter(|earlier| earlier.clicks == 0) {
                    add(self.later_clicks.entry((failed.query, doc)).or_default(), strength(weight));
                }
                if let Some((previous, previous_weight)) = last_doc.replace((doc, weight)).filter(|last| last.0 != doc)
                {
                    add(self.next_clicks.entry((previous, doc)).or_default(), strength(weight.min(previous_weight)));
                }
            }
        }
    }
}
