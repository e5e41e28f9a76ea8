//! The best few of many scores.

/// The `k` highest scores offered. Among equal scores the lowest ids win, and NaN never does.
#[derive(Clone, Debug)]
pub struct TopK {
    k: usize,
    floor: f32,
    /// Each as a [`key`], since integers sort several times as fast as pairs.
    kept: Vec<u64>,
}

impl TopK {
    /// Room for the `k` best.
    pub fn new(k: usize) -> Self {
        const USUAL_MOST: usize = 1024;
        TopK { k, floor: f32::MIN, kept: Vec::with_capacity(2 * k.min(USUAL_MOST) + 2) }
    }

    /// The `k` best of `(score, id)`, best first.
    pub fn of(k: usize, scored: impl Iterator<Item = (f32, u32)>) -> Vec<(f32, u32)> {
        let mut best = TopK::new(k);
        scored.for_each(|(score, id)| best.offer(score, id));
        best.into_sorted()
    }

    /// Keeps `id` if its score may be among the best.
    #[inline]
    pub fn offer(&mut self, score: f32, id: u32) {
        if score >= self.floor {
            self.kept.push(key(score, id));
            if self.kept.len() / 2 > self.k {
                self.thin();
            }
        }
    }

    /// A score that the `k` best are known to reach.
    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// The `k` best as `(score, id)`, best first.
    pub fn into_sorted(mut self) -> Vec<(f32, u32)> {
        if self.kept.len() > self.k {
            self.thin();
        }
        self.kept.sort_unstable();
        self.kept.into_iter().map(scored).collect()
    }

    fn thin(&mut self) {
        self.floor = scored(*self.kept.select_nth_unstable(self.k).1).0;
        self.kept.truncate(self.k);
    }
}

/// A number that is lower for a higher score, and then for a lower id.
#[inline]
fn key(score: f32, id: u32) -> u64 {
    u64::from(falling(score.to_bits())) << 32 | u64::from(id)
}

fn scored(key: u64) -> (f32, u32) {
    (f32::from_bits(falling((key >> 32) as u32)), key as u32)
}

/// The bits of a negative number rise as it falls, so only those of a positive one are flipped. It is its own inverse.
#[inline]
fn falling(bits: u32) -> u32 {
    if bits >> 31 == 0 { bits ^ (u32::MAX >> 1) } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_are_the_first_after_a_sort() {
        let scores = [2.5, -1.0, 0.0, f32::NAN, 2.5, -3.0, f32::INFINITY, 1e-30];
        let scored = Vec::from_iter((0..200).map(|at| (scores[at % scores.len()], at as u32 * 37 % 200)));
        let mut sorted = Vec::from_iter(scored.iter().copied().filter(|(score, _)| !score.is_nan()));
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for k in [0, 1, 30, 90, 160, usize::MAX] {
            assert_eq!(TopK::of(k, scored.iter().copied()), sorted[..k.min(sorted.len())]);
        }
    }
}
