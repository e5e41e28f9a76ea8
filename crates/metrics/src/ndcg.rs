//! What the default model's trial and every evaluation agree on.

/// The share of a log that is held out.
pub const HELD_SHARE: f64 = 0.2;

/// The discounted cumulative gain of the first `depth` results.
pub fn dcg(gains: impl Iterator<Item = f64>, depth: usize) -> f64 {
    gains.take(depth).zip(2..).fold(0.0, |sum, (gain, place)| sum + gain / f64::from(place).log2())
}
