//! Which days a log spans, whatever a few wrong clocks say.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use session2vec_data::usual_span;

use crate::values::time::SECOND;

/// The days since 1970 of a time in microseconds.
pub(super) fn day_of(time: i64) -> i64 {
    time.div_euclid(86_400 * SECOND)
}

/// How many rows each day has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Days(BTreeMap<i64, u64>);

impl Days {
    pub(super) fn note(&mut self, time: i64) {
        *self.0.entry(day_of(time)).or_default() += 1;
    }

    pub(super) fn absorb(&mut self, other: &Days) {
        other.0.iter().for_each(|(&day, rows)| *self.0.entry(day).or_default() += rows);
    }

    pub(super) fn has(&self, time: i64) -> bool {
        self.0.contains_key(&day_of(time))
    }

    /// The first and the latest day, as [`usual_span`] finds them.
    pub fn span(&self) -> Option<RangeInclusive<i64>> {
        let day_of_row = |row: u64| {
            let mut rows = 0;
            let reaches = |&(_, more): &(&i64, &u64)| {
                rows += more;
                rows > row
            };
            self.0.iter().find(reaches).map_or(0, |(&day, _)| day)
        };
        usual_span(self.0.values().sum(), day_of_row)
    }
}
