//! Compares an update's new sessions with what the model has seen.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use session2vec_corpus::Corpus;
use session2vec_data::{Kind, Result, excerpt};
use session2vec_format::{Link, section};
use session2vec_logs::{Counts, Reason};
use session2vec_search::Space;

use super::{FEWEST_ITEMS, is_related, refuse_if};

/// With fewer clicks, or fewer searches, a night is too quiet to judge.
const FEWEST_CLICKS: u64 = 50;
const FEWEST_SEARCHES: u64 = 200;
/// A query says what to expect once this many people have clicked for it.
const FEWEST_PEOPLE: u32 = 5;
/// One query counts for at most this many clicks, so that a campaign on it does not speak for the site.
const MOST_CLICKS_A_QUERY: u64 = 20;
/// A document is unusual for a query if it has no more than this share of the query's people.
const UNUSUAL_SHARE: f64 = 0.01;
/// How far the share of stray clicks may exceed the model's own.
const MOST_EXCESS: f64 = 0.4;
/// A rate has collapsed once it is this many times lower than the model's.
const COLLAPSE: f64 = 10.0;
/// A larger update is judged by about this many of its sessions.
const MOST_SESSIONS: u64 = 200_000;
const DAY_SECONDS: u64 = 86_400;

/// `counts` are those of the new rows.
pub(crate) fn check_night(old: &Space, corpus: &Corpus, counts: &Counts) -> Result<()> {
    let night = Night::of(corpus, counts.sessions.div_ceil(MOST_SESSIONS).max(1))?;
    check_dates(&night, counts)?;
    if !old.holds(Kind::Query) || !old.holds(Kind::Doc) {
        return Ok(());
    }
    check_click_rate(old, &night)?;
    let expectations = Expectations { old, corpus };
    expectations.check_documents(&night)?;
    expectations.check_queries(&night)
}

/// The new sessions, counted.
#[derive(Default)]
struct Night {
    /// By query.
    searches: BTreeMap<u32, u64>,
    /// By query, then by document.
    clicks: BTreeMap<u32, BTreeMap<u32, u64>>,
    /// Searches dated over a year after both the clock and most of the history.
    in_future: u64,
}

impl Night {
    /// Of one new session in `step`.
    fn of(corpus: &Corpus, step: u64) -> Result<Self> {
        let mut night = Night::default();
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        let mut earlier = 0;
        let mut sum = 0;
        corpus.sessions.for_each(|session| {
            if session.header.is_earlier != 0 {
                earlier += 1;
                sum += u64::from(session.searches[0].time);
            }
        })?;
        let latest = now.max(sum / earlier.max(1)) + 366 * DAY_SECONDS;
        let mut number = 0;
        corpus.sessions.for_each(|session| {
            let is_new = session.header.is_earlier == 0;
            number += u64::from(is_new);
            for (search, clicks) in session.steps().filter(|_| is_new && number % step == 0) {
                *night.searches.entry(search.query).or_default() += u64::from(search.count);
                night.in_future += u64::from(search.count) * u64::from(u64::from(search.time) > latest);
                for click in clicks {
                    *night.clicks.entry(search.query).or_default().entry(click.doc).or_default() +=
                        u64::from(click.count);
                }
            }
        })?;
        Ok(night)
    }

    fn searches(&self) -> u64 {
        self.searches.values().sum()
    }

    fn clicks(&self) -> u64 {
        self.clicks.values().flat_map(BTreeMap::values).sum()
    }
}

fn check_dates(night: &Night, counts: &Counts) -> Result<()> {
    let searches = night.searches();
    refuse_if(night.in_future >= FEWEST_CLICKS && 5 * night.in_future > searches, || {
        let future = night.in_future;
        format!(
            "{future} of the {searches} new searches are dated over a year from now. Check the clock, and --time-format"
        )
    })?;
    let expired = counts.dropped_for(Reason::Expired);
    let timely = counts.rows_used + counts.dropped_for(Reason::AlreadyRead);
    refuse_if(expired >= FEWEST_CLICKS && timely == 0, || {
        format!("all {expired} rows are older than the retention period. Check the clock, --time-format and --retain")
    })
}

fn check_click_rate(old: &Space, night: &Night) -> Result<()> {
    let usual = old.info().clicks as f64 / old.info().searches.max(1) as f64;
    let searches = night.searches();
    let expected = usual * searches as f64;
    let clicks = night.clicks();
    refuse_if(
        searches >= FEWEST_SEARCHES && expected >= FEWEST_CLICKS as f64 && clicks as f64 * COLLAPSE < expected,
        || {
            format!(
                "{searches} new searches have {clicks} clicks, where about {expected:.0} are usual, so click tracking seems to be down"
            )
        },
    )
}

/// What the model would expect people to click.
struct Expectations<'a> {
    old: &'a Space,
    corpus: &'a Corpus,
}

impl Expectations<'_> {
    /// Known queries must not lead to documents that have nothing to do with them.
    fn check_documents(&self, night: &Night) -> Result<()> {
        let links = self.old.file().lists::<Link>(&section::links(Kind::Doc))?;
        let docs = self.old.items(Kind::Doc)?.keys;
        let launched = self.launched(night)?;
        let mut strays = BTreeMap::<u32, u64>::new();
        let mut queries = 0;
        let mut judged = 0;
        let mut weights = 0.0;
        let mut found = 0.0;
        let mut expected = 0.0;
        for (&query, clicked) in &night.clicks {
            let Some(links) = self.known(query)?.map(|query| links.get(query)) else { continue };
            let people: u32 = links.iter().map(|link| link.people).fold(0, u32::saturating_add);
            if people < FEWEST_PEOPLE {
                continue;
            }
            let is_unusual = |own: u32| f64::from(own) <= UNUSUAL_SHARE * f64::from(people);
            let mut stray = 0;
            for (&doc, &clicks) in clicked {
                let known = docs.find(&self.corpus.docs.keys[doc]);
                let own = links.iter().find(|link| Some(link.item) == known).map_or(0, |link| link.people);
                if is_unusual(own) && !launched.contains(&doc) && !self.is_related(query, doc)? {
                    stray += clicks;
                    *strays.entry(doc).or_default() += clicks;
                }
            }
            let clicks: u64 = clicked.values().sum();
            let weight = clicks.min(MOST_CLICKS_A_QUERY) as f64;
            // The share of the model's own people who would have been unusual without themselves (Good and Turing).
            let unusual = links.iter().filter(|link| is_unusual(link.people.saturating_sub(1)));
            queries += usize::from(stray > 0);
            judged += clicks;
            weights += weight;
            found += weight * stray as f64 / clicks as f64;
            expected += weight * unusual.map(|link| f64::from(link.people)).sum::<f64>() / f64::from(people);
        }
        refuse_if(
            judged >= FEWEST_CLICKS && queries >= FEWEST_ITEMS && found - expected > MOST_EXCESS * weights,
            || {
                let total: u64 = strays.values().sum();
                let (&doc, &most) = strays.iter().max_by_key(|&(_, clicks)| clicks).expect("some clicks are strays");
                // A document that one person opened is not named.
                let example = match self.corpus.is_held(Kind::Doc, doc) {
                    true => format!(", {most} of them to \"{}\"", excerpt(&self.corpus.docs.keys[doc])),
                    false => String::new(),
                };
                format!(
                    "{total} of {judged} new clicks for known queries go to documents that have nothing to do with \
                 them{example}. Clicks seem to be logged against the wrong document, or under other ids"
                )
            },
        )
    }

    /// The new documents that look like new products, though they may have no title. Each is clicked for a small part
    /// of the queries, and known documents are still clicked too, as they would not be if ids had changed their form.
    fn launched(&self, night: &Night) -> Result<BTreeSet<u32>> {
        let docs = self.old.items(Kind::Doc)?.keys;
        let mut queries_of = BTreeMap::<u32, usize>::new();
        let mut on_known = 0;
        for (&doc, &clicks) in night.clicks.values().flatten() {
            match docs.find(&self.corpus.docs.keys[doc]) {
                Some(_) => on_known += clicks,
                None => *queries_of.entry(doc).or_default() += 1,
            }
        }
        let are_known_clicked = on_known as f64 * COLLAPSE >= night.clicks() as f64;
        queries_of.retain(|_, queries| are_known_clicked && 4 * *queries <= night.clicks.len());
        Ok(queries_of.into_keys().collect())
    }

    /// Known documents must not be reached only by unknown queries that have nothing to do with them.
    fn check_queries(&self, night: &Night) -> Result<()> {
        let held: u64 = self.old.items(Kind::Query)?.counts.iter().copied().map(u64::from).sum();
        let searches = night.searches();
        let expected = searches as f64 * held as f64 / self.old.info().searches.max(1) as f64;
        let mut known = 0;
        for (&query, &count) in &night.searches {
            known += self.known(query)?.map_or(0, |_| count);
        }
        if expected < FEWEST_CLICKS as f64 || known as f64 * COLLAPSE >= expected {
            return Ok(());
        }
        let docs = self.old.items(Kind::Doc)?.keys;
        let mut strays = 0;
        let mut reached = BTreeSet::new();
        for (&query, clicked) in &night.clicks {
            for (&doc, &clicks) in clicked {
                // A new document may be a launch, unless the catalogue would have had it.
                let may_be_new = doc < self.corpus.catalog_docs || !self.old.info().whole_catalog;
                if (docs.find(&self.corpus.docs.keys[doc]).is_some() || !may_be_new) && !self.is_related(query, doc)? {
                    strays += clicks;
                    reached.insert(doc);
                }
            }
        }
        refuse_if(reached.len() >= FEWEST_ITEMS && 2 * strays > night.clicks(), || {
            format!(
                "{known} of {searches} new searches have a known query, where about {expected:.0} are usual, and the \
                 others have nothing to do with what was clicked. The query seems to be logged wrongly"
            )
        })
    }

    fn known(&self, query: u32) -> Result<Option<u32>> {
        Ok(self.old.items(Kind::Query)?.keys.find(&self.corpus.queries.keys[query]))
    }

    fn is_related(&self, query: u32, doc: u32) -> Result<bool> {
        let corpus = self.corpus;
        is_related(self.old, &corpus.queries.keys[query], &corpus.docs.keys[doc], &corpus.doc_text(doc))
    }
}
