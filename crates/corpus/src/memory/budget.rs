//! What a run may hold, and what it holds already.

use std::collections::BTreeMap;

use session2vec_data::{Error, Result};
use session2vec_logs::limits::FILE_MEMORY;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::Settings;

const MIB: u64 = 1 << 20;
/// The program, its buffers, and what the allocator keeps of freed memory.
const BASE_BYTES: u64 = 48 * MIB;
const THREAD_BYTES: u64 = 8 * MIB;
const SLACK_SHARE: f64 = 0.03;
/// Where no limit is given, this share of the free memory is left to other programs.
const SPARE_SHARE: f64 = 0.1;
/// A whole run needs about this many times what its dictionaries take, and this much for its trial.
const RUN_PER_CORPUS: u64 = 4;
const TRIAL_BYTES: u64 = 512 * MIB;
/// Sorting gains nothing from more.
const MOST_SORTED_BYTES: u64 = 512 * MIB;

/// A limit, and how much of it is taken.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    limit: u64,
    is_given: bool,
    held: u64,
    /// What the whole run will probably need, for a refusal that comes at an early stage.
    expected: u64,
}

impl Budget {
    pub fn of(settings: &Settings) -> Self {
        let limit = settings.memory.unwrap_or_else(|| (available() as f64 * (1.0 - SPARE_SHARE)) as u64);
        let held = BASE_BYTES + THREAD_BYTES * settings.thread_count() as u64;
        Budget { limit, is_given: settings.memory.is_some(), held, expected: held + TRIAL_BYTES }
    }

    /// What sorting the log may hold before it spills to disk.
    pub fn for_sorting(self) -> usize {
        (self.left() / 4).min(MOST_SORTED_BYTES) as usize
    }

    /// What reading one file may hold besides. The least comes out of the program's own buffers.
    pub fn for_one_file(self) -> usize {
        (self.left() / 4).clamp(16 * MIB, FILE_MEMORY as u64) as usize
    }

    /// The budget of a run whose dictionaries take `bytes`.
    pub fn expecting(self, bytes: usize) -> Self {
        Budget { expected: self.held + TRIAL_BYTES + RUN_PER_CORPUS * bytes as u64, ..self }
    }

    /// The budget once `bytes` more are taken, or a refusal with an estimate.
    pub fn reserve(self, bytes: usize) -> Result<Self> {
        let after = Budget { held: self.held.saturating_add(bytes as u64), ..self };
        if after.held <= self.usable() { Ok(after) } else { Err(after.refusal()) }
    }

    pub fn refusal(self) -> Error {
        let needed = (self.held.max(self.expected) as f64 / (1.0 - SLACK_SHARE)) as u64;
        Error::Memory { needed: needed.next_multiple_of(64 * MIB), limit: self.limit, is_given: self.is_given }
    }

    /// The lowest count, from `least` on, at which the items that reach it fit. Each is a count and the bytes of its
    /// rows. A model in which under a quarter of the occurrences had rows would be of no use, so that is refused.
    pub fn min_count(self, least: u32, items: impl Iterator<Item = (u64, usize)> + Clone) -> Result<u32> {
        let items = items.filter(|&(count, _)| count >= least.into());
        if items.clone().map(|(_, bytes)| bytes as u64).sum::<u64>() <= self.left() {
            return Ok(least);
        }
        let mut by_count = BTreeMap::<u64, (u64, usize)>::new();
        for (count, bytes) in items {
            let (occurrences, total) = by_count.entry(count).or_default();
            *occurrences += count;
            *total += bytes;
        }
        let enough = by_count.values().map(|&(occurrences, _)| occurrences).sum::<u64>().div_ceil(4);
        let mut served = 0;
        let mut taken = 0;
        for (&count, &(occurrences, bytes)) in by_count.iter().rev() {
            if served >= enough && (taken + bytes) as u64 > self.left() {
                return self.reserve(taken).map(|_| u32::try_from(count + 1).unwrap_or(u32::MAX));
            }
            served += occurrences;
            taken += bytes;
        }
        self.reserve(taken).map(|_| least)
    }

    fn usable(self) -> u64 {
        (self.limit as f64 * (1.0 - SLACK_SHARE)) as u64
    }

    fn left(self) -> u64 {
        self.usable().saturating_sub(self.held)
    }
}

/// The bytes that this process could take without swapping, or being ended by its container.
fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    let container = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    // A container's use includes cached files, which it gives up when asked, so only its programs count.
    let in_container = container.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // A system that does not tell gives 0.
    Some(system.available_memory()).filter(|&free| free > 0).unwrap_or(u64::MAX).min(in_container)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_room(bytes: u64) -> Budget {
        let budget = Budget::of(&Settings { memory: Some(1 << 30), ..Settings::default() });
        budget.reserve((budget.left() - bytes) as usize).unwrap()
    }

    #[test]
    fn the_rarest_items_give_way_until_too_few_would_be_left() {
        let items = [[1; 60].as_slice(), &[2; 20], &[3; 10], &[100]].concat();
        let min_count = |least, room| with_room(room).min_count(least, items.iter().map(|&count| (count, 10))).ok();
        assert_eq!([910, 909, 310, 309, 110, 109].map(|room| min_count(1, room)), [1, 2, 2, 3, 3, 4].map(Some));
        assert_eq!(min_count(1, 9), None);
        assert_eq!(min_count(3, 900), Some(3));
    }
}
