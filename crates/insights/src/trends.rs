//! The queries that have risen or fallen by more than chance would give.
//!
//! Given all of a steady query's searches, its recent ones are binomial. Steady may mean the same share of the searches
//! or the same number a day, and the nearer is taken: else one query's boom would make all the others fall.

use session2vec_data::Result;
use session2vec_metrics::{binomial_tail, discovery_threshold};

use crate::log::{Log, Support};
use crate::periods::date;
use crate::problems::{LISTED, Needs, grouped_by_need};
use crate::suspects::MOST_SUSPECTS;
use crate::tally::Tallies;
use crate::{Trend, Windows};

/// Whole weeks, so that weekends weigh the same on both sides.
const RECENT_DAYS: usize = 7;
const EARLIER_DAYS: usize = 28;
const FALSE_DISCOVERY_RATE: f64 = 0.01;
/// Real traffic is burstier than the test assumes, so a query must also change by this factor.
const LEAST_FACTOR: f64 = 1.5;

/// One query's searches on both sides.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub query: u32,
    recent: u64,
    earlier: u64,
    expected: f64,
}

impl Change {
    fn size(&self) -> f64 {
        (self.recent as f64 - self.expected).abs()
    }
}

#[derive(Default)]
pub(crate) struct Changes {
    pub windows: Option<Windows>,
    /// The greatest first.
    pub rising: Vec<Change>,
    pub falling: Vec<Change>,
}

impl Changes {
    /// Compares the last of `days` with those before.
    pub fn of(log: &Log, tallies: &Tallies, days: &[u32]) -> Result<Self> {
        if days.len() < 2 {
            return Ok(Changes::default());
        }
        let recent_days = if days.len() >= 2 * RECENT_DAYS { RECENT_DAYS } else { days.len().div_ceil(4) };
        let (before, recent) = days.split_at(days.len() - recent_days);
        let sides = [&before[before.len().saturating_sub(EARLIER_DAYS)..], recent];
        let spans = sides.map(|days| days[0]..=days[days.len() - 1]);
        let mut supports = vec![[Support::default(); 2]; tallies.queries.len()];
        log.for_each(|step| {
            let side = step.day.and_then(|day| spans.iter().position(|span| span.contains(&day)));
            if let Some((side, place)) = side.zip(tallies.place(step.query)) {
                supports[place][side].add(step, step.count);
            }
        })?;

        let totals = [0, 1].map(|side| supports.iter().map(|own| own[side].times).sum::<u64>() as f64);
        let lengths = sides.map(|days| days.len() as f64);
        let mut tested = Vec::new();
        for (own, support) in tallies.queries.iter().zip(&supports).filter(|_| !totals.contains(&0.0)) {
            let times = support.map(|support| support.times);
            for (more, fewer) in [(1, 0), (0, 1)] {
                let odds = f64::max(totals[more] / totals[fewer], lengths[more] / lengths[fewer]);
                let is_large = times[more] as f64 > LEAST_FACTOR * odds * times[fewer] as f64;
                if is_large && log.corpus.are_enough(support[more].people) {
                    let p = binomial_tail(times[more], times[0] + times[1], odds / (1.0 + odds));
                    let expected = times[0] as f64 * if more == 1 { odds } else { odds.recip() };
                    tested.push((p, Change { query: own.query, recent: times[1], earlier: times[0], expected }));
                }
            }
        }
        let tests = 2 * supports.iter().filter(|own| own[0].times + own[1].times > 0).count();
        let threshold = discovery_threshold(tested.iter().map(|&(p, _)| p).collect(), tests, FALSE_DISCOVERY_RATE);
        let mut found: Vec<Change> = tested.into_iter().filter(|&(p, _)| p <= threshold).map(|(_, it)| it).collect();
        found.sort_by(|a, b| b.size().total_cmp(&a.size()).then_with(|| log.text(a.query).cmp(log.text(b.query))));
        let (mut rising, mut falling): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|it| it.recent as f64 > it.expected);
        rising.truncate(MOST_SUSPECTS);
        falling.truncate(MOST_SUSPECTS);
        let [earlier, recent] = spans.map(|span| [*span.start(), *span.end()].map(date));
        Ok(Changes { windows: Some(Windows { recent, earlier }), rising, falling })
    }
}

/// `changes`, with the spellings of one need together.
pub(crate) fn trends(changes: &[Change], log: &Log, needs: &Needs) -> Vec<Trend> {
    let trend = |group: Vec<&Change>| Trend {
        query: log.text(group[0].query).into(),
        spellings: group[1..].iter().map(|change| log.text(change.query).into()).collect(),
        recent: group.iter().map(|change| change.recent).sum(),
        earlier: group.iter().map(|change| change.earlier).sum(),
        expected: group.iter().map(|change| change.expected).sum::<f64>().round() as u64,
    };
    let mut trends: Vec<Trend> =
        grouped_by_need(changes, |change| &needs[&change.query]).into_iter().map(trend).collect();
    trends.sort_by_key(|trend| std::cmp::Reverse(trend.recent.abs_diff(trend.expected)));
    trends.truncate(LISTED);
    trends
}
