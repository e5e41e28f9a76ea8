//! The figures over time.

use jiff::Timestamp;
use session2vec_data::usual_span;

use crate::Period;
use crate::tally::{Tallies, Tally};

/// Periods are days, or else whole weeks, so that there are no more than this.
const MOST_PERIODS: u32 = 120;
/// At either end of a log, days beyond a longer pause are taken for wrong clocks.
const LONGEST_PAUSE: u32 = 31;

/// The days that have searches, in order, without the strays. Empty if most searches have no time.
pub(crate) fn usual_days(tallies: &Tallies) -> Vec<u32> {
    let days: Vec<u32> = tallies.days.keys().copied().collect();
    let running = tallies.days.values().scan(0, |sum, tally| {
        *sum += tally.searches;
        Some(*sum)
    });
    let running: Vec<u64> = running.collect();
    let timed = running.last().copied().filter(|&timed| 2 * timed > tallies.total.searches).unwrap_or(0);
    let nth = |search: u64| i64::from(days[running.partition_point(|&sum| sum <= search)]);
    let Some(span) = usual_span(timed, nth) else { return Vec::new() };
    let runs = days.chunk_by(|earlier, later| later - earlier <= LONGEST_PAUSE);
    runs.filter(|run| run.iter().any(|&day| span.contains(&day.into()))).flatten().copied().collect()
}

/// The periods that have any of `days`. They are counted back from the last, so only the first may be short.
pub(crate) fn periods(tallies: &Tallies, days: &[u32]) -> Vec<Period> {
    let Some((&first, &last)) = days.first().zip(days.last()) else { return Vec::new() };
    let span = last - first + 1;
    let length = if span <= MOST_PERIODS { 1 } else { 7 * span.div_ceil(7 * MOST_PERIODS) };
    let period = |days: &[u32]| {
        let end = last - (last - days[0]) / length * length;
        let day = (end + 1).saturating_sub(length).max(first);
        let mut tally = Tally::default();
        days.iter().for_each(|day| tally += tallies.days[day]);
        Period { start: date(day), days: end + 1 - day, figures: tally.figures(&tallies.total), day }
    };
    days.chunk_by(|earlier, later| (last - earlier) / length == (last - later) / length).map(period).collect()
}

/// `day` days since 1970, as `2026-03-04`.
pub(crate) fn date(day: u32) -> String {
    let midnight = Timestamp::from_second(i64::from(day) * 86_400).unwrap_or_default();
    midnight.strftime("%F").to_string()
}
