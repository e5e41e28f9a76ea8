//! One task's part in training by shards.

use std::ops::Range;

/// What one shard trains in one round.
#[derive(Clone, Copy, Debug)]
pub struct ShardRound {
    /// From 0.
    pub shard: usize,
    /// How many there are.
    pub shards: usize,
    /// From 0.
    pub round: usize,
    /// How many there are.
    pub rounds: usize,
}

impl ShardRound {
    /// The share of the run that is done when this round ends.
    pub fn done(self) -> f64 {
        (self.round + 1) as f64 / self.rounds as f64
    }

    /// Which of a shard's `turns` fall in this round. Shards with fewer turns than rounds take theirs in different ones.
    pub fn share_of(self, turns: usize) -> Range<usize> {
        let bound = |round: usize| (turns * round + self.rounds * self.shard / self.shards) / self.rounds;
        bound(self.round)..bound(self.round + 1)
    }

    /// A seed of this shard's own.
    pub fn seed(self, of_run: u64) -> u64 {
        of_run.wrapping_add(self.shard as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_turn_is_taken_once_however_few_there_are() {
        for (turns, shard) in [0, 1, 5, 16, 100].into_iter().flat_map(|turns| (0..7).map(move |shard| (turns, shard))) {
            let taken = (0..16).flat_map(|round| ShardRound { shard, shards: 7, round, rounds: 16 }.share_of(turns));
            assert!(taken.eq(0..turns), "{turns} turns of shard {shard}");
        }
    }
}
