//! The best few of many scores.

/// The `k` highest scores offered. Among equal scores the lowest ids win.
#[derive(Clone, Debug)]
pub struct TopK {
    k: usize,
    /// What the `k` best are known to beat.
    floor: (f32, u32),
    kept: Vec<(f32, u32)>,
}

impl TopK {
    /// Room for the `k` best.
    pub fn new(k: usize) -> Self {
        TopK { k, floor: (f32::MIN, u32::MAX), kept: Vec::new() }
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
        if score >= self.floor.0 && TopK::order(&(score, id), &self.floor).is_le() {
            self.kept.push((score, id));
            if self.kept.len() / 2 > self.k {
                self.floor = *self.kept.select_nth_unstable_by(self.k, TopK::order).1;
                self.kept.truncate(self.k);
            }
        }
    }

    /// The `k` best as `(score, id)`, best first.
    pub fn into_sorted(mut self) -> Vec<(f32, u32)> {
        self.kept.sort_unstable_by(TopK::order);
        self.kept.truncate(self.k);
        self.kept
    }

    fn order(a: &(f32, u32), b: &(f32, u32)) -> std::cmp::Ordering {
        b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
    }
}
