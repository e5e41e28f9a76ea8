//! The fixed-size records of the default model's sections.

use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A weighted count of searches or clicks.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Strength {
    /// Over the whole log.
    pub total: f32,
    /// The same, decayed by age.
    pub recent: f32,
}

impl AddAssign for Strength {
    fn add_assign(&mut self, other: Strength) {
        self.total += other.total;
        self.recent += other.recent;
    }
}

/// The other end of a click or a rewrite.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    /// The number of a document or query.
    pub item: u32,
    /// How many distinct people made it.
    pub people: u32,
    /// How often it was made.
    pub strength: Strength,
}

/// An item that has a token, and BM25's term-frequency factor for it there.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Posting {
    /// The number of a document or query.
    pub item: u32,
    /// (k₁ + 1) tf / (tf + k₁ (1 − b + b · length / mean length)).
    pub impact: f32,
}
