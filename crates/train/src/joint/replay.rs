//! Which examples an update trains on: the new, and a random sample of the old, so that the one does not wear the other
//! away (experience replay).

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// However little is new, this many old examples are replayed, or the few new ones would pull the space askew.
const FEWEST_REPLAYED: f64 = 4000.0;

/// By default, every example.
#[derive(Debug)]
pub(crate) struct Replay {
    /// For each node, whether it is new or its text has changed. Those past the end have not.
    pub new_nodes: Vec<bool>,
    /// The pairs of the new sessions. One of another kind with the same ids is taken too, which does no harm.
    pub new_pairs: HashSet<(u32, u32)>,
    /// Whether the old pairs have been sampled already.
    takes_all_pairs: bool,
    /// How much of the rest is trained on.
    pub share: f64,
    pub seed: u64,
}

impl Default for Replay {
    fn default() -> Self {
        Replay { new_nodes: Vec::new(), new_pairs: HashSet::new(), takes_all_pairs: false, share: 1.0, seed: 0 }
    }
}

impl Replay {
    /// As much of the `old` examples is replayed as the share of the input that is new.
    pub fn new(new_nodes: Vec<bool>, new_share: f64, old: usize, seed: u64) -> Self {
        let of_nodes = new_nodes.iter().filter(|&&is_new| is_new).count() as f64 / new_nodes.len().max(1) as f64;
        let share = new_share.max(of_nodes).max(FEWEST_REPLAYED / old.max(new_nodes.len()) as f64);
        Replay { new_nodes, share, seed, ..Replay::default() }
    }

    /// Every pair, and the texts of these nodes alone.
    pub fn of_nodes(nodes: Vec<bool>) -> Self {
        Replay { new_nodes: nodes, share: 0.0, ..Replay::default() }.with_all_pairs()
    }

    pub fn with_all_pairs(self) -> Self {
        Replay { takes_all_pairs: true, ..self }
    }

    pub fn has_node(&self, node: u32) -> bool {
        self.is_sampled([node; 2]) || self.new_nodes.get(node as usize) == Some(&true)
    }

    pub fn has_pair(&self, from: u32, to: u32) -> bool {
        self.takes_all_pairs || self.is_sampled([from, to]) || self.new_pairs.contains(&(from, to))
    }

    fn is_sampled(&self, key: [u32; 2]) -> bool {
        self.share >= 1.0
            || (xxh3_64_with_seed(bytemuck::bytes_of(&key), self.seed) as f64) < self.share * u64::MAX as f64
    }
}
