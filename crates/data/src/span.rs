//! The times that a log spans, without its strays.

use std::ops::RangeInclusive;

/// The span of `count` times, of which `nth` gives each in order. `None` if there are none.
///
/// A few wrong clocks must not stretch it, so the outer 0.5% are left out at each end. Nor may a little traffic after
/// a long pause: the latest 5% may take three times as long as they would at the rate of the middle 90%.
pub fn usual_span(count: u64, nth: impl Fn(u64) -> i64) -> Option<RangeInclusive<i64>> {
    let last = count.checked_sub(1)?;
    let early = nth(count / 20);
    let late = nth(last - count / 20);
    let latest = nth(last - count / 200).min(late + (3 * (late - early) + 17) / 18);
    Some(nth(count / 200)..=latest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(times: impl Iterator<Item = i64>) -> RangeInclusive<i64> {
        let times: Vec<i64> = times.collect();
        usual_span(times.len() as u64, |at| times[at as usize]).unwrap()
    }

    #[test]
    fn strays_stretch_a_span_little_until_they_are_a_twentieth() {
        assert_eq!(span(0..1000), 5..=994);
        assert_eq!(span((0..1000).chain([1_000_000])), 5..=995);
        assert!(*span((0..1000).chain([1_000_000; 40])).end() < 1200);
        assert_eq!(*span((0..1000).chain([1_000_000; 60])).end(), 1_000_000);
        assert_eq!(usual_span(0, |_| 0), None);
    }
}
