//! The rows that shards changed in one round, and how their changes are merged.

use serde::{Deserialize, Serialize};
use session2vec_kernels::{add_scaled, dot};

/// What some shards did to one table.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Change {
    width: usize,
    /// In rising order.
    rows: Vec<u32>,
    /// For each of those, the sum of the shards' steps, and the sum of their squared lengths.
    sums: Vec<f32>,
    squared_norms: Vec<f32>,
}

impl Change {
    /// The change to those rows of a table that fall in one of `pieces` equal parts of it.
    pub fn between(before: &[f32], after: &[f32], width: usize, piece: usize, pieces: usize) -> Self {
        let mut change = Change { width, ..Change::default() };
        let rows = before.len() / width;
        for row in rows * piece / pieces..rows * (piece + 1) / pieces {
            let [before, after] = [before, after].map(|table| &table[row * width..][..width]);
            if before != after {
                let step: Vec<f32> = after.iter().zip(before).map(|(after, before)| after - before).collect();
                change.push(row as u32, &step, dot(&step, &step));
            }
        }
        change
    }

    pub fn plus(&self, other: &Change) -> Self {
        let mut entries: Vec<_> = self.entries().chain(other.entries()).collect();
        entries.sort_by_key(|&(row, ..)| row);
        let mut total = Change { width: self.width, ..Change::default() };
        for (row, sum, squared_norm) in entries {
            match total.squared_norms.last_mut().filter(|_| total.rows.last() == Some(&row)) {
                Some(last) => {
                    *last += squared_norm;
                    add_scaled(&mut total.sums[(total.rows.len() - 1) * self.width..], sum, 1.0);
                }
                None => total.push(row, sum, squared_norm),
            }
        }
        total
    }

    /// Steps in different directions teach different things, and are added. Steps in one direction teach the same
    /// thing again, and a sum of them would overshoot, so they are averaged. Scaling the sum by Σ|step|² / |Σ step|²
    /// does both, as Adasum does for two (Maleki et al., 2021).
    ///
    /// Rows of one number are Adagrad's accumulators. Their sum would slow each of the `shards` as if it had taken the
    /// steps of all, so they get the mean.
    pub fn apply(&self, table: &mut [f32], shards: usize) {
        for (row, sum, squared_norm) in self.entries() {
            let share = if self.width == 1 { 1.0 / shards as f32 } else { (squared_norm / dot(sum, sum)).min(1.0) };
            add_scaled(&mut table[row as usize * self.width..][..self.width], sum, share);
        }
    }

    fn push(&mut self, row: u32, sum: &[f32], squared_norm: f32) {
        self.rows.push(row);
        self.sums.extend_from_slice(sum);
        self.squared_norms.push(squared_norm);
    }

    fn entries(&self) -> impl Iterator<Item = (u32, &[f32], f32)> {
        (self.rows.iter().zip(self.sums.chunks(self.width)).zip(&self.squared_norms))
            .map(|((&row, sum), &squared_norm)| (row, sum, squared_norm))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_steps_are_averaged_and_unlike_ones_added() {
        let before = [1.0; 8];
        let afters = [[3.0, 1.0, 3.0, 1.0, 1.0, 1.0, 1.0, 1.0], [3.0, 1.0, 1.0, 4.0, 1.0, 1.0, 5.0, 1.0]];
        let [first, second] = afters.map(|after| Change::between(&before, &after, 2, 0, 1));
        let both = first.plus(&second);
        let mut table = before;
        both.apply(&mut table, 2);
        assert_eq!((both.rows, table), (vec![0, 1, 3], [3.0, 1.0, 3.0, 4.0, 1.0, 1.0, 5.0, 1.0]));
    }

    #[test]
    fn accumulators_are_averaged_over_all_shards() {
        let [first, second] = [[3.0, 1.0], [7.0, 5.0]].map(|after| Change::between(&[1.0; 2], &after, 1, 0, 1));
        let mut accumulators = [1.0; 2];
        first.plus(&second).apply(&mut accumulators, 4);
        assert_eq!(accumulators, [3.0, 2.0]);
    }
}
