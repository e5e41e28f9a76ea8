//! Picks the queries that may belong in each list.

use rayon::prelude::*;
use session2vec_metrics::{binomial_tail, discovery_threshold};

use crate::Symptom;
use crate::catalog::{Catalog, Offer};
use crate::log::Log;
use crate::tally::{QueryTally, Tallies, Tally};

/// Of each list, so many of the worst queries are looked into.
pub(crate) const MOST_SUSPECTS: usize = 2000;
/// So many of the commonest queries are matched with the catalogue, and with those that fail.
pub(crate) const MOST_MATCHED: usize = 20_000;
const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// A log in which a smaller share of the searches has no click is taken to leave out those that failed.
const LEAST_UNCLICKED: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Suspect {
    pub query: u32,
    /// Its searches with the symptom.
    pub failed: u64,
    /// Those beyond the site's usual share.
    pub lost: f64,
    /// Whether that is more than chance would give, among so many queries.
    pub is_clear: bool,
    /// Whether it would be, were this the only one.
    pub is_likely: bool,
}

impl Symptom {
    /// The searches that have it and those that could have, if a tally tells.
    pub(crate) fn failures(self, tally: &Tally) -> Option<[u64; 2]> {
        match self {
            Symptom::NoResults => Some([tally.no_results, tally.counted]),
            Symptom::NoClicks => Some([tally.no_clicks, tally.searches - tally.no_results]),
            Symptom::Retyped => Some([tally.retyped, tally.searches]),
            Symptom::RankedLow | Symptom::Unmatched => None,
        }
    }

    /// Whether a log with this `total` can fill its list.
    pub(crate) fn is_told(self, total: &Tally, has_catalog: bool) -> bool {
        let has_failures = total.clicked() > 0 && total.failure_rate(total) >= LEAST_UNCLICKED;
        match self {
            Symptom::NoResults => total.counted > 0,
            Symptom::NoClicks => total.tells_no_clicks(),
            Symptom::Retyped => total.retyped > 0,
            Symptom::RankedLow => total.ranked > 0,
            Symptom::Unmatched => has_catalog && total.counted == 0 && !has_failures,
        }
    }
}

/// The worst first.
pub(crate) fn suspects(symptom: Symptom, log: &Log, tallies: &Tallies, catalog: Option<&Catalog>) -> Vec<Suspect> {
    // A query that is a title is public, though one person alone may have typed it.
    let typed = tallies.queries.iter().filter(|own| log.corpus.are_enough(own.people));
    let plain = |own: &QueryTally, failed: u64| Suspect {
        query: own.query,
        failed,
        lost: failed as f64,
        is_clear: true,
        is_likely: true,
    };
    let worst = |mut suspects: Vec<Suspect>, most: usize| {
        suspects.sort_by(|a, b| b.lost.total_cmp(&a.lost).then_with(|| log.text(a.query).cmp(log.text(b.query))));
        suspects.truncate(most);
        suspects
    };
    let found = match (symptom, catalog) {
        (Symptom::RankedLow, _) => {
            let deep = typed.filter(|own| own.tally.on_low > own.tally.on_high);
            deep.map(|own| plain(own, own.tally.on_low)).collect()
        }
        (Symptom::Unmatched, Some(catalog)) => {
            let common = worst(typed.map(|own| plain(own, own.tally.searches)).collect(), MOST_MATCHED);
            common.into_par_iter().filter(|it| catalog.offer(log.text(it.query)) == Offer::Nothing).collect()
        }
        _ => failing(symptom, typed, log, &tallies.total),
    };
    worst(found, MOST_SUSPECTS)
}

/// The queries that have the symptom more often than the whole log does. No search should find nothing.
fn failing<'a>(
    symptom: Symptom,
    typed: impl Iterator<Item = &'a QueryTally>,
    log: &Log,
    total: &Tally,
) -> Vec<Suspect> {
    let usual = match symptom.failures(total) {
        Some([failed, of]) if symptom != Symptom::NoResults => failed as f64 / of.max(1) as f64,
        _ => 0.0,
    };
    let mut tests = 0;
    let tested = typed.filter_map(|own| {
        let [failed, of] = symptom.failures(&own.tally)?;
        let lost = failed as f64 - usual * of as f64;
        tests += 1;
        let is_told = failed >= log.corpus.min_users.into() && log.corpus.are_enough(own.failing);
        let suspect = Suspect { query: own.query, failed, lost, is_clear: false, is_likely: false };
        (is_told && lost >= 0.5).then(|| (binomial_tail(failed, of, usual), suspect))
    });
    let tested: Vec<_> = tested.collect();
    let threshold = discovery_threshold(tested.iter().map(|&(p, _)| p).collect(), tests, FALSE_DISCOVERY_RATE);
    tested
        .into_iter()
        .map(|(p, suspect)| Suspect { is_clear: p <= threshold, is_likely: p <= FALSE_DISCOVERY_RATE, ..suspect })
        .collect()
}
